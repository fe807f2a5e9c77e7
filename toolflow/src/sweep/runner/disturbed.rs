//! The part of `--retry` that repeats the timings which a busy host has disturbed.

use std::collections::HashSet;

use pqcha_results::sweep::Status;
use pqcha_system::FileError;

use super::Sweep;
use crate::sweep::task::{Task, TaskKind};

impl Sweep<'_> {
    /// Returns the names of the timings that were disturbed, and of the points that come from them.
    pub(super) fn disturbed<'t>(&self, tasks: &'t [Task]) -> Result<HashSet<&'t str>, FileError> {
        let mut timings = HashSet::new();
        let mut names = HashSet::new();
        for task in tasks {
            let outcome = self.store.outcome(&task.name)?;
            if task.kind == TaskKind::Shared {
                let has_succeeded = outcome.is_some_and(|outcome| outcome.status == Status::Ok);
                if has_succeeded && self.flow.was_disturbed(task, &self.store) {
                    timings.insert(task.name.as_str());
                }
                continue;
            }
            if outcome.is_none() && self.is_held_up(task)? {
                continue;
            }
            let needs = task.needs.iter().map(String::as_str);
            let disturbed_needs: Vec<_> = needs.filter(|need| timings.contains(need)).collect();
            // A point that returns from an earlier plan may be older than its timings.
            let projection = outcome.and_then(|outcome| outcome.projection);
            if !disturbed_needs.is_empty() || projection.is_some_and(|found| found.disturbed) {
                names.insert(task.name.as_str());
                names.extend(disturbed_needs);
            }
        }
        Ok(names)
    }

    /// Sets those results aside. A timing keeps its own as what it has found so far, so that it does
    /// not repeat its test.
    pub(super) fn set_aside_disturbed(&self, tasks: &[Task]) -> Result<(), FileError> {
        let disturbed = self.disturbed(tasks)?;
        // The points go first. If the run is killed here, no result is left whose needs are gone.
        for task in tasks.iter().rev().filter(|task| disturbed.contains(task.name.as_str())) {
            if task.kind == TaskKind::Shared
                && let Some(outcome) = self.store.outcome(&task.name)?
            {
                self.store.record_interim(&task.name, &outcome)?;
            }
            self.store.retry(&task.name)?;
        }
        Ok(())
    }

    /// Tells whether `task`, which has no result, needs one that no other try will mend.
    fn is_held_up(&self, task: &Task) -> Result<bool, FileError> {
        let standing = self.store.progress_after_retry().standing(task)?;
        Ok(standing.is_none_or(|outcome| outcome.status.is_final()))
    }
}
