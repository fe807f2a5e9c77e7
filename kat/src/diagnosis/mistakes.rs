//! Known mistakes. The model makes each in turn, until its answer is the suspect's.

use pqcha_runtime::{Bytes, Framing, Op, Request};
use pqcha_software::Algorithm;
use pqcha_software::algorithm::{Mistake, Randomness};
use pqcha_software::schemes::revisions;
use rayon::prelude::*;

use super::inquiry::{Inquiry, Suspect};
use crate::record::Step;

pub(super) fn find(inquiry: &Inquiry<'_>) -> Option<String> {
    let describe = |description| format!("in {}, {description}", inquiry.suspect_name());
    if let Some(description) = mistaken_input(inquiry) {
        return Some(describe(description));
    }
    // A whole record can show that a file is of another revision. One call of a PE cannot tell a
    // revision from the one slip in which it differs there, so the slip is the safer thing to name.
    let in_model = || mistaken_model(inquiry).map(describe);
    match inquiry.suspect {
        Suspect::File if inquiry.record.steps.len() > 1 => {
            other_revision(inquiry).or_else(in_model)
        }
        _ => in_model().or_else(|| other_revision(inquiry)),
    }
}

/// Looks for an input that may have gone into the right algorithm in place of the request.
fn mistaken_input(inquiry: &Inquiry<'_>) -> Option<String> {
    let model = inquiry.model();
    // A PE is given the digest of a pre-hashed message, and never the message.
    let unhashed = match inquiry.suspect {
        Suspect::File => inquiry.step.unhashed.as_deref(),
        Suspect::Pe(_) => None,
    };
    let mut mistakes = Vec::from_iter(ignored_randomness(inquiry.request));
    mistakes.extend(model.mistaken_inputs(inquiry.request, unhashed));
    if let Some(seed) = generator_seed(inquiry) {
        for Mistake { description, result } in model.mistaken_draws(seed) {
            mistakes.push(Mistake::new(description, with_randomness(inquiry.request, result)));
        }
    }
    let explains = |mistake: &Mistake<Request>| inquiry.is_explained_by(model, &mistake.result);
    Some(mistakes.into_par_iter().find_first(explains)?.description)
}

/// Looks for a slip inside the algorithm that gives the suspect's answer.
fn mistaken_model(inquiry: &Inquiry<'_>) -> Option<String> {
    let mut mistakes = inquiry.model().mistaken_models().into_iter();
    let made =
        mistakes.find(|mistake| inquiry.is_explained_by(&*mistake.result, inquiry.request))?;
    Some(made.description)
}

/// Returns `request` as a PE sees it that never reads its random buffer.
fn ignored_randomness(request: &Request) -> Option<Mistake<Request>> {
    let mut input = request.clone();
    let description = match &mut input {
        Request::Keygen { seed: random } | Request::Encaps { coins: random, .. } => {
            *random = Bytes::zeroed(random.len());
            "the random buffer is ignored: the result is that of zeros"
        }
        Request::Sign { rnd, .. } => {
            *rnd = None;
            "the random buffer is ignored: the signature is the deterministic one"
        }
        _ => return None,
    };
    Some(Mistake::new(description, input))
}

/// Looks for another revision of the algorithm that gives the suspect's answer.
fn other_revision(inquiry: &Inquiry<'_>) -> Option<String> {
    let explains = |model: &&dyn Algorithm| {
        model.revision().scheme != Some(inquiry.scheme)
            && inquiry.is_explained_by(*model, &request_as_in(*model, inquiry, inquiry.request))
            && explains_the_record(*model, inquiry)
    };
    let mut names = revisions(inquiry.scheme).filter(explains).map(|model| model.revision().name);
    let theirs = names.next()?;
    // Some calls are the same in two revisions.
    let others: String =
        names.map(|name| format!(" (or {name}, which gives the same here)")).collect();
    let ours = inquiry.model().revision().name;
    Some(match inquiry.suspect {
        Suspect::File => format!("this file is {theirs}{others}, and was run as {ours}"),
        Suspect::Pe(_) => format!("this PE is {theirs} and the file is {ours}{others}"),
    })
}

/// Tells whether `model` also gives the other answers that a file has in the record. A signature may
/// have been made with randomness that the file does not hold, so it does not count.
fn explains_the_record(model: &dyn Algorithm, inquiry: &Inquiry<'_>) -> bool {
    let is_explained = |step: &Step| match step.question.request() {
        Some(request) if request.op() != Op::Sign => {
            let reply = model.perform(&request_as_in(model, inquiry, request));
            reply.is_ok_and(|reply| step.accepts(&reply.into()))
        }
        _ => true,
    };
    match inquiry.suspect {
        Suspect::File => inquiry.record.steps.iter().all(is_explained),
        Suspect::Pe(_) => true,
    }
}

/// Returns `request` as code of `model`'s revision would have made it.
fn request_as_in(model: &dyn Algorithm, inquiry: &Inquiry<'_>, request: &Request) -> Request {
    let request = request.clone().with_framing(Framing::standard_for(model.shape()));
    match generator_seed(inquiry) {
        Some(seed) => with_randomness(&request, model.draw(seed)),
        None => request,
    }
}

/// Returns the seed of NIST's generator, if the suspect may have drawn from it in another way. Only
/// a file can have.
fn generator_seed<'a>(inquiry: &Inquiry<'a>) -> Option<&'a [u8; 48]> {
    match inquiry.suspect {
        Suspect::File => inquiry.record.seed.as_ref(),
        Suspect::Pe(_) => None,
    }
}

fn with_randomness(request: &Request, randomness: Randomness) -> Request {
    match request {
        Request::Keygen { .. } => Request::Keygen { seed: randomness.seed },
        Request::Encaps { pk, .. } => Request::Encaps { pk: pk.clone(), coins: randomness.coins },
        other => other.clone(),
    }
}
