//! A test case, whatever it came from: calls to make, and what each must give.
//!
//! A [`Record`] is a list of [`Step`]s. A step asks a [`Question`] of one function, and says what the
//! [`Answer`] must be. This folder uses only `problem`.

mod chain;
mod inputs;
mod question;
mod step;
mod subject;

use std::sync::Arc;

use pqcha_devices::Probe;
use pqcha_software::algorithm::Aim;
use pqcha_software::secrets::Varied;

pub(crate) use chain::{Chain, next_length};
pub(crate) use inputs::{inputs, inputs_mut, with_key};
pub(crate) use question::{Answer, Question};
pub(crate) use step::{Expected, Inexpressible, Mismatch, Step, View};
pub(crate) use subject::{FunctionId, Stated};
pub use subject::{Operation, Subject};

use crate::problem::Problem;

/// Where records come from. Each kind has its own count.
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

impl Kind {
    /// Returns its name in JSON and JUnit.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Vectors => "vectors",
            Self::Checks => "checks",
            Self::Random => "random",
        }
    }
}

/// One case of a vector file, or one check of our own.
#[derive(Default)]
pub(crate) struct Record {
    /// The file's own `count` or `tcId`. Where it has none, it is the record's position, from 0.
    pub id: u64,
    /// The line on which it starts, if it is from a file.
    pub line: Option<u64>,
    /// Its calls. Each takes its inputs from the file, never from another step's outputs.
    pub steps: Vec<Step>,
    pub form: Form,
    /// What it is about, where that is known.
    pub title: Option<String>,
    /// What NIST's generator started from, if the randomness comes from there.
    pub seed: Option<[u8; 48]>,
    /// The conditions under which a simulation runs it.
    pub probe: Probe,
    /// The secret in which its steps differ, and its value in each, if it is a check of timing.
    pub timing: Option<Varied>,
    pub manner: Manner,
    /// What a failure says about the PE, if it is a check.
    pub aim: Aim,
}

/// How the steps of one operation in a record have to run.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Manner {
    /// They may run in any order, and on any instances.
    #[default]
    Independent,
    /// They follow each other on one PE instance.
    Sequence,
    /// They are one start of a PE that has a count. On any other, they are a sequence.
    Batch,
}

/// What it takes to write a record again, with a PE's answers in it.
#[derive(Default)]
pub(crate) enum Form {
    /// It is never written.
    #[default]
    None,
    /// The record's lines, each with the lower-case key of its field.
    Text(Vec<(String, Option<&'static str>)>),
    /// A test in an ACVP response.
    Acvp {
        set: Arc<VectorSet>,
        group: u64,
        /// The answer is `testPassed`, and no output.
        is_verdict: bool,
    },
}

/// What an ACVP response repeats of its prompt.
pub(crate) struct VectorSet {
    /// `vsId`, `algorithm` and the like.
    pub header: serde_json::Map<String, serde_json::Value>,
    /// The `acvVersion` with which the file starts, if it is an array.
    pub protocol: Option<String>,
}

/// The `count` or `tcId` that a file states for a record, for the search for gaps and repeats.
#[derive(Clone, Copy)]
pub(crate) struct RecordNumber {
    pub value: u64,
    pub line: u64,
    /// A `[section]` line stands before the record.
    pub opens_section: bool,
    /// A hash of the record, if its number is one at which a series starts: 0 or 1.
    pub start_hash: Option<u64>,
}

/// A record that is not decoded yet. Decoding may need the model, so it is left to the workers.
pub(crate) struct Pending {
    pub subject: Subject,
    /// The kind of file, or the seed of a generated record, for the summary.
    pub format: String,
    /// Roughly the record's bytes in memory.
    pub weight: usize,
    /// The file asks for answers, and holds none.
    pub is_request: bool,
    pub number: Option<RecordNumber>,
    /// Neighbouring records of one call and of the same pack share one start, if the PE has a count.
    pub pack: Option<u64>,
    pub build: Box<dyn FnOnce() -> Result<Record, Problem> + Send>,
}

impl Pending {
    /// Roughly the bytes of a generated record: a key pair, and a few values of that size.
    const GENERATED_WEIGHT: usize = 1 << 15;

    /// Makes a record that comes from no file.
    pub fn generated(
        subject: Subject,
        format: &str,
        build: impl FnOnce() -> Result<Record, Problem> + Send + 'static,
    ) -> Self {
        Self {
            subject,
            format: format.to_owned(),
            weight: Self::GENERATED_WEIGHT,
            is_request: false,
            number: None,
            pack: None,
            build: Box::new(build),
        }
    }
}

/// The records of one source. They end at the first problem.
pub(crate) type Records = Box<dyn Iterator<Item = Result<Pending, Problem>>>;
