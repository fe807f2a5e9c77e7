//! The mistakes that implementations of ML-DSA and Dilithium are known to make.

use pqcha_runtime::{Bytes, Framing, Refusal, Reply, Request};

use super::params::Params;
use crate::algorithm::{Algorithm, Evidence, Mistake};

pub(super) fn mistaken_inputs(request: &Request) -> Vec<Mistake<Request>> {
    let Some(framing) = request.framing() else { return Vec::new() };
    let with_framing = |mistake: Mistake<Framing>| Mistake {
        description: mistake.description,
        input: request.clone().with_framing(mistake.input),
    };
    framings(framing).into_iter().map(with_framing).collect()
}

/// Lists what may have been hashed before the message in place of `framing`.
fn framings(framing: &Framing) -> Vec<Mistake<Framing>> {
    let mistake = |description, input| Mistake { description, input };
    let empty_context = Framing::Prefix(vec![0, 0]);
    match framing {
        Framing::Prefix(prefix) if prefix.is_empty() => {
            vec![mistake("the prefix 00 00 is added, though none is due", empty_context)]
        }
        Framing::Prefix(_) => vec![
            mistake("the context prefix is missing", Framing::raw()),
            mistake("the context is ignored: the prefix is 00 00", empty_context),
        ],
        _ => vec![mistake("mu is hashed again like a message", Framing::raw())],
    }
}

pub(super) fn symptom(
    model: &dyn Algorithm,
    params: &Params,
    evidence: &Evidence<'_>,
) -> Option<String> {
    match (evidence.request, evidence.expected) {
        (Request::Verify { sm, .. }, Reply::Refused(Refusal::Signature)) => {
            Some(format!("accepts a signature {}", flaw(model, evidence.request, sm)?))
        }
        (Request::Sign { sk, message, framing, .. }, _) => {
            let pk = params.public_key_of(sk)?.into();
            signature_symptom(model, &pk, &(evidence.actual_output)("sm")?, message, framing)
        }
        _ => None,
    }
}

/// Says why the model refuses `verify`, whose signed message is `sm`.
fn flaw(model: &dyn Algorithm, verify: &Request, sm: &[u8]) -> Option<&'static str> {
    let (_, trace) = model.trace(verify).ok()?;
    Some(match trace.byte_string("c_tilde_prime") {
        None if sm.len() < model.shape().output.bytes() => "that is too short",
        None => "with malformed hints (FIPS 204, Algorithm 21)",
        Some(recomputed) if sm.starts_with(recomputed) => {
            "whose z is out of range (FIPS 204, Algorithm 8, line 13)"
        }
        Some(_) => "whose challenge c_tilde does not match",
    })
}

/// Says in which way `sm`, which is not the expected signed message, is a signature of `message`.
fn signature_symptom(
    model: &dyn Algorithm,
    pk: &Bytes,
    sm: &Bytes,
    message: &Bytes,
    framing: &Framing,
) -> Option<String> {
    let verifies = |sm: &Bytes, framing: &Framing| {
        let verify = Request::Verify { pk: pk.clone(), sm: sm.clone(), framing: framing.clone() };
        model.output(&verify, "m").as_ref() == Ok(message)
    };
    if verifies(sm, framing) {
        let why = "it used other randomness, or passed over an attempt";
        return Some(format!("has a valid but randomised signature: {why}"));
    }
    if let Some(signature) = sm.strip_prefix(&message[..])
        && verifies(&Bytes::concat(&[signature, message]), framing)
    {
        return Some("puts the message before the signature".into());
    }
    let mistake = framings(framing).into_iter().find(|mistake| verifies(sm, &mistake.input))?;
    Some(format!("has a randomised signature in which {}", mistake.description))
}
