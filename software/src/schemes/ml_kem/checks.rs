//! The checks beyond the vectors for ML-KEM and Kyber.

use pqcha_runtime::{Bytes, Error, Refusal, Request, Shape};

use crate::algorithm::{Algorithm, CheckCall, Checks, flipped, numbered_seed};
use crate::primitives::ring_3329;

const Q: u16 = ring_3329::Q as u16;

/// The greatest value of a packed coefficient, which has 12 bits.
const GREATEST_PACKED: u16 = 4095;

/// The bytes of rho, of H(pk), of z and of the randomness m.
const SEED_BYTES: usize = 32;

/// A comparison is probed once in each stretch of this many bytes, the widest bus word.
const STRETCH_BYTES: usize = 64;

/// `slow_seed` is the number of a seed whose matrix needs an unusually long sampling.
pub(super) fn add(model: &dyn Algorithm, slow_seed: u32, checks: &mut Checks) -> Result<(), Error> {
    let shape = model.shape();
    let slow_seed = numbered_seed(slow_seed, shape.seed.bytes());
    checks.add_key_generation(&slow_seed);

    let keys = model.generate_keys(checks.bytes(shape.seed.bytes()))?;
    let coins = checks.bytes(SEED_BYTES);
    let ct = model.output(&encaps(&keys.pk, &coins), "ct")?;

    let all_coins = [Bytes::zeroed(SEED_BYTES), vec![0xFF; SEED_BYTES].into(), coins.clone()];
    checks.sequence(
        "one key with zeros, ones and random bytes as randomness",
        all_coins.map(|coins| CheckCall::accepted(encaps(&keys.pk, &coins))),
    );

    let slow_keys = model.generate_keys(slow_seed)?;
    let slow_ct = model.output(&encaps(&slow_keys.pk, &coins), "ct")?;
    let title = "a key whose matrix needs an unusually long sampling";
    checks.accept(title, encaps(&slow_keys.pk, &coins));
    checks.accept(title, decaps(&slow_keys.sk, &slow_ct));

    let mut largest = keys.pk.clone();
    for index in 0..coefficients_in(&keys.pk) {
        set_coefficient(&mut largest, index, Q - 1);
    }
    checks.accept("a key with q - 1 in every coefficient", encaps(&largest, &coins));

    // Round 3 has no key checks, and does not say what an invalid key gives.
    if shape.key_checks.is_some() {
        add_public_key_checks(checks, &keys.pk, &coins);
        add_secret_key_checks(checks, shape, &keys.sk, &ct);
    }
    add_rejections(checks, shape, &keys.sk, &ct);
    Ok(())
}

fn encaps(pk: &Bytes, coins: &Bytes) -> Request {
    Request::Encaps { pk: pk.clone(), coins: coins.clone() }
}

fn decaps(sk: &Bytes, ct: &Bytes) -> Request {
    Request::Decaps { sk: sk.clone(), ct: ct.clone() }
}

fn coefficients_in(pk: &[u8]) -> usize {
    (pk.len() - SEED_BYTES) * 8 / 12
}

/// Writes `value` as the 12-bit coefficient `index` of `pk`.
fn set_coefficient(pk: &mut [u8], index: usize, value: u16) {
    let byte = index * 12 / 8;
    let shift = index % 2 * 4;
    let old = u16::from_le_bytes([pk[byte], pk[byte + 1]]);
    let new = old & !(GREATEST_PACKED << shift) | value << shift;
    pk[byte..byte + 2].copy_from_slice(&new.to_le_bytes());
}

/// Adds keys that fail the modulus check (FIPS 203, 7.2).
fn add_public_key_checks(checks: &mut Checks, pk: &Bytes, coins: &Bytes) {
    let with_coefficient = |index, value| {
        let mut pk = pk.clone();
        set_coefficient(&mut pk, index, value);
        encaps(&pk, coins)
    };
    let coefficients = coefficients_in(pk);
    let mut cases =
        vec![(0, Q), (1, Q), (coefficients - 1, Q), (coefficients - 2, GREATEST_PACKED)];
    for first_of_polynomial in (0..coefficients).step_by(256) {
        let index = first_of_polynomial + checks.random.below(256);
        let value = Q + checks.random.below(usize::from(GREATEST_PACKED + 1 - Q)) as u16;
        cases.push((index, value));
    }
    for (index, value) in cases {
        let title =
            format!("a key with {value} as coefficient {} of t[{}]", index % 256, index / 256);
        checks.refuse(title, with_coefficient(index, value), Refusal::Key);
    }
    let invalid = CheckCall::refused(with_coefficient(7, Q), Refusal::Key);
    checks.valid_invalid_valid("a key out of range", encaps(pk, coins), invalid);
}

