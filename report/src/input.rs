//! Reads result files, and sorts them by kind.

use std::path::{Path, PathBuf};

use pqcha_results::bench::Benchmark;
use pqcha_results::hybrid::Hybrid;
use pqcha_results::kat::KatResult;
use pqcha_results::leak::LeakResult;
use pqcha_results::link::LinkFile;
use pqcha_results::partition::Partition;
use pqcha_results::sweep::SweepResult;
use pqcha_results::{AnyDocument, Document, ResultFile};
use pqcha_system::FileError;

/// The file in a sweep's folder that has its results.
const SWEEP_RESULTS: &str = "results.json";

/// A result, with the name by which the page calls it.
pub(crate) struct Named<T> {
    /// The path as the user gave it. Benchmarks that were merged have all their paths here.
    pub name: String,
    pub result: T,
}

/// All results of a page.
#[derive(Default)]
pub(crate) struct Inputs {
    pub benchmarks: Vec<Named<Benchmark>>,
    pub sweeps: Vec<Named<SweepResult>>,
    pub kats: Vec<Named<KatResult>>,
    pub leaks: Vec<Named<LeakResult>>,
    pub partitions: Vec<Named<Partition>>,
    pub hybrids: Vec<Named<Hybrid>>,
    /// The results of kinds that have no section of their own.
    pub others: Vec<Named<AnyDocument>>,
    /// The files that were read.
    pub paths: Vec<PathBuf>,
}

impl Inputs {
    /// Reads the result at `given`. A folder stands for the results of the sweep in it.
    pub fn add(&mut self, given: &Path) -> Result<(), FileError> {
        let path = if given.is_dir() { given.join(SWEEP_RESULTS) } else { given.into() };
        let name = given.display().to_string();
        let file = ResultFile::open(&path)?;
        if file.kind() == Some(LinkFile::KIND) {
            return Err(FileError::new(name, "is a link, and no result")
                .advise("give it to `pqcha bench --link`"));
        }
        match file.document()? {
            AnyDocument::Bench(run) => self.add_benchmark(name, *run),
            AnyDocument::Sweep(sweep) => self.sweeps.push(Named { name, result: *sweep }),
            AnyDocument::Kat(kat) => self.kats.push(Named { name, result: *kat }),
            AnyDocument::Leak(leak) => self.leaks.push(Named { name, result: *leak }),
            AnyDocument::Partition(cuts) => self.partitions.push(Named { name, result: *cuts }),
            AnyDocument::Hybrid(hybrid) => self.hybrids.push(Named { name, result: *hybrid }),
            other => self.others.push(Named { name, result: other }),
        }
        self.paths.push(path);
        Ok(())
    }

    /// Adds `run`, or merges it into an earlier benchmark that it goes with.
    fn add_benchmark(&mut self, name: String, run: Benchmark) {
        match self.benchmarks.iter_mut().find(|earlier| earlier.result.goes_with(&run)) {
            Some(earlier) => {
                earlier.name += &format!(", {name}");
                earlier.result.merge(run);
            }
            None => self.benchmarks.push(Named { name, result: run }),
        }
    }
}
