//! FIPS 203, section 4: encoding, compression and sampling of polynomials.

use std::array::from_fn;

use crate::primitives::bits;
use crate::primitives::ring_3329::{Poly, Q};

/// Runs ByteEncode_d (Algorithm 5) on each polynomial.
pub(super) fn encode(polys: &[Poly], d: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    for poly in polys {
        bits::pack(poly.0, d, &mut bytes);
    }
    bytes
}

/// Runs ByteDecode_d (Algorithm 6) for each polynomial in `bytes`. With d = 12, it reduces modulo q.
pub(super) fn decode(bytes: &[u8], d: usize) -> Vec<Poly> {
    bits::unpack(bytes, d).map(|values| Poly::new(values.map(|value| value % Q))).collect()
}

/// Computes Compress_d(x), by equation 4.7.
pub(super) fn compress_coefficient(x: u32, d: usize) -> u32 {
    (((x << d) + Q / 2) / Q) % (1 << d)
}

/// Computes ByteEncode_d(Compress_d(polys)).
pub(super) fn compress(polys: &[Poly], d: usize) -> Vec<u8> {
    let round = |x| compress_coefficient(x, d);
    let compressed: Vec<_> = polys.iter().map(|poly| Poly::new(poly.0.map(round))).collect();
    encode(&compressed, d)
}

/// Computes Decompress_d(ByteDecode_d(bytes)), by equation 4.8.
pub(super) fn decompress(bytes: &[u8], d: usize) -> Vec<Poly> {
    let round = |y: u32| (Q * y + (1 << (d - 1))) >> d;
    bits::unpack(bytes, d).map(|values| Poly::new(values.map(round))).collect()
}

/// Runs SampleNTT (Algorithm 7) on `stream`, the start of the XOF's output. Returns the polynomial
/// and the bytes that it took. If it took them all, the polynomial may be incomplete.
pub(super) fn sample_ntt(stream: &[u8]) -> (Poly, usize) {
    let mut poly = Poly::ZERO;
    let mut filled = 0;
    let mut taken = 0;
    while filled < 256 && taken < stream.len() {
        let [c0, c1, c2] = from_fn(|i| u32::from(stream[taken + i]));
        taken += 3;
        for candidate in [c0 + 256 * (c1 % 16), c1 / 16 + 16 * c2] {
            if candidate < Q && filled < 256 {
                poly.0[filled] = candidate;
                filled += 1;
            }
        }
    }
    (poly, taken)
}

/// Runs SamplePolyCBD_eta (Algorithm 8).
pub(super) fn sample_cbd(eta: usize, bytes: &[u8]) -> Poly {
    let bit = |index: usize| i32::from(bytes[index / 8] >> (index % 8) & 1);
    let sum_of_eta_bits = |first: usize| (first..first + eta).map(bit).sum::<i32>();
    Poly::from_signed(from_fn(|i| {
        sum_of_eta_bits(2 * i * eta) - sum_of_eta_bits(2 * i * eta + eta)
    }))
}
