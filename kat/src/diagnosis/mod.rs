//! Says why an answer is wrong: which parts of it differ, and which known mistake gives exactly it.
//!
//! It looks at whoever differs from the reference model, the file or the PE.

mod inquiry;
mod mistakes;
mod order;
mod parts;
mod symptoms;

use pqcha_runtime::{Backend, Error, Misconduct, Reply, Scheme};
use pqcha_software::{Model, Revision};

use crate::record::{Mismatch, Record, Step};
use crate::summary::{Blame, Failure};
use inquiry::{Inquiry, Suspect};

/// Fills in the part and the diagnosis of `failure`, which came of `step`.
pub(crate) fn diagnose(
    failure: &mut Failure,
    scheme: Scheme,
    (record, step): (&Record, &Step),
    result: &Result<Reply, Error>,
) {
    let reply = match result {
        Ok(reply) => reply,
        Err(error) => return failure.diagnosis.extend(shorter_revision(scheme, error)),
    };
    if let Some(Mismatch::Value { wanted, .. }) = step.mismatch(reply)
        && let Some((expected, got)) = wanted.as_output().zip(reply.field(wanted.output))
        && let Some((first, all)) = parts::compare(scheme, wanted.output, &expected, got)
    {
        failure.part = Some(first);
        failure.diagnosis.push(all);
    }
    let Ok(right) = Model::default().perform(scheme, &step.request) else { return };
    let suspects = [(Suspect::File, Blame::Pe), (Suspect::Pe(reply), Blame::File)];
    for (suspect, _) in suspects.into_iter().filter(|(_, other)| failure.blame != *other) {
        let inquiry = &Inquiry { scheme, record, step, suspect };
        let cause = mistakes::find(inquiry).or_else(|| order::find(inquiry, &right));
        failure.diagnosis.extend(cause.or_else(|| symptoms::find(inquiry, &right)));
    }
}

/// Round 3 has shorter secret keys, so its PE stops exactly where they end.
fn shorter_revision(scheme: Scheme, error: &Error) -> Option<String> {
    let Error::Misbehaved { what: Misconduct::Unwritten, argument, offset, .. } = error else {
        return None;
    };
    let (family, shorter) = (scheme.family(), Revision::Round3.sizes(scheme).0);
    (argument == "sk" && *offset == shorter as i64).then(|| {
        let (theirs, ours) = (Revision::Round3.name(family), Revision::of(scheme).name(family));
        format!("it wrote a key of {shorter} bytes: this PE is {theirs} and the file is {ours}")
    })
}
