//! What a run found.

use std::collections::BTreeMap;
use std::ops::Add;

use pqcha_runtime::{Op, Scheme};

use crate::FileError;

/// How a run ended. The worst thing that happened decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// At least one record passed in full, and nothing failed.
    Passed,
    /// A well-formed record disagrees.
    Failed,
    /// A file cannot be used, or nothing was tested.
    BadInput,
    /// The device failed.
    DeviceFailed,
    /// The run was cancelled.
    Interrupted,
}

/// Counts of records, or of calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// Everything in it ran and was right.
    pub passed: u64,
    /// Something in it was wrong.
    pub failed: u64,
    /// Nothing in it was wrong, but something could not run.
    pub skipped: u64,
}

impl Tally {
    /// All three together.
    pub fn total(self) -> u64 {
        self.passed + self.failed + self.skipped
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (passed, failed) = (self.passed + other.passed, self.failed + other.failed);
        Self { passed, failed, skipped: self.skipped + other.skipped }
    }
}

/// Who differs from the reference model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    /// The model confirms the expected value.
    Pe,
    /// The model confirms the PE's answer.
    File,
    /// The model confirms neither.
    Both,
}

/// One call that did not give the expected answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The file's own `count` or `tcId`.
    pub record: u64,
    /// Where the record starts.
    pub line: Option<u64>,
    /// The operation.
    pub op: Op,
    /// The PE that ran it; none on the reference model.
    pub pe: Option<String>,
    /// The first field that differs, or `return` if a refusal was wrong or missing.
    pub field: String,
    /// Its first differing byte. A stray write may lie before the buffer or behind it.
    pub offset: i64,
    /// The difference, in words.
    pub message: String,
    /// Whose fault it is.
    pub blame: Blame,
}

/// Calls of one operation that the device failed to complete for one reason.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The first record that it hit.
    pub record: u64,
    /// The operation.
    pub op: Op,
    /// What happened to that record.
    pub error: pqcha_runtime::Error,
    /// How many calls it hit.
    pub calls: u64,
}

/// The records of one scheme from one source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Suite {
    /// The file as the user named it, or what stands for one.
    pub file: String,
    /// The scheme whose PEs ran.
    pub scheme: Scheme,
    /// The kind of file.
    pub format: String,
    /// Its records.
    pub records: Tally,
    /// Its calls, by operation.
    pub calls: BTreeMap<Op, Tally>,
    /// The first 1,000 failures.
    pub failures: Vec<Failure>,
    /// Why calls were skipped, and how many for each operation and reason.
    pub skips: BTreeMap<(Op, String), u64>,
    /// What the device failed to do. These calls count as skipped too.
    pub faults: Vec<Fault>,
}

impl Suite {
    pub(crate) fn new(file: &str, scheme: Scheme, format: String) -> Self {
        let (records, calls, failures, skips, faults) = Default::default();
        Self { file: file.to_owned(), scheme, format, records, calls, failures, skips, faults }
    }
}

/// The result of [`run`](crate::run()). It prints as the report for a terminal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The target's name.
    pub device: String,
    /// One for each vector file and scheme.
    pub suites: Vec<Suite>,
    /// Files that could not be used, or only in part.
    pub errors: Vec<FileError>,
    /// What was left out or written, in words.
    pub notes: Vec<String>,
    /// The run was cancelled.
    pub interrupted: bool,
}

impl Summary {
    /// The records of all vector files.
    pub fn records(&self) -> Tally {
        self.suites.iter().map(|suite| suite.records).fold(Tally::default(), Tally::add)
    }

    /// How the run ended.
    pub fn verdict(&self) -> Verdict {
        let records = self.records();
        if self.interrupted {
            Verdict::Interrupted
        } else if self.suites.iter().any(|suite| !suite.faults.is_empty()) {
            Verdict::DeviceFailed
        } else if !self.errors.is_empty() || records.passed + records.failed == 0 {
            Verdict::BadInput
        } else if records.failed > 0 {
            Verdict::Failed
        } else {
            Verdict::Passed
        }
    }
}
