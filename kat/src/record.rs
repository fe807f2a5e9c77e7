//! A test case, whatever file it came from: calls to make, and what each must give.

use std::sync::Arc;

use pqcha_devices::Probe;
use pqcha_runtime::{Backend, Bytes, Refusal, Reply, Request, Scheme};

use crate::error::Problem;
use crate::numbering::RecordNumber;

/// One case of a vector file, or one check of our own.
#[derive(Default)]
pub(crate) struct Record {
    /// The file's own `count` or `tcId`; where it has none, the position, from 0.
    pub id: u64,
    pub line: Option<u64>,
    /// Each takes its inputs from the file, never from another step's outputs.
    pub steps: Vec<Step>,
    pub form: Form,
    /// What it is about, where that is known.
    pub title: Option<String>,
    /// What NIST's generator started from, if the randomness comes from there.
    pub seed: Option<[u8; 48]>,
    /// With `Calm`, every step from the second on must take the same cycles.
    pub probe: Probe,
    /// Its steps of one operation must follow each other on one PE instance.
    pub is_sequence: bool,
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
    /// The file is an array that starts with this `acvVersion`.
    pub protocol: Option<String>,
}

/// A record that is not decoded yet. Decoding may need the model, so it is left to the workers.
pub(crate) struct Pending {
    pub scheme: Scheme,
    /// The kind of file, for the summary.
    pub format: String,
    /// Roughly its bytes in memory.
    pub weight: usize,
    /// The file asks for answers, and holds none.
    pub is_request: bool,
    /// The number that its file states for it.
    pub number: Option<RecordNumber>,
    pub build: Box<dyn FnOnce() -> Result<Record, Problem> + Send>,
}

/// The records of one file. It ends at the first problem.
pub(crate) type Records = Box<dyn Iterator<Item = Result<Pending, Problem>>>;

/// One call and its expected answer.
pub(crate) struct Step {
    pub request: Request,
    /// The call must be refused like this; or, with `None`, must not be.
    pub refusal: Option<Refusal>,
    pub wanted: Vec<Wanted>,
    /// Why no PE can be asked this, if none can.
    pub inexpressible: Option<String>,
}

/// One expected value.
pub(crate) struct Wanted {
    /// The file's name for it.
    pub label: &'static str,
    /// The output of the call that it stands for.
    pub output: &'static str,
    pub view: View,
    pub value: Bytes,
}

/// How an output becomes the value in the file.
pub(crate) enum View {
    Whole,
    /// Whole, and from the model: the file has only a digest, which could not locate a difference.
    Modelled,
    /// A signed message that ends in `ours` for the PE and in `theirs` in the file, which may have
    /// the message before its pre-hash, or none.
    OtherMessage {
        ours: Bytes,
        theirs: Bytes,
    },
    /// A digest of the first `bytes`.
    Digest {
        bytes: usize,
        hash: fn(&[u8]) -> Vec<u8>,
    },
    /// It follows from the inputs alone, so it checks only the file.
    Given(Bytes),
}

/// The first way in which a reply is not what a step wants.
#[derive(Clone, Copy)]
pub(crate) enum Mismatch<'a> {
    /// One of them is a refusal, and the other is not the same.
    Verdict,
    Value {
        wanted: &'a Wanted,
        offset: usize,
    },
}

impl Wanted {
    /// An output that the file holds whole, under the name that the runtime has for it.
    pub fn output(name: &'static str, value: impl Into<Bytes>) -> Self {
        Self::new(name, name, View::Whole, value.into())
    }

    pub fn new(label: &'static str, output: &'static str, view: View, value: Bytes) -> Self {
        Self { label, output, view, value }
    }

    /// The whole output that the value stands for, unless it is a digest.
    pub fn as_output(&self) -> Option<Bytes> {
        match &self.view {
            View::Whole | View::Modelled => Some(self.value.clone()),
            View::OtherMessage { ours, theirs } => Some(replace_end(&self.value, theirs, ours)),
            View::Digest { .. } | View::Given(_) => None,
        }
    }

    /// What the file would hold if `reply` were the expected answer.
    pub fn found_in(&self, reply: &Reply) -> Option<Bytes> {
        let output = reply.field(self.output)?;
        Some(match &self.view {
            View::Whole | View::Modelled => output.into(),
            View::OtherMessage { ours, theirs } => replace_end(output, ours, theirs),
            View::Digest { bytes, hash } => hash(output.get(..*bytes).unwrap_or(output)).into(),
            View::Given(value) => value.clone(),
        })
    }
}

impl Step {
    pub fn new(request: Request, wanted: impl IntoIterator<Item = Wanted>) -> Self {
        Self { request, refusal: None, wanted: wanted.into_iter().collect(), inexpressible: None }
    }

    /// A step that wants whatever `model` answers.
    pub fn answered_by(
        model: &dyn Backend,
        scheme: Scheme,
        request: Request,
    ) -> Result<Self, Problem> {
        let reply =
            model.perform(scheme, &request).map_err(|error| Problem::new(error.to_string()))?;
        let wanted = reply.fields().into_iter().map(|(name, value)| Wanted::output(name, value));
        Ok(Self { refusal: refusal_of(&reply), ..Self::new(request, wanted) })
    }

    /// The expected value of the output `name`, or nothing.
    pub fn expects(&self, name: &str) -> Bytes {
        let wanted = self.wanted.iter().find(|wanted| wanted.output == name);
        wanted.map(|wanted| wanted.value.clone()).unwrap_or_default()
    }

    pub fn mismatch(&self, reply: &Reply) -> Option<Mismatch<'_>> {
        if refusal_of(reply) != self.refusal {
            return Some(Mismatch::Verdict);
        }
        self.wanted.iter().find_map(|wanted| {
            let offset = wanted
                .found_in(reply)
                .map_or(Some(0), |found| first_difference(&wanted.value, &found))?;
            Some(Mismatch::Value { wanted, offset })
        })
    }
}

/// `bytes` with `new` in place of `old` at its end. With another end it gets one byte more,
/// so that it matches nothing.
fn replace_end(bytes: &[u8], old: &[u8], new: &[u8]) -> Bytes {
    match bytes.strip_suffix(old) {
        Some(start) => Bytes::concat(&[start, new]),
        None => Bytes::concat(&[bytes, &[0]]),
    }
}

pub(crate) fn refusal_of(reply: &Reply) -> Option<Refusal> {
    if let Reply::Refused(refusal) = reply { Some(*refusal) } else { None }
}

/// Where one ends, if it is the start of the other.
pub(crate) fn first_difference(a: &[u8], b: &[u8]) -> Option<usize> {
    (a != b).then(|| a.iter().zip(b).take_while(|(a, b)| a == b).count())
}
