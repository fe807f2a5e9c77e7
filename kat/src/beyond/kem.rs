//! Checks of encapsulation and decapsulation.

use pqcha_runtime::{Bytes, Refusal, Request};
use pqcha_software::anatomy;

use super::hard;
use super::list::{ACCEPTED, List, flipped};
use crate::error::Problem;

const Q: u16 = 3329;

/// A comparison is probed once in each stretch of this many bytes, the widest bus word.
const STRETCH: usize = 64;

pub(super) fn add(list: &mut List) -> Result<(), Problem> {
    let (pk, sk) = list.keys(None)?;
    let coins = list.bytes(32);
    let encaps =
        |pk: &Bytes, coins: &Bytes| Request::Encaps { pk: pk.clone(), coins: coins.clone() };
    let ct = list.model(encaps(&pk, &coins))?.expects("ct");

    let three = [Bytes::zeroed(32), vec![0xFF; 32].into(), coins.clone()];
    list.sequence(
        "one key with zeros, ones and random bytes as randomness",
        three.map(|c| (encaps(&pk, &c), ACCEPTED)),
    );
    let (slow_pk, slow_sk) = list.keys(Some(hard::long_sampling(list.scheme)))?;
    let slow_ct = list.model(encaps(&slow_pk, &coins))?.expects("ct");
    let title = "a key whose matrix needs an unusually long sampling";
    list.accept(title, encaps(&slow_pk, &coins));
    list.accept(title, Request::Decaps { sk: slow_sk, ct: slow_ct });

    let coefficients = (pk.len() - 32) * 8 / 12;
    let largest =
        (0..coefficients).fold(pk.clone(), |pk, index| with_coefficient(&pk, index, Q - 1));
    list.accept("a key with q - 1 in every coefficient", encaps(&largest, &coins));
    // Round 3 has no key checks, and does not say what an invalid key gives.
    if list.scheme.is_fips() {
        add_public_key_checks(list, &pk, &coins);
        add_secret_key_checks(list, &sk, &ct);
    }
    add_rejections(list, &sk, &ct);
    Ok(())
}

/// `pk` with `value` as its 12-bit coefficient `index`.
fn with_coefficient(pk: &Bytes, index: usize, value: u16) -> Bytes {
    let (mut pk, at, shift) = (pk.clone(), index * 12 / 8, index % 2 * 4);
    let pair = u16::from_le_bytes([pk[at], pk[at + 1]]) & !(0xFFF << shift) | value << shift;
    pk[at..at + 2].copy_from_slice(&pair.to_le_bytes());
    pk
}

/// FIPS 203, 7.2.
fn add_public_key_checks(list: &mut List, pk: &Bytes, coins: &Bytes) {
    let coefficients = (pk.len() - 32) * 8 / 12;
    let encaps = |pk| Request::Encaps { pk, coins: coins.clone() };
    let mut cases = vec![(0, Q), (1, Q), (coefficients - 1, Q), (coefficients - 2, 4095)];
    for first in (0..coefficients).step_by(256) {
        cases.push((
            first + list.random.below(256),
            Q + list.random.below(4096 - usize::from(Q)) as u16,
        ));
    }
    for (index, value) in cases {
        let title =
            format!("a key with {value} as coefficient {} of t[{}]", index % 256, index / 256);
        list.refuse(title, encaps(with_coefficient(pk, index, value)), Refusal::Key);
    }
    let invalid = (encaps(with_coefficient(pk, 7, Q)), Some(Refusal::Key));
    list.valid_invalid_valid("a key out of range", &encaps(pk.clone()), invalid);
}

/// FIPS 203, 7.3.
fn add_secret_key_checks(list: &mut List, sk: &Bytes, ct: &Bytes) {
    let decaps = |sk| Request::Decaps { sk, ct: ct.clone() };
    let hash = sk.len() - 64;
    let public = hash - list.scheme.public_key_bytes();
    for (what, byte) in [
        ("the first byte of its public key", public),
        ("the last byte of its public key", hash - 1),
        ("the first byte of its hash", hash),
        ("the last byte of its hash", hash + 31),
    ] {
        list.refuse(
            format!("a secret key altered in {what}"),
            decaps(flipped(sk, 8 * byte)),
            Refusal::Key,
        );
    }
    let invalid = (decaps(flipped(sk, 8 * hash + 100)), Some(Refusal::Key));
    list.valid_invalid_valid("a key with a wrong hash", &decaps(sk.clone()), invalid);
}

fn add_rejections(list: &mut List, sk: &Bytes, ct: &Bytes) {
    let decaps = |ct| Request::Decaps { sk: sk.clone(), ct };
    // A change in a coefficient's lowest bit leaves the message as it is. So the re-encryption
    // differs in that bit alone, and only a comparison that looks there rejects it.
    let lowest_bits: Vec<usize> = anatomy(list.scheme, "ct")
        .iter()
        .flat_map(|part| {
            (8 * part.bytes.start..8 * part.bytes.end).step_by(part.coefficient_bits.unwrap_or(8))
        })
        .collect();
    let (last, last_of_u) =
        (lowest_bits[lowest_bits.len() - 1], lowest_bits[lowest_bits.len() - 257]);
    let mut bits = vec![0, last_of_u, lowest_bits[lowest_bits.len() - 256], last];
    for (index, stretch) in
        lowest_bits.chunk_by(|a, b| a / 8 / STRETCH == b / 8 / STRETCH).enumerate()
    {
        // Going round the eight words of a stretch reaches every lane of a wide comparison.
        let word: Vec<_> = stretch.iter().filter(|&&bit| bit / 64 % 8 == index % 8).collect();
        bits.push(word.get(list.random.below(word.len())).map_or(stretch[0], |&&bit| bit));
    }
    bits.extend((0..4).map(|_| list.random.below(8 * ct.len())));
    for bit in bits {
        let title = format!(
            "a ciphertext altered in bit {} of byte {} gives the rejection secret",
            bit % 8,
            bit / 8
        );
        list.accept(title, decaps(flipped(ct, bit)));
    }
    list.accept(
        "a ciphertext of zeros gives the rejection secret",
        decaps(Bytes::zeroed(ct.len())),
    );
    list.accept(
        "a ciphertext of ones gives the rejection secret",
        decaps(vec![0xFF; ct.len()].into()),
    );
    list.valid_invalid_valid(
        "an altered ciphertext",
        &decaps(ct.clone()),
        (decaps(flipped(ct, last)), ACCEPTED),
    );
}
