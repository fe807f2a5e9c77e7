//! FIPS 203, section 4: encoding, compression and sampling of polynomials.

use std::array::from_fn;

use crate::primitives::bits;
use crate::primitives::ring_3329::{Poly, Q};

/// Algorithm 5, for each polynomial.
pub(super) fn encode(polys: &[Poly], d: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    polys.iter().for_each(|poly| bits::pack(poly.0, d, &mut bytes));
    bytes
}

/// Algorithm 6, for each polynomial. With d = 12 it reduces modulo q.
pub(super) fn decode(bytes: &[u8], d: usize) -> Vec<Poly> {
    bits::unpack(bytes, d)
        .map(|values| crate::primitives::ring::Poly(values.map(|x| x % Q)))
        .collect()
}

/// ByteEncode_d(Compress_d(polys)), equation 4.7.
pub(super) fn compress(polys: &[Poly], d: usize) -> Vec<u8> {
    let round = |x: u32| (((x << d) + Q / 2) / Q) % (1 << d);
    encode(
        &polys
            .iter()
            .map(|poly| crate::primitives::ring::Poly(poly.0.map(round)))
            .collect::<Vec<_>>(),
        d,
    )
}

/// Decompress_d(ByteDecode_d(bytes)), equation 4.8.
pub(super) fn decompress(bytes: &[u8], d: usize) -> Vec<Poly> {
    let round = |y: u32| (Q * y + (1 << (d - 1))) >> d;
    bits::unpack(bytes, d).map(|values| crate::primitives::ring::Poly(values.map(round))).collect()
}

/// Algorithm 7 on the start of the XOF's output, with the number of bytes that it took.
pub(super) fn sample_ntt(stream: &[u8]) -> (Poly, usize) {
    let (mut poly, mut j, mut taken) = (Poly::ZERO, 0, 0);
    while j < 256 && taken < stream.len() {
        let [c0, c1, c2] = from_fn(|i| u32::from(stream[taken + i]));
        taken += 3;
        for candidate in [c0 + 256 * (c1 % 16), c1 / 16 + 16 * c2] {
            if candidate < Q && j < 256 {
                poly.0[j] = candidate;
                j += 1;
            }
        }
    }
    (poly, taken)
}

/// Algorithm 8.
pub(super) fn sample_cbd(eta: usize, bytes: &[u8]) -> Poly {
    let bit = |index: usize| i32::from(bytes[index / 8] >> (index % 8) & 1);
    let sum = |first: usize| (first..first + eta).map(bit).sum::<i32>();
    Poly::from_signed(from_fn(|i| sum(2 * i * eta) - sum(2 * i * eta + eta)))
}
