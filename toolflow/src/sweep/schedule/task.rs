//! The unit of work that is scheduled, resumed and recorded.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pqcha_results::sweep::{Design, Status};
use pqcha_system::FileError;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::sweep::outcome::Outcome;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    /// Work that several points need, such as the HLS of a kernel. It needs nothing.
    Shared,
    /// A row of the table. It needs shared tasks only.
    Point(Design),
    /// A test of the one point that it needs. It runs last, alone, and never on Slurm.
    Trial,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Task {
    /// Its folder in the sweep's. It ends in a digest of all that decides the result, so a task whose
    /// inputs have changed is a new task.
    pub name: String,
    pub title: String,
    pub kind: Kind,
    /// The names of the tasks that must have succeeded.
    pub needs: Vec<String>,
    /// What its flow needs to know.
    pub recipe: serde_json::Value,
    /// Copied into its folder before it is scheduled, so that later edits do not reach it.
    #[serde(skip)]
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    /// Only the owner may read the originals of `files`.
    #[serde(skip)]
    pub is_private: bool,
}

impl Task {
    /// Its recipe, as its flow has written it.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, FileError> {
        serde_json::from_value(self.recipe.clone())
            .map_err(|error| FileError::new(format!("{}/task.json", self.name), error.to_string()))
    }
}

/// Why a task ends early.
pub(crate) enum Halt {
    /// Nothing is recorded, so it runs again.
    Interrupted,
    /// Recorded if its status is final; otherwise the task is left for another run.
    With(Box<Outcome>),
}

impl From<Outcome> for Halt {
    fn from(outcome: Outcome) -> Self {
        Self::With(Box::new(outcome))
    }
}

impl From<FileError> for Halt {
    fn from(error: FileError) -> Self {
        Outcome::because(Status::Failed, error.to_string().replace("\n  ", "; ")).into()
    }
}

/// What a running sweep tells its user.
pub enum Event {
    /// A line for the log.
    Note(String),
    /// What is running and what is left. It replaces the last one.
    Progress(String),
}