/// Adds keys that fail the hash check (FIPS 203, 7.3).
fn add_secret_key_checks(checks: &mut Checks, shape: &Shape, sk: &Bytes, ct: &Bytes) {
    // The key ends in the public key, its hash, and z.
    let hash_start = sk.len() - 2 * SEED_BYTES;
    let public_key_start = hash_start - shape.public_key.bytes();
    let places = [
        ("the first byte of its public key", public_key_start),
        ("the last byte of its public key", hash_start - 1),
        ("the first byte of its hash", hash_start),
        ("the last byte of its hash", hash_start + SEED_BYTES - 1),
    ];
    for (place, byte) in places {
        let title = format!("a secret key altered in {place}");
        checks.refuse(title, decaps(&flipped(sk, 8 * byte), ct), Refusal::Key);
    }
    let wrong_hash = flipped(sk, 8 * hash_start + 100);
    let invalid = CheckCall::refused(decaps(&wrong_hash, ct), Refusal::Key);
    checks.valid_invalid_valid("a key with a wrong hash", decaps(sk, ct), invalid);
}

/// Adds ciphertexts that must give the rejection secret.
fn add_rejections(checks: &mut Checks, shape: &Shape, sk: &Bytes, ct: &Bytes) {
    // A change in a coefficient's lowest bit leaves the message as it is. So the re-encryption
    // differs in that bit alone, and only a comparison that looks there rejects it.
    let mut lowest_bits = Vec::new();
    for part in shape.output.list() {
        let bits = 8 * part.bytes.start..8 * part.bytes.end;
        lowest_bits.extend(bits.step_by(part.coefficient_bits.unwrap_or(8)));
    }
    let (of_u, of_v) = lowest_bits.split_at(lowest_bits.len() - 256);
    let last_of_v = of_v[255];
    let mut bits = vec![of_u[0], of_u[of_u.len() - 1], of_v[0], last_of_v];

    let stretches = lowest_bits.chunk_by(|a, b| a / 8 / STRETCH_BYTES == b / 8 / STRETCH_BYTES);
    for (index, stretch) in stretches.enumerate() {
        // Going round the eight words of a stretch reaches every lane of a wide comparison.
        let in_word: Vec<_> =
            stretch.iter().copied().filter(|bit| bit / 64 % 8 == index % 8).collect();
        let chosen = in_word.get(checks.random.below(in_word.len()));
        bits.push(*chosen.unwrap_or(&stretch[0]));
    }
    for _ in 0..4 {
        bits.push(checks.random.below(8 * ct.len()));
    }

    for bit in bits {
        let place = format!("bit {} of byte {}", bit % 8, bit / 8);
        let title = format!("a ciphertext altered in {place} gives the rejection secret");
        checks.accept(title, decaps(sk, &flipped(ct, bit)));
    }
    for (name, byte) in [("zeros", 0), ("ones", 0xFF)] {
        let title = format!("a ciphertext of {name} gives the rejection secret");
        checks.accept(title, decaps(sk, &vec![byte; ct.len()].into()));
    }
    let altered = CheckCall::accepted(decaps(sk, &flipped(ct, last_of_v)));
    checks.valid_invalid_valid("an altered ciphertext", decaps(sk, ct), altered);
}

#[cfg(test)]
mod tests {
    use super::super::sets::{Published, SETS};
    use super::*;
    use crate::algorithm::first_number;
    use crate::schemes::algorithm;

    /// One entry of a matrix in 120 needs a fourth block of SHAKE128. A slow one is well inside it.
    const SLOW_SAMPLING_BYTES: u64 = 3 * 168 + 18;

    fn all_published() -> impl Iterator<Item = &'static Published> {
        SETS.iter().flat_map(|set| [&set.standard, &set.round_3])
    }

    fn is_slow(published: &Published, number: u32) -> bool {
        let keygen = Request::Keygen { seed: numbered_seed(number, 64) };
        let (_, trace) = algorithm(published.scheme).trace(&keygen).unwrap();
        trace.number("longest_sampling_bytes") >= Some(SLOW_SAMPLING_BYTES)
    }

    #[test]
    fn every_slow_seed_in_the_table_needs_a_long_sampling() {
        for published in all_published() {
            assert!(is_slow(published, published.slow_seed), "{}", published.scheme);
        }
    }

    #[test]
    #[ignore = "finds the numbers of the table again"]
    fn search() {
        for published in all_published() {
            let found = first_number(|number| is_slow(published, number));
            assert_eq!(found, published.slow_seed, "{}", published.scheme);
        }
    }
}
