//! What a run is asked to do.

use std::path::PathBuf;

use pqcha_runtime::spec::PeSpec;
use pqcha_runtime::{Cancel, Op, Scheme};
use pqcha_software::algorithm::Scope;
use pqcha_system::Protection;

use crate::record::{FunctionId, Kind, Subject};

/// The settings of [`run`](crate::run()). The default runs the twelve official sets.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Plan {
    /// Vector files, folders of them, or `-` for standard input. With none, the official sets are generated.
    pub files: Vec<PathBuf>,
    /// Only these schemes; with none, all. A named file whose sizes fit one of them is run as that
    /// one, whatever revision it is.
    pub schemes: Vec<Scheme>,
    /// Only these operations; with none, all.
    pub ops: Vec<Op>,
    /// Only these functions of no scheme, such as `sha3-256`. With none, all, unless schemes or operations are named.
    pub functions: Vec<String>,
    /// Only the records of this kind with this number.
    pub record: Option<(Kind, u64)>,
    /// Only the first records of each file and scheme.
    pub limit: Option<u64>,
    /// Leaves out the checks that go beyond the vectors.
    pub vectors_only: bool,
    /// Adds the longer series to the checks.
    pub thorough: bool,
    /// Ends the run at its first failure or fault, and diagnoses nothing. The summary then tells
    /// only whether there is one.
    pub stops_at_first_failure: bool,
    /// A run in which anything is skipped does not pass.
    pub strict: bool,
    /// The seed of generated inputs. Without one, the checks use 0 and random cases take a fresh seed.
    pub seed: Option<u64>,
    /// Random cases for each scheme that ran.
    pub random: u64,
    /// The folder for random cases that fail. The default is the current one.
    pub failed_cases: PathBuf,
    /// A NIST request file is answered with hedged signatures.
    pub hedged: bool,
    /// Where the target's answers go: a file for one input, a folder for several, `-` for standard output.
    pub answers: Option<PathBuf>,
    /// Without `answers`, the response to a request that is the only input goes to standard output.
    pub respond_on_stdout: bool,
    /// Where a JUnit report goes.
    pub junit: Option<PathBuf>,
    /// The files that no output may replace, besides the vector files.
    pub protection: Protection,
    /// Ends the run early. Give it the executor's flag, so that both stop together.
    pub cancel: Cancel,
}

impl Plan {
    /// Makes the plan that runs the built-in vectors and the checks of `subject` alone.
    pub fn of_subject(subject: Subject) -> Self {
        match subject {
            Subject::Scheme(scheme) => Self { schemes: vec![scheme], ..Self::default() },
            Subject::Function(function) => {
                Self { functions: vec![function.name().into()], ..Self::default() }
            }
        }
    }

    /// Tells whether the plan could test any function of `pe`.
    pub fn can_test(&self, pe: &PeSpec) -> bool {
        let has_call = |(scheme, op): &(Scheme, Op)| {
            let mut functions = pe.functions.iter();
            functions.any(|function| function.scheme == Some(*scheme) && function.name == op.name())
        };
        let mut others =
            Subject::all_of(pe).into_iter().filter(|subject| subject.scheme().is_none());
        self.calls().iter().any(has_call) || others.any(|subject| self.has_subject(subject))
    }

    /// Tells whether no scheme, operation or function is asked for by name.
    pub(crate) fn names_nothing(&self) -> bool {
        self.functions.is_empty() && self.schemes.is_empty() && self.ops.is_empty()
    }

    pub(crate) fn has_subject(&self, subject: Subject) -> bool {
        match subject {
            Subject::Scheme(scheme) => {
                let names_no_subject = self.schemes.is_empty() && self.functions.is_empty();
                names_no_subject || self.schemes.contains(&scheme)
            }
            Subject::Function(function) => {
                self.names_nothing() || self.functions.iter().any(|name| name == function.name())
            }
        }
    }

    pub(crate) fn has_op(&self, op: Op) -> bool {
        self.ops.is_empty() || self.ops.contains(&op)
    }

    pub(crate) fn asks_for(&self, function: FunctionId) -> bool {
        let has_op = match function {
            FunctionId::Nist(_, op) => self.has_op(op),
            FunctionId::Standard(_) => true,
        };
        has_op && self.has_subject(function.subject())
    }

    pub(crate) fn has_kind(&self, kind: Kind) -> bool {
        self.record.is_none_or(|(wanted, _)| wanted == kind)
    }

    pub(crate) fn has_checks(&self) -> bool {
        !self.vectors_only && self.has_kind(Kind::Checks)
    }

    pub(crate) fn has_record(&self, kind: Kind, id: u64) -> bool {
        self.record.is_none_or(|wanted| wanted == (kind, id))
    }

    /// Says which checks to make for PEs that have no count.
    pub(crate) fn scope_of_checks(&self) -> Scope {
        Scope { seed: self.seed.unwrap_or(0), is_thorough: self.thorough, ..Scope::default() }
    }

    /// Lists the NIST calls that are asked for, in the order of [`Scheme::ALL`].
    pub(crate) fn calls(&self) -> Vec<(Scheme, Op)> {
        Scheme::calls()
            .filter(|&(scheme, op)| self.asks_for(FunctionId::Nist(scheme, op)))
            .collect()
    }
}

/// What the user has said about one file, where its content leaves a choice.
#[derive(Clone, Default)]
pub(crate) struct FileChoices {
    /// The schemes that are named.
    pub schemes: Vec<Scheme>,
    /// One of `schemes` wins over the revision that the content shows.
    pub overrides_revision: bool,
    /// A request file is answered with hedged signatures.
    pub is_hedged: bool,
}
