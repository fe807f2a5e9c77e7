//! What a run is asked to do.

use std::path::PathBuf;

use pqcha_runtime::{Cancel, Op, Scheme};
use pqcha_system::Protection;

use crate::summary::Kind;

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
    /// A run in which anything is skipped does not pass.
    pub strict: bool,
    /// What generated inputs are made from. Without it the checks use 0, and random cases a fresh one.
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
    /// What no output may replace, besides the vector files.
    pub protection: Protection,
    /// Ends the run early. Give it the executor's flag, so that both stop together.
    pub cancel: Cancel,
}

impl Plan {
    pub(crate) fn has_scheme(&self, scheme: Scheme) -> bool {
        (self.schemes.is_empty() && self.functions.is_empty()) || self.schemes.contains(&scheme)
    }

    /// Nothing is asked for by name.
    pub(crate) fn is_open(&self) -> bool {
        self.functions.is_empty() && self.schemes.is_empty() && self.ops.is_empty()
    }

    pub(crate) fn has_function(&self, function: &str) -> bool {
        self.is_open() || self.functions.iter().any(|it| it == function)
    }

    pub(crate) fn has_kind(&self, kind: Kind) -> bool {
        self.record.is_none_or(|(wanted, _)| wanted == kind)
    }

    pub(crate) fn has_record(&self, kind: Kind, id: u64) -> bool {
        self.record.is_none_or(|wanted| wanted == (kind, id))
    }

    pub(crate) fn has_op(&self, op: Op) -> bool {
        self.ops.is_empty() || self.ops.contains(&op)
    }

    /// Every operation of every scheme that is asked for, in the order of [`Scheme::ALL`].
    pub(crate) fn calls(&self) -> Vec<(Scheme, Op)> {
        Scheme::calls().filter(|&(scheme, op)| self.has_scheme(scheme) && self.has_op(op)).collect()
    }

    /// The calls that are asked for and not among `calls`, of the schemes that are among them.
    pub(crate) fn calls_beside(&self, calls: &[(Scheme, Op)]) -> Vec<(Scheme, Op)> {
        let has_scheme = |scheme: Scheme| calls.iter().any(|call| call.0 == scheme);
        self.calls()
            .into_iter()
            .filter(|call| has_scheme(call.0) && !calls.contains(call))
            .collect()
    }
}

/// What the user has said about one file, where its content leaves a choice.
#[derive(Clone, Default)]
pub(crate) struct Wishes {
    pub schemes: Vec<Scheme>,
    /// `schemes` wins over the revision that the content shows.
    pub overrides: bool,
    /// A request file is answered with hedged signatures.
    pub hedged: bool,
}
