//! Divides records into the tasks that the host's cores take one by one.

use std::cmp::Reverse;

use super::caller::Caller;
use super::window::Due;

/// One record, or the records of a pack that share one start.
pub(super) struct Task {
    /// Its place among the tasks, in the order of the records.
    pub position: usize,
    pub records: Vec<Due>,
}

impl Task {
    fn calls(&self) -> usize {
        self.records.iter().map(|due| due.record.steps.len()).sum()
    }
}

/// Makes the tasks of `records`. The longest come first, so that all cores finish together. If a run
/// `seeks_first_failure`, the shortest do.
pub(super) fn divide(
    records: Vec<Due>,
    caller: &Caller<'_>,
    seeks_first_failure: bool,
) -> Vec<Task> {
    let mut tasks: Vec<Task> = Vec::new();
    for due in records {
        let joins = |task: &&mut Task| {
            let shared = due.shared_start(caller);
            shared.is_some() && shared == task.records[0].shared_start(caller)
        };
        match tasks.last_mut().filter(joins) {
            Some(task) => task.records.push(due),
            None => tasks.push(Task { position: tasks.len(), records: vec![due] }),
        }
    }
    if seeks_first_failure {
        tasks.sort_by_key(Task::calls);
    } else {
        tasks.sort_by_key(|task| Reverse(task.calls()));
    }
    tasks
}
