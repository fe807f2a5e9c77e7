//! The checks beyond the vectors for ML-KEM and Kyber.
//!
//! | File | What it tests |
//! |---|---|
//! | `sampling` | Rare runs of the matrix's sampler |
//! | `rounding` | The thresholds of Compress and Decompress |
//! | `keys` | The modulus check and the hash check |
//! | `rejection` | Implicit rejection, and the comparison of ciphertexts |
//! | `batches` | Batches |
//!
//! `chosen` makes the secret keys under which a ciphertext decrypts as a check needs it to.

mod batches;
mod chosen;
mod keys;
mod rejection;
mod rounding;
mod sampling;

use pqcha_runtime::{Bytes, Error, Request};

use super::MlKem;
use super::sets::Published;
use crate::algorithm::{Algorithm, Check, CheckCall, Checks, KeyPair};

/// The bytes of rho, of H(pk), of z and of the randomness m.
const SEED_BYTES: usize = 32;

pub(super) fn add(kem: &MlKem, published: &Published, checks: &mut Checks) -> Result<(), Error> {
    let model: &dyn Algorithm = kem;
    let shape = model.shape();
    checks.add_key_generation(shape.seed.bytes());

    let keys = draw_keys(model, checks)?;
    let coins = checks.bytes(SEED_BYTES);
    let ct = model.output(&encaps(&keys.pk, &coins), "ct")?;

    let all_coins = [Bytes::zeroed(SEED_BYTES), vec![0xFF; SEED_BYTES].into(), coins.clone()];
    checks.add(Check::sequence(
        "one key with zeros, ones and random bytes as randomness",
        all_coins.map(|coins| CheckCall::accepted(encaps(&keys.pk, &coins))),
    ));
    keys::add_extreme_keys(checks, &keys.pk, &coins);
    sampling::add(model, published, checks)?;
    rounding::add(kem, &keys, checks)?;
    // Round 3 has no key checks, and does not say what an invalid key gives.
    if shape.key_checks.is_some() {
        keys::add_modulus_check(model, checks, &keys.pk, &coins)?;
        keys::add_hash_check(model, checks, &keys.sk, &ct)?;
    }
    rejection::add(kem, &keys, &ct, checks)?;
    batches::add(model, checks)
}

fn draw_keys(model: &dyn Algorithm, checks: &mut Checks) -> Result<KeyPair, Error> {
    model.generate_keys(checks.bytes(model.shape().seed.bytes()))
}

fn draw_ciphertext(model: &dyn Algorithm, pk: &Bytes, checks: &mut Checks) -> Result<Bytes, Error> {
    model.output(&encaps(pk, &checks.bytes(SEED_BYTES)), "ct")
}

fn encaps(pk: &Bytes, coins: &Bytes) -> Request {
    Request::Encaps { pk: pk.clone(), coins: coins.clone() }
}

fn decaps(sk: &Bytes, ct: &Bytes) -> Request {
    Request::Decaps { sk: sk.clone(), ct: ct.clone() }
}
