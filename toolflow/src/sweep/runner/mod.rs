//! All that `pqcha sweep` can do with a sweep file. This folder may use the rest of `sweep`.
//!
//! | Module | Job |
//! |---|---|
//! | this one | The sweep, its options, and which of its tasks are due |
//! | `provenance`, `results` | Gathering the outcomes of the tasks into the sweep's result |
//! | `watch` | `--collect`, `--wait` and `--cancel` |
//! | `disturbed` | The timings that `--retry` repeats |
//! | `start` | A run on this machine, and `--slurm` |
//! | `dry_run` | `--dry-run` |

mod disturbed;
mod dry_run;
mod provenance;
mod results;
mod start;
mod watch;

use std::collections::HashSet;

pub use dry_run::Listing;
use pqcha_results::Provenance;
use pqcha_runtime::Cancel;
use pqcha_system::FileError;
pub use results::Gathered;

use super::error::SweepError;
use super::file::SweepFile;
use super::flow::Flow;
use super::outdated::outdated;
use super::store::{Lock, Store};
use super::task::Task;
use crate::event::Event;

/// How a sweep is run this time. Nothing here changes a result.
#[derive(Clone, Default)]
pub struct Options {
    /// How many tasks run at once on this machine, if not as many as the file says.
    pub jobs: Option<u32>,
    /// Whether to run again what has failed or timed out, and the timings that were disturbed.
    pub retry: bool,
    /// Whether to leave out the tests on the card.
    pub no_card: bool,
    /// Whether to work in a folder that holds something else.
    pub force: bool,
    /// The flag that ends the run.
    pub cancel: Cancel,
    /// The program and its command line. The sweep adds its tools and its cores.
    pub provenance: Provenance,
}

/// A sweep file with its folder. [`load_sweep`](crate::flows::load_sweep) makes one.
pub struct Sweep<'a> {
    file: SweepFile,
    flow: &'static dyn Flow,
    store: Store,
    options: Options,
    tell: &'a dyn Fn(Event),
}

/// Where the tasks run.
#[derive(Clone, Copy, PartialEq)]
enum Scheduler {
    Local,
    Slurm,
}

impl<'a> Sweep<'a> {
    pub(crate) fn new(
        file: SweepFile,
        flow: &'static dyn Flow,
        options: Options,
        tell: &'a dyn Fn(Event),
    ) -> Result<Self, FileError> {
        let store = Store::at(&file.folder())?;
        Ok(Self { file, flow, store, options, tell })
    }

    /// Lists the tasks that the file has now.
    fn plan(&self) -> Result<Vec<Task>, SweepError> {
        let mut tasks = self.flow.plan(&self.file, self.store.folder())?;
        if self.options.no_card {
            // A trial that has run stays in the results.
            tasks.retain(|task| !task.is_trial() || self.store.has_outcome(&task.name));
        }
        Ok(tasks)
    }

    /// Lists those of `tasks` that this run would do.
    fn due<'t>(&self, tasks: &'t [Task], scheduler: Scheduler) -> Result<Vec<&'t Task>, FileError> {
        let progress = if self.options.retry {
            self.store.progress_after_retry()
        } else {
            self.store.progress()
        };
        let unfinished = progress.unfinished(tasks)?;
        let mut names: HashSet<_> = unfinished.iter().map(|task| task.name.as_str()).collect();
        names.extend(outdated(&self.store, self.flow, tasks)?.keys());
        if self.options.retry {
            names.extend(self.disturbed(tasks)?);
        }

        let mut due: Vec<_> =
            tasks.iter().filter(|task| names.contains(task.name.as_str())).collect();
        if scheduler == Scheduler::Slurm || self.options.no_card {
            due.retain(|task| !task.is_trial());
        }
        Ok(due)
    }

    /// Takes the right to change the sweep's folder.
    fn lock(&self) -> Result<Lock, SweepError> {
        if !self.options.force {
            self.store.check_holds_no_other_files()?;
        }
        self.store.lock()
    }

    fn note(&self, text: impl Into<String>) {
        (self.tell)(Event::Note(text.into()));
    }
}
