//! Inputs on both sides of every threshold of Compress and Decompress (FIPS 203, 4.2.1).

use std::array::from_fn;
use std::collections::BTreeSet;

use pqcha_runtime::{Bytes, Error};

use super::super::MlKem;
use super::super::poly::compress_coefficient;
use super::chosen::{central_w, key_for};
use super::{SEED_BYTES, decaps, encaps};
use crate::algorithm::{Algorithm, Check, CheckCall, Checks, KeyPair};
use crate::primitives::bits;
use crate::primitives::ring_3329::{Poly, Q};

/// The values of w beside the two thresholds of Compress_1, each with what is special about it.
const EDGES_OF_W: [(u32, &str); 4] = [
    (832, "the last before Compress_1 gives 1"),
    (833, "the first for which Compress_1 gives 1"),
    (2496, "the last for which Compress_1 gives 1"),
    (2497, "the first for which Compress_1 gives 0 again"),
];

const COMPRESS: &str = "look at how Compress rounds the coefficient that differs (FIPS 203, 4.7)";
const DECOMPRESS: &str = "under this key, an error of 1 in any coefficient of u changes the message: \
                          look at how Decompress rounds (FIPS 203, 4.8), and at the product of s and u";
const MESSAGE_BIT: &str = "an error of 1 in w changes the message here: look at the thresholds of \
                           Compress_1 (FIPS 203, 4.7), and at how Decompress rounds v";
const EITHER: &str = "look at Compress_1, and at Decompress for each value of u (FIPS 203, 4.2.1)";

/// One honest encapsulation, with what it has computed.
struct Encapsulation {
    coins: Bytes,
    m: Vec<u8>,
    ct: Bytes,
    /// The coefficients before they are compressed.
    u: Vec<u32>,
    v: Vec<u32>,
}

impl Encapsulation {
    fn draw(model: &dyn Algorithm, pk: &Bytes, checks: &mut Checks) -> Result<Self, Error> {
        let coins = checks.bytes(SEED_BYTES);
        let (reply, trace) = model.trace(&encaps(pk, &coins))?;
        Ok(Self {
            coins,
            m: trace.byte_string("m").unwrap_or_default().into(),
            ct: reply.field("ct").unwrap_or_default().into(),
            u: trace.coefficients("u").into(),
            v: trace.coefficients("v").into(),
        })
    }
}

pub(super) fn add(kem: &MlKem, keys: &KeyPair, checks: &mut Checks) -> Result<(), Error> {
    add_compression(kem, keys, checks)?;

    let mut pack = Vec::new();
    let rounds = if checks.is_thorough() { 8 } else { 1 };
    for _ in 0..rounds {
        let sent = Encapsulation::draw(kem, &keys.pk, checks)?;
        let title = "a valid ciphertext under a key with large coefficients in s";
        let call = decrypting_to(kem, keys, &sent, central_w(&sent.m), checks)?;
        pack.push(Check::single(title, call).suspecting(DECOMPRESS));
        for (value, remark) in EDGES_OF_W {
            let bit = compress_coefficient(value, 1);
            let w = central_w(&sent.m).0.map(|central| {
                if compress_coefficient(central, 1) == bit { value } else { central }
            });
            let title = format!("a valid ciphertext with {value} in w, which is {remark}");
            let call = decrypting_to(kem, keys, &sent, Poly::new(w), checks)?;
            pack.push(Check::single(title, call).suspecting(MESSAGE_BIT));
        }
    }
    pack.extend(every_value_of_u_and_w(kem, keys, checks)?);
    checks.add_pack(pack);
    Ok(())
}

/// Adds encapsulations until u and v have held both neighbours of every threshold of Compress.
fn add_compression(kem: &MlKem, keys: &KeyPair, checks: &mut Checks) -> Result<(), Error> {
    let mut missing_in_u = values_beside_thresholds(kem.set.du);
    let mut missing_in_v = values_beside_thresholds(kem.set.dv);
    let mut pack = Vec::new();
    while !missing_in_u.is_empty() || !missing_in_v.is_empty() {
        let sent = Encapsulation::draw(kem, &keys.pk, checks)?;
        let new_values =
            strike_off(&mut missing_in_u, &sent.u) + strike_off(&mut missing_in_v, &sent.v);
        if new_values > 0 {
            let title = "an encapsulation with coefficients beside the thresholds of Compress";
            let call = CheckCall::accepted(encaps(&keys.pk, &sent.coins));
            pack.push(Check::single(title, call).suspecting(COMPRESS));
        }
    }
    checks.add_pack(pack);
    Ok(())
}

/// Lists the values that Compress_d rounds otherwise than one of their neighbours.
fn values_beside_thresholds(d: usize) -> BTreeSet<u32> {
    let is_before_threshold =
        |&x: &u32| compress_coefficient(x, d) != compress_coefficient((x + 1) % Q, d);
    (0..Q).filter(is_before_threshold).flat_map(|x| [x, (x + 1) % Q]).collect()
}

/// Removes `values` from `missing`, and counts those that were in it.
fn strike_off(missing: &mut BTreeSet<u32>, values: &[u32]) -> usize {
    values.iter().filter(|value| missing.remove(value)).count()
}

/// Makes valid ciphertexts until Decompress has met every value of u, and Compress_1 every value of w.
fn every_value_of_u_and_w(
    kem: &MlKem,
    keys: &KeyPair,
    checks: &mut Checks,
) -> Result<Vec<Check>, Error> {
    let du = kem.set.du;
    let mut missing_in_u: BTreeSet<u32> = (0..1 << du).collect();
    // For each bit of the message, these are the values of w that give it.
    let mut missing_in_w: [Vec<u32>; 2] =
        [0, 1].map(|bit| (0..Q).filter(|&w| compress_coefficient(w, 1) == bit).collect());

    let mut made = Vec::new();
    while !missing_in_u.is_empty() || missing_in_w.iter().any(|values| !values.is_empty()) {
        let sent = Encapsulation::draw(kem, &keys.pk, checks)?;
        let compressed_u: Vec<u32> = bits::unpack(&sent.ct, du).take(kem.set.k).flatten().collect();
        let has_new_u = strike_off(&mut missing_in_u, &compressed_u) > 0;
        if !has_new_u && missing_in_w.iter().all(Vec::is_empty) {
            continue;
        }
        let central = central_w(&sent.m).0;
        let w = from_fn(|index| {
            let bit = compress_coefficient(central[index], 1);
            missing_in_w[bit as usize].pop().unwrap_or(central[index])
        });
        let title = "a valid ciphertext with further values in u and w";
        let call = decrypting_to(kem, keys, &sent, Poly::new(w), checks)?;
        made.push(Check::single(title, call).suspecting(EITHER));
    }
    Ok(made)
}

/// Makes the decapsulation of `sent` under a key that decrypts it to `w`.
fn decrypting_to(
    kem: &MlKem,
    keys: &KeyPair,
    sent: &Encapsulation,
    w: Poly,
    checks: &mut Checks,
) -> Result<CheckCall, Error> {
    let sk = key_for(kem, &keys.sk, &sent.ct, w, &mut checks.random)?;
    Ok(CheckCall::accepted(decaps(&sk, &sent.ct)))
}
