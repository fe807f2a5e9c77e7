//! The seam between the scheduling and a flow.

use std::collections::HashSet;
use std::path::Path;

use pqcha_results::sweep::Design;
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

    /// Lists what `file` varies, for a dry run. `tasks` are its plan.
    fn axes(&self, file: &SweepFile, tasks: &[Task]) -> Result<Vec<Axis>, FileError>;

    fn step_kind(&self, task: &Task) -> StepKind;

    /// Tells whether the flow's commands are those of the vendor's tools, which users take from a dry
    /// run into scripts of their own.
    fn has_vendor_commands(&self) -> bool {
        false
    }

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

    /// Tells whether a busy host has disturbed what the shared `task` has timed last. `--retry` repeats
    /// such a task, and no other runs beside it on this machine.
    fn was_disturbed(&self, _task: &Task, _store: &Store) -> bool {
        false
    }

    /// Returns a further point that follows from the point `task` and its `outcome` with no tool. It is
    /// worked out whenever the results are gathered, so it may depend on the file's budget.
    fn derived_point(
        &self,
        _file: &SweepFile,
        _task: &Task,
        _outcome: &Outcome,
        _store: &Store,
    ) -> Option<(Design, Outcome)> {
        None
    }
}

/// One thing that a sweep file sets or varies.
pub(crate) struct Axis {
    pub name: String,
    pub values: Vec<String>,
}

impl Axis {
    /// Makes an axis that has each of `values` once.
    pub fn new(name: impl ToString, values: impl IntoIterator<Item: ToString>) -> Self {
        let mut seen = HashSet::new();
        let mut values: Vec<String> = values.into_iter().map(|value| value.to_string()).collect();
        values.retain(|value| seen.insert(value.clone()));
        Self { name: name.to_string(), values }
    }
}

/// What sort of work a task is.
pub(crate) struct StepKind {
    pub name: &'static str,
    /// Whether the task runs an outside program. Any other task takes no time worth counting.
    pub runs_tool: bool,
}

impl StepKind {
    pub const fn with_tool(name: &'static str) -> Self {
        Self { name, runs_tool: true }
    }
}
