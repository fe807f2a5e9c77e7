//! The results of one subject from one source, and how each call's outcome is counted in them.

use std::collections::BTreeMap;
use std::mem::discriminant;
use std::ops::{Add, AddAssign};

use pqcha_results::leak::TimingDependence;
use pqcha_runtime::{Cycles, Error};

use super::coverage::Feature;
use crate::limits;
use crate::record::{FunctionId, Kind, Operation, Subject};

/// Counts of records, or of calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// Those in which everything ran and was right.
    pub passed: u64,
    /// Those in which something was wrong.
    pub failed: u64,
    /// Those in which nothing was wrong, but something could not run.
    pub skipped: u64,
}

impl Tally {
    /// Adds up all three counts.
    pub fn total(self) -> u64 {
        self.passed + self.failed + self.skipped
    }

    /// Tells whether any has passed or failed.
    pub(crate) fn has_run(self) -> bool {
        self.passed + self.failed > 0
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.passed += other.passed;
        self.failed += other.failed;
        self.skipped += other.skipped;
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
    /// The model confirms the expected value, and the PE gives it after a change to its manifest.
    Manifest,
}

/// One call that did not give the expected answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The file's own `count` or `tcId`.
    pub record: u64,
    /// The line on which the record starts.
    pub line: Option<u64>,
    /// The operation.
    pub op: Operation,
    /// The PE that ran it. The reference model has none.
    pub pe: Option<String>,
    /// The first field that differs. It is `return` if a refusal was wrong or missing, and `cycles`
    /// if the time was.
    pub field: String,
    /// The field's first differing byte. A stray write may lie before the buffer or behind it.
    pub offset: i64,
    /// The difference, in words.
    pub message: String,
    /// Whose fault it is.
    pub blame: Blame,
    /// What the record is about: the name of a check, or ACVP's `reason`.
    pub title: Option<String>,
    /// The part of the field in which `offset` lies, such as `t[1]`.
    pub part: Option<String>,
    /// What else differs, and why. Only the first 20 failures of a suite and operation have this and
    /// `part`.
    pub diagnosis: Vec<String>,
    /// The secret, the cycle and the port, if the time depends on a secret.
    pub timing: Option<TimingDependence>,
}

impl Failure {
    /// The [`field`](Self::field) of a failure that is about time.
    pub(crate) const CYCLES: &str = "cycles";
}

/// Calls of one operation that the device failed to complete for one reason.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The first record that it hit.
    pub record: u64,
    /// The operation.
    pub op: Operation,
    /// What happened to that record.
    pub error: Error,
    /// How many calls it hit.
    pub calls: u64,
}

/// What came of one call.
pub(crate) enum Outcome {
    Passed,
    Failed(Box<Failure>),
    /// The call was not made, for this reason.
    Skipped(String),
    Fault(Error),
}

/// The records of one subject from one source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Suite {
    /// The file as the user named it, or what stands for one.
    pub file: String,
    /// Where its records come from.
    pub kind: Kind,
    /// The scheme or function whose PEs ran.
    pub subject: Subject,
    /// The dialect of the file, or the seed of generated records.
    pub format: String,
    /// The counts of its records.
    pub records: Tally,
    /// The counts of its calls, by operation.
    pub calls: BTreeMap<Operation, Tally>,
    /// The first 1,000 failures.
    pub failures: Vec<Failure>,
    /// How many calls were skipped, for each operation and reason.
    pub skips: BTreeMap<(Operation, String), u64>,
    /// What the device failed to do. These calls count as skipped too.
    pub faults: Vec<Fault>,
    /// The cycles of each call that passed, if the device counts them.
    pub cycles: BTreeMap<Operation, Vec<Cycles>>,
    /// The counts of its calls, by what they exercise.
    pub(crate) features: BTreeMap<(Operation, Feature), Tally>,
}

impl Suite {
    pub(crate) fn new(file: &str, kind: Kind, subject: Subject, format: &str) -> Self {
        Self {
            file: file.to_owned(),
            kind,
            subject,
            format: format.to_owned(),
            records: Tally::default(),
            calls: BTreeMap::new(),
            failures: Vec::new(),
            skips: BTreeMap::new(),
            faults: Vec::new(),
            cycles: BTreeMap::new(),
            features: BTreeMap::new(),
        }
    }

    /// Tells whether any call of `function` is counted in it.
    pub(crate) fn has(&self, function: FunctionId) -> bool {
        self.subject == function.subject() && self.calls.contains_key(&function.operation())
    }

    /// Counts one call of the record with the id `record`, and returns that call's own tally.
    pub(crate) fn add_call(
        &mut self,
        record: u64,
        op: Operation,
        outcome: Outcome,
        cycles: Option<Cycles>,
    ) -> Tally {
        let mut call = Tally::default();
        match outcome {
            Outcome::Passed => {
                call.passed = 1;
                if let Some(cycles) = cycles {
                    self.cycles.entry(op).or_default().push(cycles);
                }
            }
            Outcome::Failed(failure) => {
                call.failed = 1;
                if self.failures.len() < limits::FAILURES {
                    self.failures.push(*failure);
                }
            }
            Outcome::Skipped(reason) => {
                call.skipped = 1;
                *self.skips.entry((op, reason)).or_default() += 1;
            }
            Outcome::Fault(error) => {
                call.skipped = 1;
                self.add_fault(record, op, error);
            }
        }
        *self.calls.entry(op).or_default() += call;
        call
    }

    fn add_fault(&mut self, record: u64, op: Operation, error: Error) {
        let is_same = |fault: &&mut Fault| fault.op == op && is_alike(&fault.error, &error);
        match self.faults.iter_mut().find(is_same) {
            Some(fault) => fault.calls += 1,
            None => self.faults.push(Fault { record, op, error, calls: 1 }),
        }
    }

    /// Counts `call` for each of the `features` that it exercises.
    pub(crate) fn add_features(&mut self, op: Operation, features: Vec<Feature>, call: Tally) {
        for feature in features {
            *self.features.entry((op, feature)).or_default() += call;
        }
    }

    /// Counts a record, by the sum of its calls.
    pub(crate) fn add_record(&mut self, calls: Tally) {
        if calls.failed > 0 {
            self.records.failed += 1;
        } else if calls.skipped > 0 {
            self.records.skipped += 1;
        } else {
            self.records.passed += 1;
        }
    }
}

/// Tells whether two errors are of one kind, so that the summary lists only the first.
fn is_alike(first: &Error, second: &Error) -> bool {
    match (first, second) {
        (Error::Hardware(first), Error::Hardware(second)) => first.breach == second.breach,
        _ => discriminant(first) == discriminant(second),
    }
}
