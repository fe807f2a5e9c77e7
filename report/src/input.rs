//! Reads result files, and sorts them by kind.

use std::path::{Path, PathBuf};

use pqcha_results::bench::Benchmark;
use pqcha_results::hybrid::Hybrid;
use pqcha_results::kat::KatResult;
use pqcha_results::link::LinkFile;
use pqcha_results::partition::Partition;
use pqcha_results::sweep::SweepResult;
use pqcha_results::{AnyDocument, Document, ResultFile};
use pqcha_system::FileError;

/// Each with the name of its file, or files.
#[derive(Default)]
pub(crate) struct Inputs {
    pub runs: Vec<(String, Benchmark)>,
    pub sweeps: Vec<(String, SweepResult)>,
    pub kats: Vec<(String, KatResult)>,
    pub partitions: Vec<(String, Partition)>,
    pub hybrids: Vec<(String, Hybrid)>,
    /// The results of kinds that have no section of their own.
    pub others: Vec<(String, AnyDocument)>,
    pub paths: Vec<PathBuf>,
}

impl Inputs {
    /// A folder stands for the results of the sweep in it.
    pub fn add(&mut self, named: &Path) -> Result<(), FileError> {
        let path = if named.is_dir() { named.join("results.json") } else { named.into() };
        let name = named.display().to_string();
        let file = ResultFile::open(&path)?;
        if file.kind() == Some(LinkFile::KIND) {
            return Err(FileError::new(name, "is a link, and no result")
                .advise("give it to `pqcha bench --link`"));
        }
        match file.document()? {
            AnyDocument::Bench(run) => self.add_run(name, *run),
            AnyDocument::Sweep(sweep) => self.sweeps.push((name, *sweep)),
            AnyDocument::Kat(kat) => self.kats.push((name, *kat)),
            AnyDocument::Partition(partition) => self.partitions.push((name, *partition)),
            AnyDocument::Hybrid(hybrid) => self.hybrids.push((name, *hybrid)),
            other => self.others.push((name, other)),
        }
        self.paths.push(path);
        Ok(())
    }

    fn add_run(&mut self, name: String, run: Benchmark) {
        match self.runs.iter_mut().find(|(_, other)| other.goes_with(&run)) {
            Some((names, other)) => {
                *names = format!("{names}, {name}");
                other.merge(run);
            }
            None => self.runs.push((name, run)),
        }
    }
}
