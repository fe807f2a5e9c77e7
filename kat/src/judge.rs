//! Holds what a target answered against what a step wants, and finds who is to blame.

use pqcha_runtime::{Backend, Error, Refusal, Reply, Scheme};
use pqcha_software::Model;

use crate::record::{Mismatch, Record, Step, refusal_of};
use crate::summary::{Blame, Failure};

/// What came of one call.
pub(crate) enum Outcome {
    Passed,
    Failed(Box<Failure>),
    Skipped(String),
    Fault(Error),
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
                Some(mismatch) => self.explain(reply, mismatch),
                None => Outcome::Passed,
            },
            Err(error @ Error::Misbehaved { argument, offset, .. }) => {
                self.failure(argument, *offset, error.to_string(), Blame::Pe)
            }
            Err(error @ (Error::Unsupported(_) | Error::SetAside { .. } | Error::Cancelled)) => {
                Outcome::Skipped(error.to_string())
            }
            Err(error) => Outcome::Fault(error.clone()),
        }
    }

    fn explain(&self, reply: &Reply, mismatch: Mismatch<'_>) -> Outcome {
        let blame = match Model::default().perform(self.scheme, &self.step.request) {
            Ok(right) if right == *reply => Blame::File,
            Ok(right) if self.step.mismatch(&right).is_none() => Blame::Pe,
            _ => Blame::Both,
        };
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

    fn failure(&self, field: &str, offset: i64, message: String, blame: Blame) -> Outcome {
        Outcome::Failed(Box::new(Failure {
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
        }))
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
fn byte_at(bytes: &[u8], offset: usize) -> String {
    bytes.get(offset).map_or_else(
        || format!("the end, after {} bytes", bytes.len()),
        |byte| format!("{byte:02X}"),
    )
}
