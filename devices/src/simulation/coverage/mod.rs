//! What the runs of a simulation have reached of the Verilog, as Verilator counts it.
//!
//! Every model counts for itself, and adds its counts to one [`Coverage`] when it ends. `point` reads
//! Verilator's file of counts, and `report` sums them up by module and writes them as LCOV.

mod point;
mod report;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::{fs, io};

pub use point::{Point, PointKind};
pub use report::Report;

use super::conditions::PowerUp;

/// The sum of the counts of many models.
#[derive(Default)]
pub struct Coverage {
    /// Only models with this power-up state count, if one is given.
    power_up: Option<PowerUp>,
    sum: Mutex<Sum>,
    /// This is signalled whenever a model has ended.
    has_changed: Condvar,
}

#[derive(Default)]
struct Sum {
    counts: BTreeMap<Point, u64>,
    /// The models that have yet to add their counts.
    running: usize,
    /// Why the counts of a model were lost, if any were.
    error: Option<io::Error>,
}

impl Coverage {
    /// Makes the sum over all models.
    pub fn of_all_runs() -> Self {
        Self::default()
    }

    /// Makes the sum over the models that start from `power_up`. In a repeat from another state,
    /// bits toggle that no input has reached.
    pub fn from_power_up(power_up: PowerUp) -> Self {
        Self { power_up: Some(power_up), ..Self::default() }
    }

    /// Waits until every model has ended, and takes the sum. The target must have been dropped.
    pub fn finish(&self) -> io::Result<Report> {
        let ended = self.has_changed.wait_while(self.sum(), |sum| sum.running > 0);
        let mut sum = ended.unwrap_or_else(PoisonError::into_inner);
        match sum.error.take() {
            Some(error) => Err(error),
            None => Ok(Report { counts: std::mem::take(&mut sum.counts) }),
        }
    }

    /// Makes the sum wait for a new model that starts from `power_up`, if such a model counts. The
    /// paths of its sources count from `folder`.
    pub(super) fn expect_from(
        self: Arc<Self>,
        power_up: PowerUp,
        folder: &Path,
    ) -> Option<Contribution> {
        if self.power_up.is_some_and(|wanted| wanted != power_up) {
            return None;
        }
        self.sum().running += 1;
        Some(Contribution { coverage: self, folder: folder.into() })
    }

    fn sum(&self) -> MutexGuard<'_, Sum> {
        self.sum.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The counts that one model owes to the sum.
pub(super) struct Contribution {
    coverage: Arc<Coverage>,
    folder: PathBuf,
}

impl Contribution {
    /// Has `write` put Verilator's file of counts at the path that it is given, and adds those.
    pub fn add(self, write: impl FnOnce(&Path)) {
        let read_back = || {
            let scratch = tempfile::tempdir()?;
            let path = scratch.path().join("coverage.dat");
            write(&path);
            fs::read(path)
        };
        match read_back() {
            Ok(bytes) => {
                let counts = point::parse(&String::from_utf8_lossy(&bytes), &self.folder);
                let mut sum = self.coverage.sum();
                for (point, count) in counts {
                    *sum.counts.entry(point).or_default() += count;
                }
            }
            Err(error) => self.coverage.sum().error = Some(error),
        }
    }
}

impl Drop for Contribution {
    fn drop(&mut self) {
        self.coverage.sum().running -= 1;
        self.coverage.has_changed.notify_all();
    }
}
