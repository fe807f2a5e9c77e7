//! Starts the tasks that are due, here or on Slurm.

use std::collections::HashSet;

use pqcha_system::{FileError, printable};

use super::{Gathered, Scheduler, Sweep};
use crate::sweep::error::SweepError;
use crate::sweep::local;
use crate::sweep::outdated::outdated;
use crate::sweep::perform::end_leftovers;
use crate::sweep::slurm::{self, ArrayId, Queue};
use crate::sweep::store::Lock;
use crate::sweep::task::Task;

impl Sweep<'_> {
    /// Runs what is left on this machine.
    pub fn run(&self) -> Result<Gathered, SweepError> {
        let tasks = self.plan()?;
        let lock = self.lock_to_start(&tasks, Scheduler::Local)?;
        if !Queue::read(&self.store, Some(&lock))?.jobs.is_empty() {
            let advice = "--collect shows how far it is, and --cancel stops it";
            return Err(SweepError::Busy(format!("this sweep has jobs on Slurm\n  {advice}")));
        }
        let due = self.begin(&tasks, Scheduler::Local, &lock)?;
        let jobs = self.options.jobs.unwrap_or(self.file.jobs()) as usize;
        let ran = local::run(&self.store, self.flow, &due, jobs, &self.options.cancel, self.tell);
        // The results are saved even if the run has stopped early.
        let results = self.results(&tasks, &Queue::default(), Some(&lock));
        ran?;
        Ok(results?)
    }

    /// Sends what is left to Slurm, apart from what is in its queue already. The results are those of
    /// [`collect`](Self::collect).
    pub fn submit(&self, wait: bool) -> Result<Gathered, SweepError> {
        let tasks = self.plan()?;
        let lock = self.lock_to_start(&tasks, Scheduler::Slurm)?;
        let queue = Queue::read(&self.store, Some(&lock))?;
        self.note_jobs_of_earlier_plans(&queue, &tasks);
        let due = self.begin(&tasks, Scheduler::Slurm, &lock)?;
        let on_submitted = |array: &ArrayId, size| self.note_submission(array, size);
        slurm::submit(&self.file.slurm_request(), &self.store, &due, queue.jobs, &on_submitted)?;
        drop(lock);
        self.watch(&tasks, wait)
    }

    /// Takes the sweep's lock. That makes the folder, which a new sweep gets only if it can start.
    fn lock_to_start(&self, tasks: &[Task], scheduler: Scheduler) -> Result<Lock, SweepError> {
        if !self.store.is_begun() {
            self.check_tools(&self.due(tasks, scheduler)?, scheduler)?;
        }
        self.lock()
    }

    /// Fails if this machine lacks something that the `due` tasks need.
    pub(super) fn check_tools(
        &self,
        due: &[&Task],
        scheduler: Scheduler,
    ) -> Result<(), SweepError> {
        let mut missing = self.flow.missing(due);
        if scheduler == Scheduler::Slurm && !due.is_empty() {
            missing.extend(slurm::missing());
        }
        if missing.is_empty() { Ok(()) } else { Err(SweepError::Missing(missing)) }
    }

    /// Makes `tasks` the plan, if they can run, and returns those that have to.
    fn begin<'t>(
        &self,
        tasks: &'t [Task],
        scheduler: Scheduler,
        lock: &Lock,
    ) -> Result<Vec<&'t Task>, SweepError> {
        let due = self.due(tasks, scheduler)?;
        self.check_tools(&due, scheduler)?;
        end_leftovers(&self.store);
        Queue::forget_ending_jobs(&self.store, lock)?;
        self.store.adopt(tasks)?;
        self.set_aside_outdated(tasks)?;
        if self.options.retry {
            self.set_aside_failures(tasks, &due)?;
            self.set_aside_disturbed(tasks)?;
        }
        // A point that was held up by a failure which has just been set aside is due now too.
        Ok(self.due(tasks, scheduler)?)
    }

    fn set_aside_outdated(&self, tasks: &[Task]) -> Result<(), FileError> {
        let outdated = self.announce_outdated(tasks)?;
        // The last tasks go first. If the run is killed here, no result is left whose needs are gone.
        for task in tasks.iter().rev() {
            if outdated.contains(task.name.as_str()) {
                self.store.start_again(&task.name)?;
            }
        }
        Ok(())
    }

    /// Sets aside the results that `--retry` is for. A failed trial that is not `due` keeps its result.
    fn set_aside_failures(&self, tasks: &[Task], due: &[&Task]) -> Result<(), FileError> {
        // Trials go first, since the result of its point decides whether a trial is retried.
        for task in tasks.iter().rev() {
            let outcome = self.store.outcome(&task.name)?;
            let has_failed = outcome.is_some_and(|outcome| outcome.status.is_mishap());
            let is_left_out = task.is_trial() && has_failed && !due.contains(&task);
            if self.store.is_retried(task)? && !is_left_out {
                self.store.retry(&task.name)?;
            }
        }
        Ok(())
    }

    /// Returns the names of the tasks whose results must be made again, and tells the user why.
    pub(super) fn announce_outdated<'t>(
        &self,
        tasks: &'t [Task],
    ) -> Result<HashSet<&'t str>, FileError> {
        let reasons = outdated(&self.store, self.flow, tasks)?;
        if let Some(reason) = reasons.values().next() {
            let note = format!("note: {reason}, so {} of the steps are out of date", reasons.len());
            self.note(printable(&note));
        }
        Ok(reasons.into_keys().collect())
    }

    fn note_jobs_of_earlier_plans(&self, queue: &Queue, tasks: &[Task]) {
        let is_planned = |name: &String| tasks.iter().any(|task| task.name == *name);
        let count = queue.jobs.keys().filter(|name| !is_planned(name)).count();
        if count > 0 {
            self.note(format!(
                "note: {count} jobs in the queue are for an earlier form of this sweep; --cancel \
                 ends all"
            ));
        }
    }

    fn note_submission(&self, array: &ArrayId, size: usize) {
        let destination = match &array.cluster {
            Some(cluster) => format!(" to {}", printable(cluster)),
            None => String::new(),
        };
        self.note(format!("submitted array {}{destination}, of size {size}", array.id));
    }
}
