//! FIPS 204, section 7.1: polynomials and hints as bytes.

use super::params::Params;
use super::poly::{Poly, poly};
use crate::primitives::bits;

/// Algorithm 16, for each polynomial.
pub(super) fn simple_pack(v: &[Poly], width: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    v.iter().for_each(|w| bits::pack(w.0, width, &mut bytes));
    bytes
}

/// Algorithm 18, for each polynomial.
pub(super) fn simple_unpack(bytes: &[u8], width: usize) -> Vec<Poly> {
    bits::unpack(bytes, width).map(poly).collect()
}

/// Algorithm 17, for each polynomial. No coefficient is above `b`.
pub(super) fn pack(v: &[Poly], b: u32, width: usize) -> Vec<u8> {
    simple_pack(&v.iter().map(|w| poly([b; 256]) - *w).collect::<Vec<_>>(), width)
}

/// Algorithm 19, for each polynomial.
pub(super) fn unpack(bytes: &[u8], b: u32, width: usize) -> Vec<Poly> {
    bits::unpack(bytes, width).map(|z| poly([b; 256]) - poly(z)).collect()
}

/// Algorithm 20. `h` has at most omega ones.
pub(super) fn pack_hint(p: &Params, h: &[Poly]) -> Vec<u8> {
    let (mut positions, mut ends) = (Vec::new(), Vec::new());
    for row in h {
        positions.extend((0..=255u8).filter(|&j| row.0[usize::from(j)] != 0));
        ends.push(positions.len() as u8);
    }
    positions.resize(p.omega, 0);
    [positions, ends].concat()
}

/// Algorithm 21. `None` for a malformed hint.
pub(super) fn unpack_hint(p: &Params, y: &[u8]) -> Option<Vec<Poly>> {
    let (positions, ends) = y.split_at(p.omega);
    let mut h = Vec::new();
    let mut first = 0;
    for end in ends.iter().map(|&end| usize::from(end)) {
        // No such range exists if an end goes backwards, or past omega.
        let ones = positions.get(first..end).filter(|ones| ones.is_sorted_by(|a, b| a < b))?;
        let mut row = Poly::ZERO;
        ones.iter().for_each(|&j| row.0[usize::from(j)] = 1);
        h.push(row);
        first = end;
    }
    positions[first..].iter().all(|&unused| unused == 0).then_some(h)
}
