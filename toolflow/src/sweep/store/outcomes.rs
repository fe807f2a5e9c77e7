//! Stores the result of each task, and sets it aside for another try.

use std::fs;
use std::path::PathBuf;

use pqcha_results::sweep::Status;
use pqcha_system::{FileError, cannot_write};

use super::Store;
use crate::stored::{load, save};
use crate::sweep::outcome::Outcome;

/// The file in a task's folder that says how the task has ended.
pub(crate) const RESULT_FILE: &str = "result.json";

/// The file in a task's folder that lists the clocks it has tried, so that a search can go on.
pub(crate) const JOURNAL_FILE: &str = "clocks.json";

/// The file in a task's folder that holds the best that it has found so far.
const INTERIM_FILE: &str = "interim.json";

impl Store {
    /// Reads how the task `name` has ended, if it has.
    pub fn outcome(&self, name: &str) -> Result<Option<Outcome>, FileError> {
        load(&self.task_file(name, RESULT_FILE))
    }

    /// Tells whether the task `name` has a result that can be read.
    pub fn has_outcome(&self, name: &str) -> bool {
        matches!(self.outcome(name), Ok(Some(_)))
    }

    pub fn record(&self, name: &str, outcome: &Outcome) -> Result<(), FileError> {
        save(&self.task_file(name, RESULT_FILE), outcome)
    }

    /// Keeps what the unfinished task `name` has found so far.
    pub fn record_interim(&self, name: &str, outcome: &Outcome) -> Result<(), FileError> {
        save(&self.task_file(name, INTERIM_FILE), outcome)
    }

    /// Reads what [`record_interim`](Self::record_interim) has kept.
    pub fn interim(&self, name: &str) -> Result<Option<Outcome>, FileError> {
        load(&self.task_file(name, INTERIM_FILE))
    }

    /// Reads the task's result, or else what it had found when it was stopped.
    pub fn latest(&self, name: &str) -> Result<Option<Outcome>, FileError> {
        match self.outcome(name)? {
            None if !self.is_task_running(name) => self.interim(name),
            outcome => Ok(outcome),
        }
    }

    /// Adds to `outcome` the clocks that the task has tried so far, and its best design, unless
    /// `outcome` tells of clocks itself.
    pub fn with_interim(&self, name: &str, outcome: Outcome) -> Result<Outcome, FileError> {
        match self.interim(name)? {
            Some(interim) if outcome.attempts.is_empty() => Ok(Outcome {
                implementation: interim.implementation.filter(|_| interim.status == Status::Ok),
                attempts: interim.attempts,
                ..outcome
            }),
            _ => Ok(outcome),
        }
    }

    /// Counts how often the task `name` has been given another try.
    pub fn retries(&self, name: &str) -> usize {
        (1..).take_while(|&number| self.earlier_result(name, number).exists()).count()
    }

    /// Sets the task's result aside, so that it runs again.
    pub fn retry(&self, name: &str) -> Result<(), FileError> {
        let result = self.task_file(name, RESULT_FILE);
        if !result.exists() {
            return Ok(());
        }
        let aside = self.earlier_result(name, self.retries(name) + 1);
        fs::rename(result, &aside).map_err(|error| cannot_write(&aside, &error))
    }

    /// Does what [`retry`](Self::retry) does, and also forgets what the task has found on its way.
    /// The folders of its tools stay.
    pub fn start_again(&self, name: &str) -> Result<(), FileError> {
        for file in [JOURNAL_FILE, INTERIM_FILE] {
            let path = self.task_file(name, file);
            if path.exists() {
                fs::remove_file(&path).map_err(|error| cannot_write(&path, &error))?;
            }
        }
        self.retry(name)
    }

    /// Returns the path of a result that has been set aside. They are numbered from 1.
    fn earlier_result(&self, name: &str, number: usize) -> PathBuf {
        self.task_file(name, &format!("result.{number}.json"))
    }
}
