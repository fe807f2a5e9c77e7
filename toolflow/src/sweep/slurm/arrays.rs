//! The lists in `slurm/` that say which task each job of an array is for.
//!
//! A list is written before `sbatch` is called, and the array's job name is made from the sweep's
//! folder. So no job id has to be remembered, and none is lost if pqcha is killed.

use std::env;
use std::path::PathBuf;

use pqcha_system::FileError;
use pqcha_system::cache::Digest;
use serde::{Deserialize, Serialize};

use super::log::is_explained;
use crate::stored::{load, save};
use crate::sweep::error::SweepError;
use crate::sweep::store::Store;
use crate::tools::log;

/// One job array of a sweep.
#[derive(Serialize, Deserialize)]
pub(super) struct Array {
    /// A sweep numbers its arrays from 1.
    #[serde(skip)]
    pub number: usize,
    /// The name of each job's task. It is taken out once the job has ended and its fate is recorded,
    /// because the task may be tried again while the rest of the array runs.
    pub tasks: Vec<Option<String>>,
    /// Where the jobs are, if not on the default cluster. Until `sbatch` has answered, this has each
    /// cluster that was asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clusters: Vec<String>,
}

impl Array {
    fn path(store: &Store, number: usize) -> PathBuf {
        store.path(format!("slurm/{number}.json"))
    }

    /// Returns the number that the next array gets.
    pub fn next_number(store: &Store) -> usize {
        1 + (1..).take_while(|&number| Self::path(store, number).exists()).count()
    }

    fn load(store: &Store, number: usize) -> Result<Option<Self>, FileError> {
        let array = load::<Self>(&Self::path(store, number))?;
        Ok(array.map(|array| Self { number, ..array }))
    }

    pub fn save(&self, store: &Store) -> Result<(), FileError> {
        save(&Self::path(store, self.number), self)
    }

    /// Reads the arrays that have a job whose fate is not recorded yet.
    pub fn unsettled(store: &Store) -> Result<Vec<Self>, FileError> {
        let mut arrays = Vec::new();
        for number in 1..Self::next_number(store) {
            arrays.extend(Self::load(store, number)?.filter(Self::has_tasks));
        }
        Ok(arrays)
    }

    pub fn has_tasks(&self) -> bool {
        self.tasks.iter().any(Option::is_some)
    }

    /// Lists the index and the task of each job whose fate is not recorded yet.
    pub fn unsettled_jobs(&self) -> Vec<(usize, String)> {
        let slots = self.tasks.iter().enumerate();
        slots.filter_map(|(index, task)| Some((index, task.clone()?))).collect()
    }

    /// Returns the name under which Slurm knows the jobs of the array `number`.
    pub fn job_name(store: &Store, number: usize) -> String {
        let sweep = Digest::of_json(&store.folder().to_string_lossy()).short();
        format!("pqcha-{sweep}-{number}")
    }

    /// Returns the path of the log of the job `index`, from the sweep's folder.
    pub fn log_path(&self, index: usize) -> String {
        format!("slurm/{}-{index}.log", self.number)
    }

    pub fn read_log(&self, store: &Store, index: usize) -> String {
        log::read(&store.path(self.log_path(index)))
    }
}

/// Returns the name of the task that this process is for, as a job of the array `number`.
pub(crate) fn task_of_this_job(store: &Store, number: usize) -> Result<String, SweepError> {
    if let Some(array) = Array::load(store, number)?
        && let Ok(index) = env::var("SLURM_ARRAY_TASK_ID")
        && let Ok(index) = index.parse::<usize>()
        && let Some(Some(task)) = array.tasks.get(index)
    {
        return Ok(task.clone());
    }
    Err(SweepError::Slurm("this is no job of a sweep's array".into()))
}

/// Tells whether the log of the last job for `task` says why that job has left no result.
pub(crate) fn has_given_up(store: &Store, task: &str) -> Result<bool, FileError> {
    for array in Array::unsettled(store)?.iter().rev() {
        if let Some(index) = array.tasks.iter().position(|slot| slot.as_deref() == Some(task)) {
            return Ok(is_explained(&array.read_log(store, index)));
        }
    }
    Ok(false)
}
