//! The mistakes that implementations of ML-KEM and Kyber are known to make.

use pqcha_runtime::{Bytes, Reply, Request};

use crate::algorithm::{Algorithm, Evidence, Mistake, Randomness};

pub(super) fn inputs(request: &Request) -> Vec<Mistake<Request>> {
    let Request::Keygen { seed } = request else { return Vec::new() };
    let Some((d, z)) = seed.split_at_checked(32) else { return Vec::new() };
    let keygen = |parts: &[&[u8]]| Request::Keygen { seed: Bytes::concat(parts) };
    vec![
        Mistake { description: "d and z are swapped", input: keygen(&[z, d]) },
        Mistake { description: "d is used for z as well", input: keygen(&[d, d]) },
    ]
}

pub(super) fn draws(seed: &[u8; 48]) -> Vec<Mistake<Randomness>> {
    let mut swapped = Randomness::draw(seed, &[32, 32], &[32]);
    swapped.seed.rotate_left(32);
    vec![
        Mistake {
            description: "d and z come from one draw of 64 bytes, not from two of 32",
            input: Randomness::draw(seed, &[64], &[32]),
        },
        Mistake {
            description: "d and z come from two draws of 32 bytes, not from one of 64",
            input: Randomness::draw(seed, &[32, 32], &[32]),
        },
        Mistake {
            description: "d and z are swapped: z is drawn first, in a draw of its own",
            input: swapped,
        },
    ]
}

pub(super) fn symptom(model: &dyn Algorithm, evidence: &Evidence<'_>) -> Option<String> {
    match (evidence.request, evidence.right) {
        (Request::Encaps { .. }, Reply::Refused(_)) => {
            Some("accepts a key with a coefficient of q or more (FIPS 203, 7.2)".into())
        }
        (Request::Decaps { .. }, Reply::Refused(_)) => {
            Some("accepts a key that does not hold its own hash (FIPS 203, 7.3)".into())
        }
        (Request::Encaps { .. }, _) => encapsulation_symptom(model, evidence),
        (Request::Decaps { ct, .. }, _) => decapsulation_symptom(model, evidence, ct),
        _ => None,
    }
}

fn encapsulation_symptom(model: &dyn Algorithm, evidence: &Evidence<'_>) -> Option<String> {
    let decaps = Request::Decaps { sk: evidence.secret_key?.clone(), ct: (evidence.output)("ct")? };
    let is_valid = model.output(&decaps, "ss").ok()? == (evidence.output)("ss")?;
    let symptom = "has a valid encapsulation, but of other randomness than the random buffer's";
    is_valid.then(|| symptom.into())
}

fn decapsulation_symptom(
    model: &dyn Algorithm,
    evidence: &Evidence<'_>,
    ct: &[u8],
) -> Option<String> {
    let ss = (evidence.output)("ss")?;
    let (_, trace) = model.trace(evidence.request).ok()?;
    let is_real_secret = trace.byte_string("K_prime") == Some(&ss);
    let is_rejection_secret = trace.byte_string("K_bar") == Some(&ss);
    let reencrypted = trace.byte_string("c_prime")?;
    match ct.iter().zip(reencrypted).position(|(given, again)| given != again) {
        Some(byte) if is_real_secret => Some(format!(
            "gives the real secret for an invalid ciphertext: it has no implicit rejection, \
             or its comparison misses byte {byte}"
        )),
        Some(_) => {
            Some("gives neither the real nor the rejection secret for an invalid ciphertext".into())
        }
        None if is_rejection_secret => {
            Some("gives the rejection secret for a valid ciphertext".into())
        }
        None => None,
    }
}
