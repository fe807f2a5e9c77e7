//! Holds what a target answered against what a step expects, and finds who is to blame.

use pqcha_results::leak::TimingDependence;
use pqcha_runtime::{Error, Refusal};

use crate::record::{Answer, Mismatch, Record, Step, View};
use crate::summary::{Blame, Failure, Outcome};

/// One step, with what a failure of it has to name.
pub(super) struct Judge<'a> {
    pub record: &'a Record,
    pub step: &'a Step,
    /// The PE that ran it.
    pub pe: Option<&'a str>,
}

impl Judge<'_> {
    pub fn judge(&self, result: &Result<Answer, Error>) -> Outcome {
        let failure = match result {
            Ok(answer) => match self.step.mismatch(answer) {
                Some(mismatch) => self.explain(answer, mismatch),
                None => return Outcome::Passed,
            },
            Err(error @ Error::Misbehaved { argument, offset, .. }) => {
                self.failure(argument, *offset, error.to_string(), Blame::Pe)
            }
            Err(error @ (Error::Unsupported(_) | Error::SetAside { .. } | Error::Cancelled)) => {
                return Outcome::Skipped(error.to_string());
            }
            Err(error) => return Outcome::Fault(error.clone()),
        };
        Outcome::Failed(Box::new(failure))
    }

    /// Fails a call whose timing shows `dependence`, although only `may_show` may decide it.
    pub fn timing_leak(&self, dependence: TimingDependence, may_show: &str) -> Outcome {
        let mut failure = self.failure(Failure::CYCLES, 0, dependence.message.clone(), Blame::Pe);
        failure.diagnosis.push(format!("what may show in its time: {may_show}"));
        failure.timing = Some(dependence);
        Outcome::Failed(Box::new(failure))
    }

    fn explain(&self, answer: &Answer, mismatch: Mismatch<'_>) -> Failure {
        let blame = match self.step.question.ask_model() {
            Ok(right) if right == *answer => Blame::File,
            Ok(right) if self.step.accepts(&right) => Blame::Pe,
            _ => Blame::Both,
        };
        match mismatch {
            Mismatch::Verdict => {
                let expected = verdict(self.step.refusal);
                let got = verdict(answer.refusal);
                self.failure("return", 0, format!("expected {expected}, got {got}"), blame)
            }
            Mismatch::Value { expected, offset } => {
                let label = expected.label;
                if let View::Coefficients(job) = &expected.view
                    && let Some(output) = answer.output(expected.output)
                    && let Some(wrong) = job.wrong_coefficients(output).first()
                {
                    let message = format!(
                        "`{label}` differs at coefficient {}: expected {}, got {}",
                        wrong.position, wrong.expected, wrong.got
                    );
                    return self.failure(label, offset as i64, message, blame);
                }
                let got = byte_at(&expected.found_in(answer).unwrap_or_default(), offset);
                let expected = byte_at(&expected.value, offset);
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
            op: self.step.function().operation(),
            pe: self.pe.map(str::to_owned),
            field: field.to_owned(),
            offset,
            message,
            blame,
            title: self.record.title.clone(),
            part: None,
            timing: None,
            diagnosis: Vec::new(),
        }
    }
}

fn verdict(refusal: Option<Refusal>) -> &'static str {
    match refusal {
        None => "success",
        Some(Refusal::Key) => "a refused key",
        Some(Refusal::Tag) => "a refused tag",
        Some(_) => "a refused signature",
    }
}

/// Prints the one byte at `offset`. More of a secret key or a shared secret has no place in a log.
fn byte_at(bytes: &[u8], offset: usize) -> String {
    match bytes.get(offset) {
        Some(byte) => format!("{byte:02X}"),
        None => format!("the end, after {} bytes", bytes.len()),
    }
}
