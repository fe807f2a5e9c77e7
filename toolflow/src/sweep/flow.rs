//! The seam between the scheduling and a flow.

use std::path::Path;

use pqcha_system::FileError;

use super::error::SweepError;
use super::file::SweepFile;
use super::outcome::{Halt, Outcome};
use super::store::Store;
use super::task::Task;
use super::task_dir::TaskDir;
use super::versions::SweepTool;

/// A way from sources to figures.
pub(crate) trait Flow: Sync {
    /// Lists the tasks of `file`, each after those that it needs. They will run in `folder`.
    fn plan(&self, file: &SweepFile, folder: &Path) -> Result<Vec<Task>, SweepError>;

    /// Tells whether the recipe of `task` is one of this flow's.
    fn can_read(&self, task: &Task) -> bool;

    /// Returns a sentence for each thing that this machine lacks to run `tasks`.
    fn missing(&self, tasks: &[&Task]) -> Vec<String>;

    /// Lists the tools whose versions decide the result of `task`.
    fn tools(&self, task: &Task) -> &'static [SweepTool];

    /// Returns what would be run for `task`, as lines for a shell.
    fn commands(&self, task: &Task, store: &Store) -> Result<Vec<String>, FileError>;

    /// Does `task`. The tasks that it needs have succeeded.
    fn run(&self, task: &Task, task_dir: &TaskDir) -> Result<Outcome, Halt>;

    /// Says why the `stored` outcome of `task` must be made again, though its inputs and its tools
    /// are the same.
    fn why_outdated(&self, _task: &Task, _stored: &Outcome, _store: &Store) -> Option<String> {
        None
    }
}
