//! One call with its expected answer, and the comparison of an answer with it.

use pqcha_runtime::{Bytes, Error, Refusal, Request, Scheme};
use pqcha_software::blocks::BlockJob;
use pqcha_software::functions::Job;

use super::question::{Answer, Question};
use super::subject::FunctionId;

/// One call and its expected answer.
pub(crate) struct Step {
    pub question: Question,
    /// The call must be refused like this. With `None`, it must not be refused.
    pub refusal: Option<Refusal>,
    pub expected: Vec<Expected>,
    /// Why no PE can be asked this, if none can.
    pub inexpressible: Option<Inexpressible>,
    /// The message whose pre-hash the call is given, if the file holds it.
    pub unhashed: Option<Bytes>,
}

/// Why the arguments of no PE can hold a call.
#[derive(Clone)]
pub(crate) struct Inexpressible {
    /// The reason for skipping this call.
    pub reason: String,
    /// The name under which the summary lists all such calls as not checked.
    pub feature: &'static str,
}

impl Inexpressible {
    pub fn new(feature: &'static str, reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), feature }
    }
}

/// One expected value.
pub(crate) struct Expected {
    /// The file's name for it.
    pub label: &'static str,
    /// The output of the call that it stands for.
    pub output: &'static str,
    pub view: View,
    pub value: Bytes,
}

/// How an output becomes the value in the file.
pub(crate) enum View {
    /// The value is the whole output.
    Whole,
    /// The value is the whole output, and is from the model. The file has only a digest, which could
    /// not locate a difference.
    Modelled,
    /// The value is the start of the output, as a short GCM tag is.
    Start,
    /// The output is a signed message that ends in `ours`. The value ends in `theirs` instead, which
    /// may be the message before its pre-hash, or nothing.
    OtherMessage { ours: Bytes, theirs: Bytes },
    /// The value is a digest of the output's first `bytes`.
    Digest { bytes: usize, hash: fn(&[u8]) -> Vec<u8> },
    /// The value must be this one, which follows from the inputs alone. So it checks only the file.
    Given(Bytes),
    /// The output is the result of this call of a block, and the value is one of its right results.
    Coefficients(Box<BlockJob>),
}

/// The first way in which an answer is not the expected one.
#[derive(Clone, Copy)]
pub(crate) enum Mismatch<'a> {
    /// One of the two is a refusal, and the other is not the same refusal.
    Verdict,
    /// A value differs, from the byte `offset` on.
    Value { expected: &'a Expected, offset: usize },
}

impl Expected {
    pub fn new(label: &'static str, output: &'static str, view: View, value: Bytes) -> Self {
        Self { label, output, view, value }
    }

    /// Expects an output that the file holds whole, under the name that the runtime has for it.
    pub fn whole(name: &'static str, value: Bytes) -> Self {
        Self::new(name, name, View::Whole, value)
    }

    /// Returns the whole output that the value stands for, if the value tells all of it.
    pub fn as_output(&self) -> Option<Bytes> {
        match &self.view {
            View::Whole | View::Modelled => Some(self.value.clone()),
            View::OtherMessage { ours, theirs } => Some(replace_end(&self.value, theirs, ours)),
            View::Start | View::Digest { .. } | View::Given(_) | View::Coefficients(_) => None,
        }
    }

    /// Returns what the file would hold if `answer` were the expected one.
    pub fn found_in(&self, answer: &Answer) -> Option<Bytes> {
        let output = answer.output(self.output)?;
        let start = |bytes: usize| &output[..bytes.min(output.len())];
        Some(match &self.view {
            View::Whole | View::Modelled => output.clone(),
            View::Start => start(self.value.len()).into(),
            View::OtherMessage { ours, theirs } => replace_end(output, ours, theirs),
            View::Digest { bytes, hash } => hash(start(*bytes)).into(),
            View::Given(value) => value.clone(),
            View::Coefficients(job) => job.normalised(output).into(),
        })
    }
}

impl Step {
    /// Makes a step that must be answered with `expected`.
    pub fn new(question: Question, expected: impl IntoIterator<Item = Expected>) -> Self {
        let expected = expected.into_iter().collect();
        Self { question, refusal: None, expected, inexpressible: None, unhashed: None }
    }

    /// Makes a step that must be refused.
    pub fn refused(question: Question, refusal: Refusal) -> Self {
        Self { refusal: Some(refusal), ..Self::new(question, []) }
    }

    /// Makes a NIST call that must be answered with `expected`.
    pub fn nist(
        scheme: Scheme,
        request: Request,
        expected: impl IntoIterator<Item = Expected>,
    ) -> Self {
        Self::new(Question::Nist(scheme, request), expected)
    }

    /// Makes a step that expects whatever the model answers.
    pub fn modelled(question: Question) -> Result<Self, Error> {
        let Answer { refusal, outputs } = question.ask_model()?;
        let expected = outputs.into_iter().map(|(name, value)| Expected::whole(name, value));
        Ok(Self { refusal, ..Self::new(question, expected) })
    }

    /// Makes a step whose outputs do not matter. It must be refused only if it opens with a wrong tag.
    pub fn with_any_outputs(question: Question) -> Self {
        let refusal = match &question {
            Question::Job(_, job @ Job::Gcm(_)) => job.modelled().err(),
            _ => None,
        };
        Self { refusal, ..Self::new(question, []) }
    }

    /// Returns the function that it calls.
    pub fn function(&self) -> FunctionId {
        self.question.function()
    }

    /// Returns the expected value of the output `name`, or no bytes if there is none.
    pub fn expects(&self, name: &str) -> Bytes {
        let expected = self.expected.iter().find(|expected| expected.output == name);
        expected.map(|expected| expected.value.clone()).unwrap_or_default()
    }

    /// Finds the first way in which `answer` is not the expected one.
    pub fn mismatch(&self, answer: &Answer) -> Option<Mismatch<'_>> {
        if answer.refusal != self.refusal {
            return Some(Mismatch::Verdict);
        }
        self.expected.iter().find_map(|expected| {
            let offset = match expected.found_in(answer) {
                Some(found) => first_difference(&expected.value, &found)?,
                None => 0,
            };
            Some(Mismatch::Value { expected, offset })
        })
    }

    /// Tells whether `answer` is the expected one.
    pub fn accepts(&self, answer: &Answer) -> bool {
        self.mismatch(answer).is_none()
    }

    /// Tells whether the model gives the expected answer.
    pub fn is_confirmed(&self) -> bool {
        self.question.ask_model().is_ok_and(|answer| self.accepts(&answer))
    }
}

/// Returns `bytes` with `new` in place of `old` at its end. If it has another end, it gets one byte
/// more, so that it matches nothing.
fn replace_end(bytes: &[u8], old: &[u8], new: &[u8]) -> Bytes {
    match bytes.strip_suffix(old) {
        Some(start) => Bytes::concat(&[start, new]),
        None => Bytes::concat(&[bytes, &[0]]),
    }
}

/// Returns the first offset at which two strings differ. If one is the start of the other, that is
/// where it ends.
fn first_difference(a: &[u8], b: &[u8]) -> Option<usize> {
    (a != b).then(|| a.iter().zip(b).take_while(|(a, b)| a == b).count())
}
