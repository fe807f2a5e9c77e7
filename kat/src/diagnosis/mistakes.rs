//! Known mistakes. The model makes each in turn, until its answer is the suspect's.

use pqcha_runtime::{Backend, Bytes, Family, Framing, Request};
use pqcha_software::{Model, Revision};

use super::inquiry::{Inquiry, Suspect};
use crate::harness::{Draws, KemCoins};

pub(super) fn find(inquiry: &Inquiry<'_>) -> Option<String> {
    let explains = |revision, request: &Request| {
        Model::of(revision).perform(inquiry.scheme, request).is_ok_and(|reply| inquiry.gave(&reply))
    };
    let own = Revision::of(inquiry.scheme);
    if let Some((mistake, _)) =
        wrong_inputs(inquiry).into_iter().find(|(_, request)| explains(own, request))
    {
        return Some(format!("in {}, {mistake}", inquiry.subject()));
    }

    let family = inquiry.scheme.family();
    let others = Revision::all(family).into_iter().filter(|&revision| revision != own);
    // Some calls are the same in two revisions.
    let names: Vec<_> =
        others.filter(|&r| explains(r, &as_in(inquiry, r))).map(|r| r.name(family)).collect();
    let (first, rest) = names.split_first()?;
    let or: String =
        rest.iter().map(|name| format!(" (or {name}, which gives the same here)")).collect();
    Some(match inquiry.suspect {
        Suspect::File => format!("this file is {first}{or}, and was run as {}", own.name(family)),
        Suspect::Pe(_) => format!("this PE is {first} and the file is {}{or}", own.name(family)),
    })
}

/// The call as code of `revision` would have made it.
fn as_in(inquiry: &Inquiry<'_>, revision: Revision) -> Request {
    let mut request = inquiry.step.request.clone();
    if let Request::Sign { framing, .. } | Request::Verify { framing, .. } = &mut request {
        *framing = if revision == Revision::Final {
            Framing::pure(&[]).unwrap_or(Framing::raw())
        } else {
            Framing::raw()
        };
    }
    match generator_seed(inquiry) {
        Some(seed) => with_coins(&request, KemCoins::draw(seed, revision)),
        None => request,
    }
}

/// Only a file can have drawn its randomness in another way.
fn generator_seed<'a>(inquiry: &Inquiry<'a>) -> Option<&'a [u8; 48]> {
    let applies =
        matches!(inquiry.suspect, Suspect::File) && inquiry.scheme.family() == Family::Kem;
    inquiry.record.seed.as_ref().filter(|_| applies)
}

fn with_coins(request: &Request, KemCoins { seed, coins }: KemCoins) -> Request {
    match request {
        Request::Keygen { .. } => Request::Keygen { seed },
        Request::Encaps { pk, .. } => Request::Encaps { pk: pk.clone(), coins },
        other => other.clone(),
    }
}

/// What may have gone into the right algorithm in place of the request.
fn wrong_inputs(inquiry: &Inquiry<'_>) -> Vec<(&'static str, Request)> {
    const IGNORED: &str = "the random buffer is ignored: the result is that of zeros";
    let (request, mut wrong) = (&inquiry.step.request, Vec::new());
    match request {
        Request::Keygen { seed } => {
            wrong.push((IGNORED, Request::Keygen { seed: Bytes::zeroed(seed.len()) }));
            if let Some((d, z)) = seed.split_at_checked(32).filter(|(_, z)| !z.is_empty()) {
                wrong.push((
                    "d and z are swapped",
                    Request::Keygen { seed: Bytes::concat(&[z, d]) },
                ));
                wrong.push((
                    "d is used for z as well",
                    Request::Keygen { seed: Bytes::concat(&[d, d]) },
                ));
            }
        }
        Request::Encaps { pk, .. } => {
            wrong.push((IGNORED, Request::Encaps { pk: pk.clone(), coins: Bytes::zeroed(32) }))
        }
        Request::Sign { sk, message, framing, rnd } => {
            let sign = |framing, rnd| Request::Sign {
                sk: sk.clone(),
                message: message.clone(),
                framing,
                rnd,
            };
            wrong.extend(
                wrong_framings(framing)
                    .into_iter()
                    .map(|(mistake, framing)| (mistake, sign(framing, rnd.clone()))),
            );
            wrong.push((
                "the random buffer is ignored: the signature is the deterministic one",
                sign(framing.clone(), None),
            ));
        }
        Request::Verify { pk, sm, framing } => {
            let verify = |framing| Request::Verify { pk: pk.clone(), sm: sm.clone(), framing };
            wrong.extend(
                wrong_framings(framing)
                    .into_iter()
                    .map(|(mistake, framing)| (mistake, verify(framing))),
            );
        }
        _ => {}
    }
    if let Some(seed) = generator_seed(inquiry) {
        let draws = [
            ("d and z come from one draw of 64 bytes, not from two of 32", Draws::Together),
            ("d and z come from two draws of 32 bytes, not from one of 64", Draws::DThenZ),
            ("d and z are swapped: z is drawn first, in a draw of its own", Draws::ZThenD),
        ];
        wrong.extend(draws.map(|(mistake, draws)| {
            (mistake, with_coins(request, KemCoins::draw_in(seed, draws)))
        }));
    }
    wrong
}

/// What may have been hashed before the message in place of `framing`.
pub(super) fn wrong_framings(framing: &Framing) -> Vec<(&'static str, Framing)> {
    let with_empty_context = Framing::Prefix(vec![0, 0]);
    match framing {
        Framing::Prefix(prefix) if prefix.is_empty() => {
            vec![("the prefix 00 00 is added, though none is due", with_empty_context)]
        }
        Framing::Prefix(_) => {
            vec![
                ("the context prefix is missing", Framing::raw()),
                ("the context is ignored: the prefix is 00 00", with_empty_context),
            ]
        }
        _ => vec![("mu is hashed again like a message", Framing::raw())],
    }
}
