//! What a run found.

use std::collections::BTreeMap;
use std::ops::Add;

use pqcha_devices::simulation::Conditions;
use pqcha_runtime::{Calling, Cycles, Op, Scheme};

use crate::coverage::Feature;
use crate::untested::Untested;
use pqcha_system::FileError;

/// How a run ended. The worst thing that happened decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// At least one record passed in full, all that was asked for has run, and nothing failed.
    Passed,
    /// A well-formed record disagrees.
    Failed,
    /// A file cannot be used, something that was asked for was not tested, or a strict run has a skip.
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

    /// Whether any passed or failed.
    pub(crate) fn has_run(self) -> bool {
        self.passed + self.failed > 0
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

impl Blame {
    /// From whether the model agrees with the PE, and with the file.
    pub(crate) fn of(with_pe: bool, with_file: bool) -> Self {
        match (with_pe, with_file) {
            (true, _) => Self::File,
            (_, true) => Self::Pe,
            _ => Self::Both,
        }
    }
}

/// One call that did not give the expected answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure<O = Op> {
    /// The file's own `count` or `tcId`.
    pub record: u64,
    /// Where the record starts.
    pub line: Option<u64>,
    /// The operation.
    pub op: O,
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
    /// What the record is about: the name of a check, or ACVP's `reason`.
    pub title: Option<String>,
    /// The part of the field in which `offset` lies, such as `t[1]`.
    pub part: Option<String>,
    /// What else differs, and why. Only the first 20 failures of a suite and operation have this and `part`.
    pub diagnosis: Vec<String>,
}

/// Calls of one operation that the device failed to complete for one reason.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault<O = Op> {
    /// The first record that it hit.
    pub record: u64,
    /// The operation.
    pub op: O,
    /// What happened to that record.
    pub error: pqcha_runtime::Error,
    /// How many calls it hit.
    pub calls: u64,
}

/// Where a suite's records come from. Each kind has its own count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A vector file, or an official set.
    Vectors,
    /// The checks beyond the vectors.
    Checks,
    /// Random cases.
    Random,
}

/// The records of one scheme from one source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Suite<S = Scheme, O = Op> {
    /// The file as the user named it, or what stands for one.
    pub file: String,
    /// Where its records come from.
    pub kind: Kind,
    /// The scheme whose PEs ran.
    pub scheme: S,
    /// The dialect of the file, or the seed of generated records.
    pub format: String,
    /// Its records.
    pub records: Tally,
    /// Its calls, by operation.
    pub calls: BTreeMap<O, Tally>,
    /// The first 1,000 failures.
    pub failures: Vec<Failure<O>>,
    /// Why calls were skipped, and how many for each operation and reason.
    pub skips: BTreeMap<(O, String), u64>,
    /// What the device failed to do. These calls count as skipped too.
    pub faults: Vec<Fault<O>>,
    /// Of each call that passed, if the device counts them.
    pub cycles: BTreeMap<O, Vec<Cycles>>,
    /// Its calls, by what they exercise.
    pub(crate) features: BTreeMap<(O, Feature), Tally>,
}

impl<S, O> Suite<S, O> {
    pub(crate) fn new((file, kind): (&str, Kind), scheme: S, format: String) -> Self {
        Self {
            file: file.to_owned(),
            kind,
            scheme,
            format,
            records: Tally::default(),
            calls: BTreeMap::new(),
            failures: Vec::new(),
            skips: BTreeMap::new(),
            faults: Vec::new(),
            cycles: BTreeMap::new(),
            features: BTreeMap::new(),
        }
    }
}

impl Suite {
    fn by_names(&self) -> Suite<String, String> {
        let failure = |it: &Failure| {
            let Failure {
                record,
                line,
                op,
                pe,
                field,
                offset,
                message,
                blame,
                title,
                part,
                diagnosis,
            } = it.clone();
            Failure {
                record,
                line,
                op: op.to_string(),
                pe,
                field,
                offset,
                message,
                blame,
                title,
                part,
                diagnosis,
            }
        };
        let fault = |it: &Fault| Fault {
            record: it.record,
            op: it.op.to_string(),
            error: it.error.clone(),
            calls: it.calls,
        };
        Suite {
            records: self.records,
            calls: self.calls.iter().map(|(op, calls)| (op.to_string(), *calls)).collect(),
            failures: self.failures.iter().map(failure).collect(),
            skips: self
                .skips
                .iter()
                .map(|((op, why), calls)| ((op.to_string(), why.clone()), *calls))
                .collect(),
            faults: self.faults.iter().map(fault).collect(),
            cycles: self
                .cycles
                .iter()
                .map(|(op, cycles)| (op.to_string(), cycles.clone()))
                .collect(),
            features: self
                .features
                .iter()
                .map(|((op, feature), calls)| ((op.to_string(), *feature), *calls))
                .collect(),
            ..Suite::new((&self.file, self.kind), self.scheme.to_string(), self.format.clone())
        }
    }
}

