//! Runs one task, and records its outcome.

use std::time::Duration;

use pqcha_results::sweep::Status;
use pqcha_runtime::Cancel;
use pqcha_system::tool::end_task;

use super::error::SweepError;
use super::flow::Flow;
use super::outcome::{Halt, Outcome};
use super::store::Store;
use super::task::Task;
use super::task_dir::TaskDir;
use super::versions::{self, Versions};

/// How long a task's lock is waited for. Another process holds it for seconds while it ends leftovers.
const LOCK_PATIENCE: Duration = Duration::from_secs(10);

/// Runs `task` and records its outcome, unless it has one or its needs have not succeeded. Returns
/// where the task stands then, which is `None` for a trial that will never run.
pub(super) fn perform(
    store: &Store,
    flow: &dyn Flow,
    task: &Task,
    cancel: &Cancel,
    on_progress: &dyn Fn(&str),
) -> Result<Option<Outcome>, SweepError> {
    let Some(_lock) = store.lock_task(&task.name, LOCK_PATIENCE)? else {
        return Ok(Some(Outcome::because(Status::Running, "another process has it")));
    };
    let mut needs = Vec::new();
    for name in &task.needs {
        needs.extend(store.outcome(name)?.filter(|outcome| outcome.status == Status::Ok));
    }
    let lacks_a_need = needs.len() < task.needs.len();
    if lacks_a_need || store.outcome(&task.name)?.is_some() {
        return Ok(store.progress().standing(task)?);
    }

    // A killed run may have left a tool working on this task.
    end_task(&store.path(&task.name));
    let mut tools: Versions = needs.iter().flat_map(|need| need.tools.clone()).collect();
    tools.extend(versions::installed(flow.tools(task)));
    let task_dir = TaskDir { store, name: &task.name, needs, tools: &tools, cancel, on_progress };
    let mut outcome = match flow.run(task, &task_dir) {
        Ok(outcome) => outcome,
        Err(Halt::Outcome(outcome)) => *outcome,
        Err(Halt::Interrupted) => return Err(SweepError::Interrupted),
    };
    outcome.tools = tools;
    if outcome.status.is_final() {
        store.record(&task.name, &outcome)?;
    }
    Ok(Some(outcome))
}

/// Ends the programs that a killed run has left on this machine, for the tasks of any plan.
pub(super) fn end_leftovers(store: &Store) {
    for (folder, _lock) in store.abandoned_tasks() {
        end_task(&folder);
    }
}
