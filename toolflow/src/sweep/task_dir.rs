//! The folder of a running task, through which its flow reaches the rest of the sweep.

use std::path::{Path, PathBuf};
use std::{fs, io};

use pqcha_results::sweep::Status;
use pqcha_runtime::Cancel;
use pqcha_system::{FileError, cannot_write};

use super::outcome::Outcome;
use super::store::Store;
use super::versions::Versions;

/// What a flow may use while it runs a task.
pub(crate) struct TaskDir<'a> {
    pub store: &'a Store,
    /// The name of the task.
    pub name: &'a str,
    /// The outcomes of the tasks that it needs, in their order.
    pub needs: Vec<Outcome>,
    /// The versions of the tools that its result will come from.
    pub(super) tools: &'a Versions,
    pub(super) cancel: &'a Cancel,
    pub(super) on_progress: &'a dyn Fn(&str),
}

impl TaskDir<'_> {
    pub fn path(&self) -> PathBuf {
        self.store.path(self.name)
    }

    /// Tells the user what the task is doing.
    pub fn report_progress(&self, what: &str) {
        (self.on_progress)(what);
    }

    /// Keeps what the task has found so far.
    pub fn record_interim(&self, outcome: Outcome) -> Result<(), FileError> {
        self.store.record_interim(self.name, &Outcome { tools: self.tools.clone(), ..outcome })
    }

    /// Returns `path` as it is stored. It counts from the sweep's folder, so that the folder can be moved.
    pub fn relative<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(self.store.folder()).unwrap_or(path)
    }

    /// Returns the path of the task's log, from the sweep's folder.
    pub fn log(&self) -> String {
        format!("{}/log", self.name)
    }

    /// Makes the outcome of a task that has failed for `cause`, and whose log tells more.
    pub fn failure(&self, cause: impl Into<String>) -> Outcome {
        Outcome::because(Status::Failed, cause).see(self.log())
    }

    /// Makes a new folder named `stem`, or else `stem.2` and so on. So no tool ever finds what an
    /// earlier try has left, or what the tool of a killed run is still writing.
    pub fn fresh_folder(&self, stem: &str) -> Result<PathBuf, FileError> {
        let mut folder = self.path().join(stem);
        let mut number = 1;
        loop {
            match fs::create_dir(&folder) {
                Ok(()) => return Ok(folder),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    number += 1;
                    folder = self.path().join(format!("{stem}.{number}"));
                }
                Err(error) => return Err(cannot_write(&folder, &error)),
            }
        }
    }
}