/// The entries of `map`, with the operations in the order in which a record has them.
pub(crate) fn in_order<T>(map: &BTreeMap<String, T>) -> Vec<(&String, &T)> {
    let mut entries: Vec<_> = map.iter().collect();
    entries.sort_by_key(|(op, _)| op.parse::<Op>().ok());
    entries
}

/// The result of [`run`](crate::run()). It prints as the report for a terminal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The target's name.
    pub device: String,
    /// One for each source and scheme.
    pub suites: Vec<Suite>,
    /// The same for hash functions. Each has its name, such as `sha3-256`, for a scheme.
    pub function_suites: Vec<Suite<String, String>>,
    /// Files that could not be used, or only in part.
    pub errors: Vec<FileError>,
    /// Why the device could run nothing at all.
    pub device_error: Option<pqcha_runtime::Error>,
    /// What was left out or written, in words.
    pub notes: Vec<String>,
    /// The run was cancelled.
    pub interrupted: bool,
    /// Answers went to standard output, so the summary must go elsewhere.
    pub took_stdout: bool,
    /// The device is called as a card is, and is none.
    pub(crate) is_emulated: bool,
    pub(crate) conditions: Option<Conditions>,
    /// How the PEs were called. The model has none.
    pub(crate) calling: Option<Calling>,
    /// The kind of the one record that was asked for.
    pub(crate) single: Option<Kind>,
    /// What was asked for by name, and never ran.
    pub(crate) untested: Vec<Untested>,
    /// The operations that the device lacks, of the schemes that it was tested on.
    pub(crate) unoffered: Vec<(Scheme, Op)>,
    /// Vector files in folders that the options select, and that could not be run.
    pub(crate) skipped_files: u64,
    /// Any skip is an error.
    pub(crate) strict: bool,
}

impl Summary {
    /// The device's name for people.
    pub(crate) fn label(&self) -> String {
        if self.is_emulated { format!("{} (emulated)", self.device) } else { self.device.clone() }
    }

    /// The records of all suites of `kind`.
    pub fn count(&self, kind: Kind) -> Tally {
        let schemes = self.suites.iter().map(|suite| (suite.kind, suite.records));
        let all =
            schemes.chain(self.function_suites.iter().map(|suite| (suite.kind, suite.records)));
        all.filter(|it| it.0 == kind).map(|it| it.1).fold(Tally::default(), Tally::add)
    }

    /// Those of schemes and of hash functions, in one form.
    pub(crate) fn all_suites(&self) -> Vec<Suite<String, String>> {
        self.suites.iter().map(Suite::by_names).chain(self.function_suites.clone()).collect()
    }

    /// [`errors`](Self::errors), then what was asked for and not tested, then a strict run's skips.
    pub fn all_errors(&self) -> Vec<FileError> {
        let untested = self.untested.iter().map(Untested::to_error);
        self.errors.iter().cloned().chain(untested).chain(self.strict_error()).collect()
    }

    fn strict_error(&self) -> Option<FileError> {
        if !self.strict || self.interrupted {
            return None;
        }
        let suites = self.all_suites();
        let calls = suites.iter().flat_map(|suite| suite.calls.values());
        let skipped_calls: u64 = calls.map(|calls| calls.skipped).sum();
        let counts = [("skipped calls", skipped_calls), ("files passed over", self.skipped_files)];
        let counts: Vec<_> = counts
            .into_iter()
            .filter(|&(_, count)| count > 0)
            .map(|(what, count)| format!("{what}: {count}"))
            .collect();
        let cause = format!("not everything ran ({})", counts.join("; "));
        (!counts.is_empty()).then(|| FileError::new("--strict", cause))
    }

    /// How the run ended.
    pub fn verdict(&self) -> Verdict {
        let suites = self.all_suites();
        if self.interrupted {
            Verdict::Interrupted
        } else if self.device_error.is_some() || suites.iter().any(|suite| !suite.faults.is_empty())
        {
            Verdict::DeviceFailed
        } else if !self.all_errors().is_empty() {
            Verdict::BadInput
        } else if suites.iter().any(|suite| suite.records.failed > 0) {
            Verdict::Failed
        } else if self.count(self.single.unwrap_or(Kind::Vectors)).passed == 0 {
            Verdict::BadInput
        } else {
            Verdict::Passed
        }
    }
}
