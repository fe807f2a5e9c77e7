//! What a run found. This folder uses only `record` and `limits`.

mod coverage;
mod suite;
mod untested;

use std::collections::BTreeMap;
use std::ops::Add;

use pqcha_devices::simulation::Conditions;
use pqcha_results::kat::ModuleCoverage;
use pqcha_runtime::{Calling, Op, Scheme};
use pqcha_system::FileError;

pub(crate) use coverage::Feature;
pub(crate) use suite::Outcome;
pub use suite::{Blame, Failure, Fault, Suite, Tally};
pub(crate) use untested::Untested;

use crate::record::Kind;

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

/// The result of [`run`](crate::run()). It prints as the report for a terminal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The target's name.
    pub device: String,
    /// One suite for each source and subject. Those of schemes come first.
    pub suites: Vec<Suite>,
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
    /// How much of each Verilog module the run has reached. The caller fills this in, since it is
    /// known only once the target has been dropped.
    pub coverage: Vec<ModuleCoverage>,
    /// The target's name for people, which never lets a stand-in pass for a card.
    pub(crate) label: String,
    /// The device is called as a card is, and is none.
    pub(crate) is_emulated: bool,
    /// The conditions of a simulation.
    pub(crate) conditions: Option<Conditions>,
    /// How the PEs were called. The model has no PEs.
    pub(crate) calling: Option<Calling>,
    /// The kind of the record, if only one was asked for.
    pub(crate) single: Option<Kind>,
    /// What was asked for by name, and never ran.
    pub(crate) untested: Vec<Untested>,
    /// The operations that the device lacks, of the schemes that it was tested on.
    pub(crate) unoffered: Vec<(Scheme, Op)>,
    /// How many vector files in folders the options select, but could not be run.
    pub(crate) skipped_files: u64,
    /// Any skip is an error.
    pub(crate) strict: bool,
}

/// A kind of check, or a whole operation, of which no call could run.
#[derive(PartialEq, Eq)]
pub(crate) struct NotChecked {
    /// The name of the scheme or function.
    pub scheme: &'static str,
    pub op: &'static str,
    /// The name of the feature, or that of the operation again.
    pub check: &'static str,
}

impl Summary {
    /// Adds up the records of all suites of `kind`.
    pub fn count(&self, kind: Kind) -> Tally {
        let suites = self.suites.iter().filter(|suite| suite.kind == kind);
        suites.map(|suite| suite.records).fold(Tally::default(), Tally::add)
    }

    /// Lists the [`errors`](Self::errors), then what was asked for and not tested, and then the
    /// skips of a strict run.
    pub fn all_errors(&self) -> Vec<FileError> {
        let untested = self.untested.iter().map(Untested::to_error);
        self.errors.iter().cloned().chain(untested).chain(self.strict_error()).collect()
    }

    fn strict_error(&self) -> Option<FileError> {
        if !self.strict || self.interrupted {
            return None;
        }
        let calls = self.suites.iter().flat_map(|suite| suite.calls.values());
        let skipped_calls: u64 = calls.map(|calls| calls.skipped).sum();
        let mut counts = Vec::new();
        if skipped_calls > 0 {
            counts.push(format!("skipped calls: {skipped_calls}"));
        }
        if self.skipped_files > 0 {
            counts.push(format!("files passed over: {}", self.skipped_files));
        }
        let cause = format!("not everything ran ({})", counts.join("; "));
        (!counts.is_empty()).then(|| FileError::new("--strict", cause))
    }

    /// Tells whether any call was wrong, or was not completed.
    pub fn has_failure_or_fault(&self) -> bool {
        self.suites.iter().any(|suite| suite.records.failed > 0 || !suite.faults.is_empty())
    }

    /// Tells how the run ended.
    pub fn verdict(&self) -> Verdict {
        let has_fault = self.suites.iter().any(|suite| !suite.faults.is_empty());
        if self.interrupted {
            Verdict::Interrupted
        } else if self.device_error.is_some() || has_fault {
            Verdict::DeviceFailed
        } else if !self.all_errors().is_empty() {
            Verdict::BadInput
        } else if self.suites.iter().any(|suite| suite.records.failed > 0) {
            Verdict::Failed
        } else if self.count(self.single.unwrap_or(Kind::Vectors)).passed == 0 {
            Verdict::BadInput
        } else {
            Verdict::Passed
        }
    }

    /// Lists the operations that the device lacks, and the features whose calls were all skipped.
    pub(crate) fn not_checked(&self) -> Vec<NotChecked> {
        let mut calls = BTreeMap::<_, Tally>::new();
        for suite in &self.suites {
            for (&(op, feature), &tally) in &suite.features {
                *calls.entry((suite.subject.name(), op.name(), feature)).or_default() += tally;
            }
        }
        let mut gaps = Vec::new();
        for (scheme, op) in &self.unoffered {
            gaps.push(NotChecked { scheme: scheme.name(), op: op.name(), check: op.name() });
        }
        for ((scheme, op, feature), tally) in calls {
            if !tally.has_run() {
                gaps.push(NotChecked { scheme, op, check: feature.name });
            }
        }
        gaps.dedup();
        gaps
    }
}
