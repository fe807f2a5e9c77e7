//! The entries in the lists of a known-answer test's result.
//!
//! Several entries have a `kind`, which says where their records come from: `vectors`, `checks` or
//! `random`. It has nothing to do with the kind of a document.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Source;
use crate::leak::TimingDependence;

/// Counts of records, or of calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// How many ran in full, and were right.
    pub passed: u64,
    /// How many had something wrong in them.
    pub failed: u64,
    /// How many had nothing wrong in them, but could not run in full.
    pub skipped: u64,
}

impl Tally {
    /// Adds the counts of `other`. An edited file may hold any count, so the sums saturate.
    pub(crate) fn add(&mut self, other: Self) {
        self.passed = self.passed.saturating_add(other.passed);
        self.failed = self.failed.saturating_add(other.failed);
        self.skipped = self.skipped.saturating_add(other.skipped);
    }
}

/// The records of one scheme from one source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suite {
    /// The file as the user named it, or the words that stand for generated records.
    pub file: String,
    /// The name of the scheme or function whose PEs ran.
    pub scheme: String,
    /// Where the records come from.
    #[serde(default)]
    pub kind: String,
    /// The dialect of the file, or the seed of generated records.
    pub format: String,
    /// The counts of the records.
    #[serde(flatten)]
    pub records: Tally,
    /// The counts of the calls, for each operation by its name.
    #[serde(with = "tuple_vec_map")]
    pub calls: Vec<(String, Tally)>,
    /// Why calls were skipped.
    pub skips: Vec<Skip>,
}

/// The calls of one operation that were skipped for one reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skip {
    /// The operation's name.
    pub op: String,
    /// Why the calls were skipped.
    pub reason: String,
    /// How many calls were skipped.
    pub calls: u64,
}

/// One call that did not give the expected answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// The file of the suite that the call belongs to.
    pub file: String,
    /// The record's number: the file's own `count` or `tcId`.
    pub record: u64,
    /// The operation's name.
    pub op: String,
    /// The first field that differs, or `return` if a refusal was wrong or missing.
    pub field: String,
    /// The field's first differing byte. A stray write may lie before the buffer or behind it.
    pub offset: i64,
    /// The line on which the record starts.
    pub line: Option<u64>,
    /// The name of the scheme or function.
    pub scheme: String,
    /// The PE that made the call. The reference model has none.
    pub pe: Option<String>,
    /// Where the record comes from.
    pub kind: String,
    /// What the record is about: the name of a check, or ACVP's `reason`.
    pub title: Option<String>,
    /// Who differs from the reference model: `pe`, `file` or `both`.
    pub blame: String,
    /// The difference, in words.
    pub message: String,
    /// The part of the field in which `offset` lies, such as `t[1]`.
    pub part: Option<String>,
    /// What else differs, and why, in lines for the reader.
    pub diagnosis: Vec<String>,
    /// The secret, the cycle and the port, if the time depends on a secret.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timing: Option<TimingDependence>,
}

/// The calls of one operation that the device failed to complete, for one reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    /// The file of the suite that the calls belong to.
    pub file: String,
    /// The number of the first record that the fault hit.
    pub record: u64,
    /// The operation's name.
    pub op: String,
    /// The name of the scheme or function.
    pub scheme: String,
    /// How many calls the fault hit.
    pub calls: u64,
    /// What happened to the first record.
    pub message: String,
    /// Where the records come from.
    pub kind: String,
    /// The details, if the hardware broke a rule.
    #[serde(flatten)]
    pub hardware: Option<HardwareFault>,
}

/// Which rule the hardware broke, where and when.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HardwareFault {
    /// The name of the breach, such as `deadline`.
    pub fault: String,
    /// The bus or pin, if one is to blame.
    pub port: Option<String>,
    /// The cycle, counted from the job's start. A fault before the start has none.
    pub cycle: Option<u64>,
}

/// A file or an option that could not be used. It displays as its name and its message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputError {
    /// The file or option, as the user named it.
    pub file: String,
    /// The line that is at fault, counted from 1.
    pub line: Option<u64>,
    /// What is wrong.
    pub message: String,
    /// What to do, or what probably happened.
    pub hint: Option<String>,
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.file, self.message)
    }
}

/// Something that was asked for by name, and never ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Untested {
    /// The scheme or function that was asked for, if one was named.
    pub scheme: Option<String>,
    /// The operation that was asked for, if one was named.
    pub op: Option<String>,
    /// Where the records should have come from.
    pub kind: String,
    /// Why it did not run.
    pub reason: String,
}

/// An operation, or a feature of one, of which no call has run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NotChecked {
    /// The name of the scheme or function.
    pub scheme: String,
    /// The operation's name.
    pub op: String,
    /// What was not checked, in words.
    pub check: String,
}

/// The cycles that the calls of one operation of one scheme took.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallCycles {
    /// The name of the scheme or function.
    pub scheme: String,
    /// The operation's name.
    pub op: String,
    /// The cycles from the start to the interrupt.
    pub cycles: CycleRange,
    /// The cycles in which the PE waited for the memory.
    pub memory_wait_cycles: CycleRange,
}

/// The median and the range of some calls' cycles.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CycleRange {
    /// The median.
    pub value: f64,
    /// Where the counts came from.
    pub source: Source,
    /// The fewest cycles of any call.
    pub min: f64,
    /// The most cycles of any call.
    pub max: f64,
    /// The number of calls.
    pub n: usize,
}
