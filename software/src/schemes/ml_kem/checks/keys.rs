//! The checks of keys: the modulus check (FIPS 203, 7.2) and the hash check (7.3).

use pqcha_runtime::{Bytes, Error, Refusal};

use super::{SEED_BYTES, decaps, draw_ciphertext, draw_keys, encaps};
use crate::algorithm::{
    Aim, Algorithm, Check, CheckCall, Checks, Comparison, Place, Unit, flipped,
};
use crate::primitives::ring_3329;

const Q: u16 = ring_3329::Q as u16;

/// The greatest value of a packed coefficient, which has 12 bits.
const GREATEST_PACKED: u16 = 0xFFF;

/// The kinds of value that are q = 0xD01 or more. Each of the first eight exceeds q - 1 in one bit
/// alone. Their number is odd, so that going round them puts each into every lane of a datapath.
const TOO_LARGE: [u16; 13] =
    [0xD01, 0xD02, 0xD04, 0xD08, 0xD10, 0xD20, 0xD40, 0xD80, 0xDFF, 0xE00, 0xE01, 0xF00, 0xFFF];

/// The distances between two coefficients that are too large at once.
const DISTANCES: [usize; 7] = [1, 2, 4, 8, 16, 32, 256];

const CANCELLING: &str = "it refuses each coefficient that is too large alone, so two seem to \
                          cancel: the modulus check must gather them with OR, not with XOR or a sum";

fn coefficients_in(pk: &[u8]) -> usize {
    (pk.len() - SEED_BYTES) * 8 / 12
}

/// Returns `pk` with `value` as each of the 12-bit coefficients at `positions`.
pub(super) fn with_coefficients(
    pk: &Bytes,
    positions: impl IntoIterator<Item = usize>,
    value: u16,
) -> Bytes {
    let mut pk = pk.clone();
    for position in positions {
        let byte = position * 12 / 8;
        let shift = position % 2 * 4;
        let old = u16::from_le_bytes([pk[byte], pk[byte + 1]]);
        let new = old & !(GREATEST_PACKED << shift) | value << shift;
        pk[byte..byte + 2].copy_from_slice(&new.to_le_bytes());
    }
    pk
}

/// Adds valid keys at the edge of the range. In 0xCFF, each of the low bits is above that of q.
pub(super) fn add_extreme_keys(checks: &mut Checks, pk: &Bytes, coins: &Bytes) {
    for (name, value) in [("q - 1", Q - 1), ("q - 2", Q - 2)] {
        let pk = with_coefficients(pk, 0..coefficients_in(pk), value);
        checks.accept(format!("a key with {name} in every coefficient"), encaps(&pk, coins));
    }
}

/// Adds keys that fail the modulus check: at every position, and at several positions at once.
pub(super) fn add_modulus_check(
    model: &dyn Algorithm,
    checks: &mut Checks,
    pk: &Bytes,
    coins: &Bytes,
) -> Result<(), Error> {
    let coefficients = coefficients_in(pk);
    let refusal = |positions: &[usize], value| {
        let pk = with_coefficients(pk, positions.iter().copied(), value);
        CheckCall::refused(encaps(&pk, coins), Refusal::Key)
    };

    let mut lone: Vec<_> = (0..coefficients).zip(TOO_LARGE.into_iter().cycle()).collect();
    if checks.is_thorough() {
        lone.extend((0..coefficients).rev().cycle().zip(Q..=GREATEST_PACKED));
    }
    let mut series = Vec::new();
    for (index, value) in lone {
        let title =
            format!("a key with {value} as coefficient {} of t[{}]", index % 256, index / 256);
        let unit = Unit::Coefficient("t");
        let place = Place { series: "the modulus check", unit, index, value: Some(value.into()) };
        let aim = Aim { suspicion: None, place: Some(place) };
        series.push(Check::single(title, refusal(&[index], value)).with_aim(aim));
    }
    for distance in DISTANCES {
        let title = format!("a key with q as the coefficients 0 and {distance} of t");
        series.push(Check::single(title, refusal(&[0, distance], Q)).suspecting(CANCELLING));
    }
    for count in [256, coefficients] {
        let title = format!("a key with {GREATEST_PACKED} as the first {count} coefficients of t");
        let positions: Vec<_> = (0..count).collect();
        series.push(
            Check::single(title, refusal(&positions, GREATEST_PACKED)).suspecting(CANCELLING),
        );
    }
    checks.add_series(series, |checks| {
        let keys = draw_keys(model, checks)?;
        Ok(encaps(&keys.pk, &checks.bytes(SEED_BYTES)))
    })?;
    checks.valid_invalid_valid("a key out of range", encaps(pk, coins), refusal(&[7], Q));
    Ok(())
}

/// Returns where H(pk) begins in `sk`, which ends in the public key, its hash, and z.
pub(super) fn hash_start(sk: &[u8]) -> usize {
    sk.len() - 2 * SEED_BYTES
}

/// Adds keys that fail the hash check.
pub(super) fn add_hash_check(
    model: &dyn Algorithm,
    checks: &mut Checks,
    sk: &Bytes,
    ct: &Bytes,
) -> Result<(), Error> {
    let refusal = |sk: &Bytes| CheckCall::refused(decaps(sk, ct), Refusal::Key);
    let hash = hash_start(sk)..hash_start(sk) + SEED_BYTES;

    let mut series = Vec::new();
    let public_key_start = hash.start - model.shape().public_key.bytes();
    for (place, byte) in [("first", public_key_start), ("last", hash.start - 1)] {
        let title = format!("a secret key altered in the {place} byte of its public key");
        series.push(Check::single(title, refusal(&flipped(sk, 8 * byte))));
    }
    let comparison = Comparison {
        name: "the comparison of H(pk)",
        value: &sk[hash.clone()],
        parts: Vec::new(),
        lanes: 64,
        is_thorough: checks.is_thorough(),
    };
    for alteration in comparison.alterations() {
        let title = format!("a secret key whose H(pk) is wrong {}", alteration.description);
        let mut altered = sk.clone();
        altered[hash.clone()].copy_from_slice(&alteration.value);
        series.push(Check::single(title, refusal(&altered)).with_aim(alteration.aim));
    }
    checks.add_series(series, |checks| {
        let keys = draw_keys(model, checks)?;
        Ok(decaps(&keys.sk, &draw_ciphertext(model, &keys.pk, checks)?))
    })?;
    let wrong_hash = flipped(sk, 8 * hash.start + 100);
    checks.valid_invalid_valid("a key with a wrong hash", decaps(sk, ct), refusal(&wrong_hash));
    Ok(())
}
