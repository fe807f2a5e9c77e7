//! Secret keys under which a given ciphertext decrypts to a chosen polynomial w.
//!
//! Under an honest key, w lies far from the thresholds of Compress_1, and an error of 1 in a
//! coefficient never reaches the shared secret. But nothing ties the vector s of a secret key to its
//! public key: FIPS 203 defines decapsulation for any s. So one polynomial of s can be solved for.

use std::array::from_fn;

use pqcha_runtime::{Bytes, Error};

use super::super::MlKem;
use super::super::poly::{decompress, encode};
use crate::Seeded;
use crate::primitives::ring_3329::{Poly, Q, dot, reciprocal};

/// Returns the w that stands for the message `m` with the greatest margin.
pub(super) fn central_w(m: &[u8]) -> Poly {
    decompress(m, 1)[0]
}

/// Returns `sk` with another s, under which `ct` decrypts to `w`.
///
/// All of that s is uniformly random, so any error in u spreads over all of w.
pub(super) fn key_for(
    kem: &MlKem,
    sk: &Bytes,
    ct: &[u8],
    w: Poly,
    random: &mut Seeded,
) -> Result<Bytes, Error> {
    let set = kem.set;
    let (packed_u, packed_v) = ct.split_at(32 * set.du * set.k);
    let u_hat: Vec<_> = decompress(packed_u, set.du).into_iter().map(Poly::ntt).collect();
    let v = decompress(packed_v, set.dv)[0];
    let Some((row, reciprocal)) = (0..set.k).find_map(|row| Some((row, reciprocal(&u_hat[row])?)))
    else {
        return Err(Error::Unsupported("a check's u has no inverse; try another --seed".into()));
    };

    let mut draw = || Poly::new(from_fn(|_| random.below(Q as usize) as u32));
    let mut s_hat: Vec<_> = (0..set.k).map(|_| draw()).collect();
    s_hat[row] = Poly::ZERO;
    // Decryption computes w = v - s u, so this is what the one row has to contribute.
    let missing = (v - w).ntt() - dot(&s_hat, &u_hat);
    s_hat[row] = dot(&[missing], &[reciprocal]);

    let packed_s = encode(&s_hat, 12);
    Ok(Bytes::concat(&[&packed_s, &sk[packed_s.len()..]]))
}
