//! Holds what a target answered against what a step wants, and finds who is to blame.

use pqcha_runtime::{Backend, Breach, Error, Op, Refusal, Reply, Scheme};
use pqcha_software::Model;

use crate::record::{Mismatch, Record, Step, refusal_of};
use crate::summary::{Blame, Failure};

/// What came of one call.
pub(crate) enum Outcome<O = Op> {
    Passed,
    Failed(Box<Failure<O>>),
    Skipped(String),
    Fault(Error),
}

impl<O> Outcome<O> {
    /// `failure` makes one from a field, an offset and a message.
    pub fn of_error(error: &Error, failure: impl FnOnce(&str, i64, String) -> Failure<O>) -> Self {
        match error {
            Error::Misbehaved { argument, offset, .. } => {
                Self::Failed(Box::new(failure(argument, *offset, error.to_string())))
            }
            Error::Unsupported(_) | Error::SetAside { .. } | Error::Cancelled => {
                Self::Skipped(error.to_string())
            }
            _ => Self::Fault(error.clone()),
        }
    }
}

/// The field of a failure that is about time.
pub(crate) const CYCLES: &str = "cycles";

/// Each further try would cost a whole deadline.
pub(crate) fn is_costly(error: &Error) -> bool {
    matches!(error, Error::Hung { .. })
        || matches!(error, Error::Hardware(fault) if fault.breach == Breach::Deadline)
}

/// One step, and where it stands.
pub(crate) struct Case<'a> {
    pub scheme: Scheme,
    pub record: &'a Record,
    pub step: &'a Step,
    pub pe: Option<&'a str>,
}

impl Case<'_> {
    pub fn judge(&self, result: &Result<Reply, Error>) -> Outcome {
        match result {
            Ok(reply) => match self.step.mismatch(reply) {
                Some(mismatch) => Outcome::Failed(Box::new(self.explain(reply, mismatch))),
                None => Outcome::Passed,
            },
            Err(error) => Outcome::of_error(error, |field, offset, message| {
                self.failure(field, offset, message, Blame::Pe)
            }),
        }
    }

    /// For a step that had to take `valid` cycles, and took `altered`.
    pub fn leak(&self, valid: u64, altered: u64) -> Outcome {
        let message = format!(
            "it takes {valid} cycles for a valid ciphertext and {altered} for an altered one, under one key"
        );
        let mut failure = self.failure(CYCLES, 0, message, Blame::Pe);
        failure.diagnosis.push("its time can show whether a ciphertext was rejected, which implicit rejection must hide".into());
        Outcome::Failed(Box::new(failure))
    }

    fn explain(&self, reply: &Reply, mismatch: Mismatch<'_>) -> Failure {
        let right = Model::default().perform(self.scheme, &self.step.request);
        let blame = right.map_or(Blame::Both, |right| {
            Blame::of(right == *reply, self.step.mismatch(&right).is_none())
        });
        match mismatch {
            Mismatch::Verdict => {
                let (expected, got) = (verdict(self.step.refusal), verdict(refusal_of(reply)));
                self.failure("return", 0, format!("expected {expected}, got {got}"), blame)
            }
            Mismatch::Value { wanted, offset } => {
                let found = wanted.found_in(reply).unwrap_or_default();
                let (label, expected, got) =
                    (wanted.label, byte_at(&wanted.value, offset), byte_at(&found, offset));
                let message =
                    format!("`{label}` differs at byte {offset}: expected {expected}, got {got}");
                self.failure(label, offset as i64, message, blame)
            }
        }
    }

    fn failure(&self, field: &str, offset: i64, message: String, blame: Blame) -> Failure {
        Failure {
            record: self.record.id,
            line: self.record.line,
            op: self.step.request.op(),
            pe: self.pe.map(str::to_owned),
            field: field.to_owned(),
            offset,
            message,
            blame,
            title: self.record.title.clone(),
            part: None,
            diagnosis: Vec::new(),
        }
    }
}

fn verdict(refusal: Option<Refusal>) -> &'static str {
    match refusal {
        None => "success",
        Some(Refusal::Key) => "a refused key",
        Some(_) => "a refused signature",
    }
}

/// The byte at `offset`. More of a secret key or shared secret has no place in a log.
pub(crate) fn byte_at(bytes: &[u8], offset: usize) -> String {
    bytes.get(offset).map_or_else(
        || format!("the end, after {} bytes", bytes.len()),
        |byte| format!("{byte:02X}"),
    )
}
