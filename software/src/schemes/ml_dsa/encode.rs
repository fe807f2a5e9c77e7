//! FIPS 204, section 7.1: polynomials and hints as bytes.

use super::params::Params;
use super::poly::{Poly, each};
use crate::primitives::bits;

/// Runs SimpleBitPack (Algorithm 16) on each polynomial, with `width` bits for a coefficient.
pub(super) fn simple_pack(vector: &[Poly], width: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    for poly in vector {
        bits::pack(poly.0, width, &mut bytes);
    }
    bytes
}

/// Runs SimpleBitUnpack (Algorithm 18) for each polynomial in `bytes`.
pub(super) fn simple_unpack(bytes: &[u8], width: usize) -> Vec<Poly> {
    bits::unpack(bytes, width).map(Poly::new).collect()
}

/// Runs BitPack (Algorithm 17) on each polynomial. No coefficient may be above `bound`.
pub(super) fn pack(vector: &[Poly], bound: u32, width: usize) -> Vec<u8> {
    simple_pack(&subtracted_from(bound, vector), width)
}

/// Runs BitUnpack (Algorithm 19) for each polynomial in `bytes`.
pub(super) fn unpack(bytes: &[u8], bound: u32, width: usize) -> Vec<Poly> {
    subtracted_from(bound, &simple_unpack(bytes, width))
}

/// Replaces each coefficient x by `bound` - x.
fn subtracted_from(bound: u32, vector: &[Poly]) -> Vec<Poly> {
    each(vector, |poly| Poly::new([bound; 256]) - poly)
}

/// Runs HintBitPack (Algorithm 20). `hint` must have at most omega ones.
///
/// The result lists the positions of the ones, row after row, and then where each row's list ends.
pub(super) fn pack_hint(params: &Params, hint: &[Poly]) -> Vec<u8> {
    let mut positions = Vec::new();
    let mut row_ends = Vec::new();
    for row in hint {
        positions.extend((0..=255u8).filter(|&position| row.0[usize::from(position)] != 0));
        row_ends.push(positions.len() as u8);
    }
    positions.resize(params.omega, 0);
    [positions, row_ends].concat()
}

/// Runs HintBitUnpack (Algorithm 21). It returns `None` for a malformed hint.
pub(super) fn unpack_hint(params: &Params, bytes: &[u8]) -> Option<Vec<Poly>> {
    let (positions, row_ends) = bytes.split_at(params.omega);
    let mut hint = Vec::new();
    let mut row_start = 0;
    for &row_end in row_ends {
        let row_end = usize::from(row_end);
        // This range does not exist if the ends go backwards, or past omega.
        let ones = positions.get(row_start..row_end)?;
        if !ones.is_sorted_by(|earlier, later| earlier < later) {
            return None;
        }
        let mut row = Poly::ZERO;
        for &position in ones {
            row.0[usize::from(position)] = 1;
        }
        hint.push(row);
        row_start = row_end;
    }
    let unused = &positions[row_start..];
    unused.iter().all(|&byte| byte == 0).then_some(hint)
}
