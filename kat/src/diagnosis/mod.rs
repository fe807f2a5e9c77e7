//! Says why an answer is wrong: which parts of it differ, and which known mistake
//! gives exactly it.
//!
//! It looks at whoever differs from the reference model, the file or the PE. The mistakes that are
//! particular to an algorithm stand in its folder of `pqcha-software`. This folder uses `record`,
//! `summary` and `checks`.
//!
//! | File | What it looks for |
//! |---|---|
//! | `parts` | The parts and coefficients that differ |
//! | `mistakes` | A known mistake, or another revision |
//! | `order`, `hash_order`, `disorder` | Words, bytes or bits in another order |
//! | `coefficients`, `convention` | The coefficients of a lone block that differ; the convention that it follows |
//! | `symptoms` | What an answer shows that no mistake reproduces |
//! | `batch` | Why a call is wrong only within a batch |
//! | `pattern` | What the failures of a series of checks have in common |

mod batch;
mod coefficients;
mod convention;
mod disorder;
mod hash_order;
mod inquiry;
mod mistakes;
mod order;
mod parts;
mod pattern;
mod symptoms;

use pqcha_runtime::{Error, Misconduct, Scheme};
use pqcha_software::functions::Job;
use pqcha_software::schemes::{algorithm, revisions};

use crate::record::{Answer, Mismatch, Question, Record, Step};
use crate::summary::{Blame, Failure};
pub(crate) use batch::{BatchCalls, PlaceInBatch};
pub(crate) use convention::ConventionSearch;
pub(crate) use hash_order::find as find_hash_order;
use inquiry::{Inquiry, Suspect};
pub(crate) use pattern::{Trial, describe as describe_pattern};
pub(crate) use symptoms::takes_input_for_valid;

/// Fills in the part and the diagnosis of `failure`, which came of `step` with `result`. A
/// diagnosis that `is_close` tries more mistakes.
pub(crate) fn diagnose(
    failure: &mut Failure,
    record: &Record,
    step: &Step,
    result: &Result<Answer, Error>,
    is_close: bool,
) {
    if let (Question::Job(_, Job::Block(job)), Ok(answer)) = (&step.question, result) {
        let output = answer.only_output();
        return failure
            .diagnosis
            .extend(output.and_then(|output| coefficients::describe(job, output)));
    }
    let &Question::Nist(scheme, ref request) = &step.question else { return };
    let answer = match result {
        Ok(answer) => answer,
        Err(error) => return failure.diagnosis.extend(shorter_revision(scheme, error)),
    };
    if let Some(Mismatch::Value { expected, .. }) = step.mismatch(answer)
        && let Some(whole) = expected.as_output()
        && let Some(got) = answer.output(expected.output)
        && let Some(difference) = parts::compare(scheme, expected.output, &whole, got)
    {
        failure.part = Some(difference.first_part);
        failure.diagnosis.extend(difference.sentences);
    }

    let Ok(right) = algorithm(scheme).perform(request) else { return };
    let suspects: &[Suspect<'_>] = match failure.blame {
        Blame::File => &[Suspect::File],
        Blame::Pe | Blame::Manifest => &[Suspect::Pe(answer)],
        Blame::Both => &[Suspect::File, Suspect::Pe(answer)],
    };
    for &suspect in suspects {
        let inquiry = &Inquiry { scheme, record, step, request, suspect, is_close };
        let mut cause = None;
        if !inquiry.gave_intermediate_value() {
            cause = mistakes::find(inquiry).or_else(|| order::find(inquiry, &right));
        }
        let cause = cause.or_else(|| symptoms::find(inquiry, &right));
        failure.diagnosis.extend(cause);
    }
}

/// Recognises the PE of another revision, which stops writing exactly where its shorter secret key ends.
fn shorter_revision(scheme: Scheme, error: &Error) -> Option<String> {
    let Error::Misbehaved { what: Misconduct::Unwritten, argument, offset, .. } = error else {
        return None;
    };
    if argument != "sk" {
        return None;
    }
    let theirs =
        revisions(scheme).find(|model| model.shape().secret_key.bytes() as i64 == *offset)?;
    let theirs = theirs.revision().name;
    let ours = algorithm(scheme).revision().name;
    Some(format!("it wrote a key of {offset} bytes: this PE is {theirs} and the file is {ours}"))
}
