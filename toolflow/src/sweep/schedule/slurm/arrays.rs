//! The lists in `slurm/` that say which task each job of an array is for.
//!
//! A list is written before `sbatch` is called, and the array's job name is made from the sweep's
//! folder. So no job id has to be remembered, and none is lost if pqcha is killed.

use std::fs;
use std::path::PathBuf;

use pqcha_system::FileError;
use serde::{Deserialize, Serialize};

use crate::digest::digest;
use crate::sweep::schedule::store::{Store, load, save};

#[derive(Serialize, Deserialize)]
pub(super) struct Array {
    #[serde(skip)]
    pub number: usize,
    /// The task of each job. It is taken out once the job has ended and its fate is recorded, because
    /// the task may be tried again while the rest of the array runs.
    pub tasks: Vec<Option<String>>,
    /// Where the jobs are, if not on the default cluster. Until `sbatch` has answered, it has each
    /// cluster that was asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clusters: Vec<String>,
}

impl Array {
    fn path(store: &Store, number: usize) -> PathBuf {
        store.path(format!("slurm/{number}.json"))
    }

    pub fn next_number(store: &Store) -> usize {
        1 + (1..).take_while(|&number| Self::path(store, number).exists()).count()
    }

    pub fn load(store: &Store, number: usize) -> Result<Option<Self>, FileError> {
        let array = load::<Self>(&Self::path(store, number))?;
        Ok(array.map(|array| Self { number, ..array }))
    }

    /// Those with a job whose fate is not recorded yet.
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

    pub fn save(&self, store: &Store) -> Result<(), FileError> {
        save(&Self::path(store, self.number), self)
    }

    pub fn job_name(store: &Store, number: usize) -> String {
        format!("pqcha-{}-{number}", digest(&store.folder().to_string_lossy()))
    }

    /// The path of a job's log within the sweep's folder, and what it holds so far.
    pub fn log(&self, store: &Store, index: usize) -> (String, String) {
        let path = format!("slurm/{}-{index}.log", self.number);
        let bytes = fs::read(store.path(&path)).unwrap_or_default();
        (path, String::from_utf8_lossy(&bytes).into_owned())
    }
}
