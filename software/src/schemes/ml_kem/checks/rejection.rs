//! Ciphertexts that must give the rejection secret.
//!
//! An altered ciphertext tests the comparison only if it still decrypts to the message that was sent.
//! Then the re-encryption differs from it in the altered bits alone. With any other message, nearly
//! every bit differs, and a comparison with a gap rejects it too.

use pqcha_runtime::{Bytes, Error};

use super::super::MlKem;
use super::super::pke::Pke;
use super::chosen::{central_w, key_for};
use super::keys::hash_start;
use super::{SEED_BYTES, decaps, draw_ciphertext};
use crate::algorithm::{
    Algorithm, Check, CheckCall, Checks, Comparison, HostAlone, KeyPair, Trace, flipped,
};

/// `ct` is a valid ciphertext under `keys`.
pub(super) fn add(
    kem: &MlKem,
    keys: &KeyPair,
    ct: &Bytes,
    checks: &mut Checks,
) -> Result<(), Error> {
    add_comparison(kem, keys, checks)?;

    let sk = &keys.sk;
    for _ in 0..2 {
        let bit = checks.random.below(8 * ct.len());
        let place = format!("bit {} of byte {}", bit % 8, bit / 8);
        let title = format!("a ciphertext altered in {place} gives the rejection secret");
        checks.accept(title, decaps(sk, &flipped(ct, bit)));
    }
    for (name, byte) in [("zeros", 0), ("ones", 0xFF)] {
        let title = format!("a ciphertext of {name} gives the rejection secret");
        checks.accept(title, decaps(sk, &vec![byte; ct.len()].into()));
    }
    let altered = CheckCall::accepted(decaps(sk, &flipped(ct, 0)));
    checks.valid_invalid_valid("an altered ciphertext", decaps(sk, ct), altered);
    Ok(())
}

fn add_comparison(kem: &MlKem, honest: &KeyPair, checks: &mut Checks) -> Result<(), Error> {
    let model: &dyn Algorithm = kem;
    let keys = keys_of_zeros(kem, honest);
    let ct = draw_ciphertext(model, &keys.pk, checks)?;
    let pke = Pke::new(kem.set, kem.variant, &HostAlone);
    let packed_s = &keys.sk[..keys.pk.len() - SEED_BYTES];
    let decrypt = |ct: &[u8]| pke.decrypt(packed_s, ct, &mut Trace::off());
    let m = decrypt(&ct);

    let comparison = Comparison {
        name: "the comparison of the ciphertext",
        value: &ct,
        parts: model.shape().output.list(),
        lanes: 256,
        is_thorough: checks.is_thorough(),
    };
    let mut under_one_key = Vec::new();
    let mut under_own_keys = Vec::new();
    for alteration in comparison.alterations() {
        let altered = &alteration.value;
        let title = format!("a ciphertext that is wrong {}", alteration.description);
        let check_under = |sk: &Bytes| {
            Check::single(title, CheckCall::accepted(decaps(sk, altered))).with_aim(alteration.aim)
        };
        if decrypt(altered) == m {
            under_one_key.push(check_under(&keys.sk));
        } else {
            let sk = key_for(kem, &keys.sk, altered, central_w(&m), &mut checks.random)?;
            under_own_keys.push(check_under(&sk));
        }
    }
    checks.add_series(under_one_key, |checks| {
        Ok(decaps(&keys.sk, &draw_ciphertext(model, &keys.pk, checks)?))
    })?;
    checks.add_pack(under_own_keys);
    Ok(())
}

/// Returns the key pair with the rho and z of `honest`, and with zeros as s and e. Under it, the
/// message depends on the high bits of v alone.
fn keys_of_zeros(kem: &MlKem, honest: &KeyPair) -> KeyPair {
    let (packed_t, rho) = honest.pk.split_at(honest.pk.len() - SEED_BYTES);
    let zeros = Bytes::zeroed(packed_t.len());
    let z = &honest.sk[hash_start(&honest.sk) + SEED_BYTES..];
    let pk = Bytes::concat(&[&zeros, rho]);
    let pk_hash = kem.variant.hashes(&HostAlone).h(&[&pk]);
    let sk = Bytes::concat(&[&zeros, &pk, &pk_hash, z]);
    KeyPair { pk, sk }
}
