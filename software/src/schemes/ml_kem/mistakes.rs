//! The mistakes that implementations of ML-KEM and Kyber are known to make.

use pqcha_runtime::{Bytes, Reply, Request};

use super::poly::{decode, encode};
use crate::algorithm::{Algorithm, Evidence, Mistake, Randomness, Symptom};

/// Lists the wrong ways to use the two halves of key generation's seed.
pub(super) fn mistaken_inputs(request: &Request) -> Vec<Mistake<Request>> {
    let Request::Keygen { seed } = request else { return Vec::new() };
    let Some((d, z)) = seed.split_at_checked(32) else { return Vec::new() };
    let keygen = |parts: &[&[u8]]| Request::Keygen { seed: Bytes::concat(parts) };
    vec![
        Mistake::new("d and z are swapped", keygen(&[z, d])),
        Mistake::new("d is used for z as well", keygen(&[d, d])),
    ]
}

/// Lists the wrong ways to draw d and z from NIST's generator, which starts from `drbg_seed`.
pub(super) fn mistaken_draws(drbg_seed: &[u8; 48]) -> Vec<Mistake<Randomness>> {
    let coin_draws = [32];
    let with_seed_draws =
        |seed_draws: &[usize]| Randomness::draw(drbg_seed, seed_draws, &coin_draws);
    let mut swapped = with_seed_draws(&[32, 32]);
    swapped.seed.rotate_left(32);
    vec![
        // This is right for ML-KEM, and a mistake in Kyber.
        Mistake::new(
            "d and z come from one draw of 64 bytes, not from two of 32",
            with_seed_draws(&[64]),
        ),
        // This is right for Kyber, and a mistake in ML-KEM.
        Mistake::new(
            "d and z come from two draws of 32 bytes, not from one of 64",
            with_seed_draws(&[32, 32]),
        ),
        Mistake::new("d and z are swapped: z is drawn first, in a draw of its own", swapped),
    ]
}

/// Says what a wrong answer shows by itself.
pub(super) fn symptom(model: &dyn Algorithm, evidence: &Evidence<'_>) -> Option<Symptom> {
    match (evidence.request, evidence.expected) {
        (Request::Encaps { .. }, Reply::Refused(_)) => Some(Symptom::of_oversight(
            "accepts a key with a coefficient of q or more (FIPS 203, 7.2)",
        )),
        (Request::Decaps { .. }, Reply::Refused(_)) => Some(Symptom::of_oversight(
            "accepts a key that does not hold its own hash (FIPS 203, 7.3)",
        )),
        (Request::Keygen { .. }, _) => {
            unreduced_coefficient(model, evidence).map(Symptom::of_fault)
        }
        (Request::Encaps { .. }, _) => encapsulation_symptom(model, evidence),
        (Request::Decaps { ct, .. }, _) => decapsulation_symptom(model, evidence, ct),
        _ => None,
    }
}

/// Recognises a secret key whose s and t are right modulo q, but are not stored as the standard asks.
fn unreduced_coefficient(model: &dyn Algorithm, evidence: &Evidence<'_>) -> Option<String> {
    let parts = model.shape().secret_key.list();
    let end = parts.iter().rfind(|part| part.coefficient_bits.is_some())?.bytes.end;
    let actual_key = (evidence.actual_output)("sk")?;
    let actual = actual_key.get(..end)?;
    let expected = evidence.expected.field("sk")?.get(..end)?;
    let is_right_modulo_q = actual != expected && encode(&decode(actual, 12), 12) == expected;
    let symptom = "has a coefficient that is right modulo q, but is not reduced, such as q for 0: \
                   ByteEncode takes values below q (FIPS 203, Algorithm 5)";
    is_right_modulo_q.then(|| symptom.into())
}

fn encapsulation_symptom(model: &dyn Algorithm, evidence: &Evidence<'_>) -> Option<Symptom> {
    let decaps =
        Request::Decaps { sk: evidence.secret_key?.clone(), ct: (evidence.actual_output)("ct")? };
    let is_valid = model.output(&decaps, "ss").ok()? == (evidence.actual_output)("ss")?;
    let symptom = "has a valid encapsulation, but of other randomness than the random buffer's";
    is_valid.then(|| Symptom::of_randomness(symptom))
}

fn decapsulation_symptom(
    model: &dyn Algorithm,
    evidence: &Evidence<'_>,
    ct: &[u8],
) -> Option<Symptom> {
    let ss = (evidence.actual_output)("ss")?;
    let (_, trace) = model.trace(evidence.request).ok()?;
    let is_real_secret = trace.byte_string("K_prime") == Some(&ss);
    let is_rejection_secret = trace.byte_string("K_bar") == Some(&ss);
    let reencrypted = trace.byte_string("c_prime")?;
    let differing: Vec<_> = (0..ct.len()).filter(|&byte| ct[byte] != reencrypted[byte]).collect();
    let missed = match differing[..] {
        [] if is_rejection_secret => {
            return Some(Symptom::of_fault("gives the rejection secret for a valid ciphertext"));
        }
        [] => return None,
        _ if !is_real_secret => {
            let real = trace.byte_string("K_prime")?;
            let rejection = trace.byte_string("K_bar")?;
            return Some(Symptom::of_fault(wrong_rejection(&ss, real, rejection)));
        }
        [byte] => format!("byte {byte}"),
        [first, second] => format!("bytes {first} and {second}"),
        _ => format!("{} bytes", differing.len()),
    };
    Some(Symptom::of_oversight(format!(
        "gives the real secret for an invalid ciphertext: it has no implicit rejection, \
         or its comparison misses {missed}"
    )))
}

/// Describes the answer `ss` to an invalid ciphertext, which is neither of the two secrets.
fn wrong_rejection(ss: &[u8], real: &[u8], rejection: &[u8]) -> String {
    let wrong: Vec<usize> = (0..ss.len()).filter(|&byte| ss[byte] != rejection[byte]).collect();
    if let [first, .., last] | [first @ last] = wrong[..]
        && wrong.iter().all(|&byte| ss[byte] == real[byte])
    {
        return format!(
            "gives bytes {first} to {last} of the real secret for an invalid ciphertext: \
             look at the selection between the real and the rejection secret"
        );
    }
    if ss.iter().all(|&byte| byte == ss[0]) {
        return "gives a constant for an invalid ciphertext, and so rejects it explicitly".into();
    }
    "gives neither the real nor the rejection secret for an invalid ciphertext: \
     look at what it hashes into the rejection secret, and at how it selects that"
        .into()
}
