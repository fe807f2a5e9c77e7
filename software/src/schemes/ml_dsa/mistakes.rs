//! The mistakes that implementations of ML-DSA and Dilithium are known to make.

use pqcha_runtime::{Bytes, Framing, Refusal, Reply, Request};

use super::framings;
use super::params::{Params, Slip};
use crate::algorithm::{Algorithm, Evidence, Symptom};

/// The mistakes inside the algorithm, each in words that fit after "in this PE,".
pub(super) const SLIPS: [(Slip, &str); 3] = [
    (
        Slip::DimensionsBeforeSeed,
        "key generation hashes k and l before xi, where FIPS 204 has xi, k and l in that order",
    ),
    (
        Slip::SwappedDimensions,
        "key generation hashes l before k, where FIPS 204 has xi, k and l in that order",
    ),
    (
        Slip::SwappedIndices,
        "the matrix is transposed: entry (r, s) must be sampled from rho, s and r in that order",
    ),
];

pub(super) fn symptom(
    model: &dyn Algorithm,
    params: &Params,
    evidence: &Evidence<'_>,
) -> Option<Symptom> {
    match (evidence.request, evidence.expected) {
        (Request::Verify { sm, .. }, Reply::Refused(Refusal::Signature)) => {
            let flaw = flaw(model, evidence.request, sm)?;
            Some(Symptom::of_fault(format!("accepts a signature {flaw}")))
        }
        (Request::Sign { sk, message, framing, .. }, _) => {
            let pk = params.public_key_of(sk)?.into();
            signature_symptom(
                model,
                params,
                &pk,
                &(evidence.actual_output)("sm")?,
                message,
                framing,
            )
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
    params: &Params,
    pk: &Bytes,
    sm: &Bytes,
    message: &Bytes,
    framing: &Framing,
) -> Option<Symptom> {
    let verify = |sm: Bytes| Request::Verify { pk: pk.clone(), sm, framing: framing.clone() };
    let opens = |sm: Bytes| model.output(&verify(sm), "m").as_ref() == Ok(message);
    if opens(sm.clone()) {
        let why = "it used other randomness, or passed over an attempt";
        return Some(Symptom::of_randomness(format!(
            "has a valid but randomised signature: {why}"
        )));
    }
    if let Some(signature) = sm.strip_prefix(&message[..])
        && opens(Bytes::concat(&[signature, message]))
    {
        return Some(Symptom::of_fault("puts the message before the signature"));
    }
    let mistakes = framings::mistaken_inputs(params, &verify(sm.clone()), None);
    if let Some(made) = mistakes.iter().find(|mistake| model.output(&mistake.result, "m").is_ok()) {
        let description = format!("has a randomised signature in which {}", made.description);
        return Some(Symptom::of_fault(description));
    }
    None
}
