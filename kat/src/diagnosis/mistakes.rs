//! Known mistakes. The model makes each in turn, until its answer is the suspect's.

use pqcha_runtime::{Bytes, Framing, Request};
use pqcha_software::Algorithm;
use pqcha_software::algorithm::{Mistake, Randomness};
use pqcha_software::schemes::revisions;

use super::inquiry::{Inquiry, Suspect};

pub(super) fn find(inquiry: &Inquiry<'_>) -> Option<String> {
    mistaken_input(inquiry).or_else(|| other_revision(inquiry))
}

/// Looks for an input that may have gone into the right algorithm in place of the request.
fn mistaken_input(inquiry: &Inquiry<'_>) -> Option<String> {
    let model = inquiry.model();
    let mut mistakes = Vec::from_iter(ignored_randomness(inquiry.request));
    mistakes.extend(model.mistaken_inputs(inquiry.request));
    if let Some(seed) = generator_seed(inquiry) {
        for Mistake { description, input } in model.mistaken_draws(seed) {
            mistakes.push(Mistake { description, input: with_randomness(inquiry.request, input) });
        }
    }
    let made =
        mistakes.into_iter().find(|mistake| inquiry.is_explained_by(model, &mistake.input))?;
    Some(format!("in {}, {}", inquiry.suspect_name(), made.description))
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
    Some(Mistake { description, input })
}

/// Looks for another revision of the algorithm that gives the suspect's answer.
fn other_revision(inquiry: &Inquiry<'_>) -> Option<String> {
    let explains = |model: &&dyn Algorithm| {
        model.revision().scheme != Some(inquiry.scheme)
            && inquiry.is_explained_by(*model, &request_as_in(*model, inquiry))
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

/// Returns the call as code of `model`'s revision would have made it.
fn request_as_in(model: &dyn Algorithm, inquiry: &Inquiry<'_>) -> Request {
    let request = inquiry.request.clone().with_framing(Framing::standard_for(model.shape()));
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
