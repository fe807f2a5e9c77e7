//! Runs tasks on this machine, some at a time.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, Sender};
use std::thread;

use pqcha_runtime::Cancel;
use pqcha_system::printable;

use super::error::SweepError;
use super::flow::Flow;
use super::outcome::Outcome;
use super::perform::perform;
use super::store::Store;
use super::task::Task;
use crate::event::Event;

/// What a task's thread tells the scheduler. `index` is the task's place in the list.
enum Message {
    Progress { index: usize, what: String },
    Ended { index: usize, result: Box<Result<Option<Outcome>, SweepError>> },
}

/// Runs `tasks` in their order, as far as their needs allow, `jobs` at a time.
///
/// After an error or a signal no further task starts, and those that run are waited for.
pub(super) fn run(
    store: &Store,
    flow: &dyn Flow,
    tasks: &[&Task],
    jobs: usize,
    cancel: &Cancel,
    tell: &dyn Fn(Event),
) -> Result<(), SweepError> {
    let run_task = |index: usize, sender: Sender<Message>| {
        // Sending cannot fail, since the receiver outlives every sender.
        let on_progress = |what: &str| {
            let _ = sender.send(Message::Progress { index, what: what.into() });
        };
        let result = Box::new(perform(store, flow, tasks[index], cancel, &on_progress));
        let _ = sender.send(Message::Ended { index, result });
    };

    let mut schedule = Schedule::new(store, flow, tasks, jobs);
    let (sender, messages) = mpsc::channel();
    thread::scope(|scope| {
        loop {
            while !cancel.is_cancelled()
                && let Some(index) = schedule.start_next()
            {
                let sender = sender.clone();
                scope.spawn(move || run_task(index, sender));
            }
            if schedule.running.is_empty() {
                break;
            }
            if schedule.long_total > 0 {
                tell(Event::Count { done: schedule.long_done, total: schedule.long_total });
            }
            tell(schedule.progress());
            let Ok(message) = messages.recv() else { break };
            if let Some(note) = schedule.hear(message) {
                tell(note);
            }
        }
    });

    if let Some(error) = schedule.first_error {
        return Err(error);
    }
    if cancel.is_cancelled() && !schedule.waiting.is_empty() {
        return Err(SweepError::Interrupted);
    }
    Ok(())
}

/// Which tasks wait and which run. A task is known by its index in `tasks`.
struct Schedule<'a> {
    tasks: &'a [&'a Task],
    /// Whether each task runs a tool. The others take no time, and would spoil the estimate of what is left.
    is_long: Vec<bool>,
    /// Whether each task repeats a disturbed timing, which a task beside it would disturb again.
    runs_alone: Vec<bool>,
    long_done: usize,
    long_total: usize,
    jobs: usize,
    waiting: Vec<usize>,
    /// What the progress message says of each task that runs.
    running: BTreeMap<usize, String>,
    first_error: Option<SweepError>,
}

impl<'a> Schedule<'a> {
    fn new(store: &Store, flow: &dyn Flow, tasks: &'a [&'a Task], jobs: usize) -> Self {
        let is_long: Vec<bool> = tasks.iter().map(|task| flow.step_kind(task).runs_tool).collect();
        Self {
            tasks,
            long_done: 0,
            long_total: is_long.iter().filter(|&&is_long| is_long).count(),
            is_long,
            runs_alone: tasks.iter().map(|task| flow.was_disturbed(task, store)).collect(),
            jobs,
            waiting: (0..tasks.len()).collect(),
            running: BTreeMap::new(),
            first_error: None,
        }
    }

    /// Marks the first task that can start as running, and returns its index.
    fn start_next(&mut self) -> Option<usize> {
        if self.first_error.is_some() || self.running.len() >= self.jobs {
            return None;
        }
        let position = self.waiting.iter().position(|&index| self.can_start(index))?;
        let index = self.waiting.remove(position);
        self.running.insert(index, self.tasks[index].title.clone());
        Some(index)
    }

    fn can_start(&self, index: usize) -> bool {
        if self.running.keys().any(|&other| self.runs_alone[other] || self.runs_alone[index]) {
            return false;
        }
        let task = self.tasks[index];
        let unfinished_indices = self.waiting.iter().chain(self.running.keys());
        let mut unfinished = unfinished_indices.map(|&index| self.tasks[index]);
        if task.is_trial() {
            // A trial has the card to itself, and is timed on a quiet machine.
            return self.running.is_empty() && unfinished.all(Task::is_trial);
        }
        !unfinished.any(|other| task.needs.contains(&other.name))
    }

    /// Takes in a thread's `message`. Returns a note for the user if a long task has got an outcome.
    fn hear(&mut self, message: Message) -> Option<Event> {
        match message {
            Message::Progress { index, what } => {
                self.running.insert(index, format!("{} ({what})", self.tasks[index].title));
                None
            }
            Message::Ended { index, result } => {
                self.running.remove(&index);
                if self.is_long[index] {
                    self.long_done += 1;
                }
                match *result {
                    Ok(Some(outcome)) if self.is_long[index] => {
                        Some(self.note(self.tasks[index], &outcome))
                    }
                    Ok(_) => None,
                    Err(error) => {
                        self.first_error.get_or_insert(error);
                        None
                    }
                }
            }
        }
    }

    fn progress(&self) -> Event {
        let running: Vec<_> = self.running.values().map(String::as_str).collect();
        Event::Progress(printable(&running.join("; ")))
    }

    fn note(&self, task: &Task, outcome: &Outcome) -> Event {
        let Self { long_done, long_total, .. } = self;
        let mut line = format!("[{long_done}/{long_total}] {}: {}", task.title, outcome.status);
        if let Some(cause) = &outcome.cause {
            line += &format!(": {cause}");
        }
        Event::Note(printable(&line))
    }
}
