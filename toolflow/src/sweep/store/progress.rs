//! Works out where each task stands, from its own result and those of the tasks that it needs.

use std::collections::HashSet;

use pqcha_results::sweep::Status;
use pqcha_system::FileError;

use super::Store;
use crate::sweep::outcome::Outcome;
use crate::sweep::task::{Task, TaskKind};

impl Store {
    /// Shows the tasks as they stand now.
    pub fn progress(&self) -> Progress<'_> {
        Progress { store: self, is_after_retry: false }
    }

    /// Shows the tasks as they will stand once `--retry` has set results aside.
    pub fn progress_after_retry(&self) -> Progress<'_> {
        Progress { store: self, is_after_retry: true }
    }

    /// Tells whether `--retry` sets the result of `task` aside. A trial goes with its point.
    pub fn is_retried(&self, task: &Task) -> Result<bool, FileError> {
        let mut names = vec![&task.name];
        if task.is_trial() {
            names.extend(&task.needs);
        }
        for name in names {
            if self.outcome(name)?.is_some_and(|outcome| outcome.is_worth_retrying()) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// A view of how far the tasks are.
pub(crate) struct Progress<'a> {
    store: &'a Store,
    is_after_retry: bool,
}

impl Progress<'_> {
    /// Tells where `task` stands. Returns `None` for a trial that will never run, because its point
    /// is not `ok`.
    pub fn standing(&self, task: &Task) -> Result<Option<Outcome>, FileError> {
        if let Some(outcome) = self.store.outcome(&task.name)?
            && !(self.is_after_retry && self.store.is_retried(task)?)
        {
            return Ok(Some(outcome));
        }
        for need in &task.needs {
            if task.is_trial() {
                if self.has_point_failed(need)? {
                    return Ok(None);
                }
            } else if let Some(failure) = self.failure_of_need(need)? {
                return Ok(Some(failure));
            }
        }
        let is_running = self.store.is_task_running(&task.name);
        Ok(Some(Outcome::new(if is_running { Status::Running } else { Status::Pending })))
    }

    /// Lists those of `tasks` that have yet to run. A shared task counts only if one of those needs it.
    pub fn unfinished<'t>(&self, tasks: &'t [Task]) -> Result<Vec<&'t Task>, FileError> {
        let mut unfinished = Vec::new();
        for task in tasks {
            if self.standing(task)?.is_some_and(|outcome| !outcome.status.is_final()) {
                unfinished.push(task);
            }
        }
        let needed: HashSet<&String> = unfinished.iter().flat_map(|&task| &task.needs).collect();
        unfinished.retain(|task| task.kind != TaskKind::Shared || needed.contains(&task.name));
        Ok(unfinished)
    }

    /// Tells whether the point `name` has ended other than `ok`, be it through a task that it needs.
    fn has_point_failed(&self, name: &str) -> Result<bool, FileError> {
        let Ok(point) = self.store.task(name) else { return Ok(false) };
        let standing = self.standing(&point)?;
        Ok(standing
            .is_some_and(|outcome| outcome.status.is_final() && outcome.status != Status::Ok))
    }

    /// If the task `need` has failed, returns the outcome that this gives to a task which needs it.
    fn failure_of_need(&self, need: &str) -> Result<Option<Outcome>, FileError> {
        let Some(outcome) = self.store.outcome(need)? else { return Ok(None) };
        if outcome.status == Status::Ok || (self.is_after_retry && outcome.is_worth_retrying()) {
            return Ok(None);
        }
        let title = self.store.task(need)?.title;
        let cause = format!("{title}: {}", outcome.cause.unwrap_or_default());
        Ok(Some(Outcome { see: outcome.see, ..Outcome::because(outcome.status, cause) }))
    }
}
