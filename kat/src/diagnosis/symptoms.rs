//! What a wrong answer shows by itself, when no known mistake reproduces it.

use pqcha_runtime::{Reply, Request};
use pqcha_software::algorithm::{Evidence, Symptom};
use pqcha_software::schemes::algorithm;

use super::inquiry::{Inquiry, Suspect};
use crate::record::{Answer, Question, Step};

/// `right` is the model's answer.
pub(super) fn find(inquiry: &Inquiry<'_>, right: &Reply) -> Option<String> {
    if let Some(key) = wrong_key(inquiry) {
        return Some(format!(
            "this may follow from the file's `{key}`, which is not that of its seed"
        ));
    }
    if !inquiry.has_accepted() {
        return None;
    }
    let secret_key = inquiry.record.steps.iter().find_map(|step| match step.question.request() {
        Some(Request::Decaps { sk, .. }) => Some(sk),
        _ => None,
    });
    let output = &|name: &str| inquiry.output(name);
    let evidence =
        Evidence { request: inquiry.request, expected: right, actual_output: output, secret_key };
    let symptom = inquiry.model().symptom(&evidence).or_else(|| other_key_pair(inquiry, right))?;
    let mut sentence = format!("{} {}", inquiry.suspect_name(), symptom.description);
    if symptom.has_other_randomness && matches!(inquiry.suspect, Suspect::File) {
        let others = inquiry.scheme.ops().into_iter().filter(|&op| op != inquiry.request.op());
        let names: Vec<_> = others.map(|op| op.name()).collect();
        sentence += &format!(
            "; if the file does not hold its randomness, `--op {}` tests the rest of it",
            names.join(",")
        );
    }
    Some(sentence)
}

/// Tells whether `answer` is what `step`, whose input is invalid, would get if that were valid.
pub(crate) fn takes_input_for_valid(step: &Step, answer: &Answer) -> bool {
    if step.refusal.is_some() {
        return answer.refusal.is_none();
    }
    let &Question::Nist(scheme, ref request) = &step.question else { return false };
    let model = algorithm(scheme);
    let Ok(expected) = &model.perform(request) else { return false };
    let actual_output = &|name: &str| answer.output(name).cloned();
    let evidence = Evidence { request, expected, actual_output, secret_key: None };
    model.symptom(&evidence).is_some_and(|symptom| symptom.takes_input_for_valid)
}

/// Recognises keys that belong together, and are not those of the seed.
fn other_key_pair(inquiry: &Inquiry<'_>, right: &Reply) -> Option<Symptom> {
    let Reply::Keys { pk: right_pk, .. } = right else { return None };
    let pk = inquiry.output("pk")?;
    let is_pair = pk != *right_pk && inquiry.model().is_key_pair(&pk, &inquiry.output("sk")?);
    is_pair.then(|| Symptom::of_randomness("has a valid key pair, but not that of its seed"))
}

/// Names the key that the call takes from the file, if key generation gives another.
fn wrong_key(inquiry: &Inquiry<'_>) -> Option<&'static str> {
    let name = match (inquiry.suspect, inquiry.request) {
        (Suspect::File, Request::Encaps { .. } | Request::Verify { .. }) => "pk",
        (Suspect::File, Request::Decaps { .. } | Request::Sign { .. }) => "sk",
        _ => return None,
    };
    let mut steps = inquiry.record.steps.iter();
    let keygen =
        steps.find(|step| matches!(step.question.request(), Some(Request::Keygen { .. })))?;
    let right = keygen.question.ask_model().ok()?;
    (*right.output(name)? != keygen.expects(name)).then_some(name)
}
