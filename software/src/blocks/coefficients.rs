//! Takes coefficients to and from a block's buffer, and finds which one stands at which position.

use std::array::from_fn;
use std::ops::RangeInclusive;

use pqcha_runtime::spec::{Convention, Layout};

use super::Block;
use crate::algorithm::Ring;

/// The coefficients of a polynomial, as the integers that a block takes or gives.
pub(super) type Values = [i64; 256];

/// For each position in a buffer, the standard's index of the coefficient that stands there.
pub(super) type Indices = [usize; 256];

/// Lays `values` out with `layout.bits` bits each, the lowest bit first.
pub(super) fn encode(values: &Values, layout: &Layout) -> Vec<u8> {
    let mask = u64::MAX >> (u64::BITS - layout.bits);
    let mut bytes = Vec::with_capacity(layout.bytes());
    let mut pending = 0u128;
    let mut pending_bits = 0;
    for &value in values {
        pending |= u128::from(value as u64 & mask) << pending_bits;
        pending_bits += layout.bits;
        while pending_bits >= 8 {
            bytes.push(pending as u8);
            pending >>= 8;
            pending_bits -= 8;
        }
    }
    bytes
}

/// Reads what [`encode`] has laid out. Missing bytes count as 0.
pub(super) fn decode(bytes: &[u8], layout: &Layout) -> Values {
    let unused_bits = u64::BITS - layout.bits;
    let mut bytes = bytes.iter().copied();
    let mut pending = 0u128;
    let mut pending_bits = 0;
    from_fn(|_| {
        while pending_bits < layout.bits {
            pending |= u128::from(bytes.next().unwrap_or(0)) << pending_bits;
            pending_bits += 8;
        }
        let on_top = (pending as u64) << unused_bits;
        pending >>= layout.bits;
        pending_bits -= layout.bits;
        if layout.is_signed() {
            on_top as i64 >> unused_bits
        } else {
            (on_top >> unused_bits) as i64
        }
    })
}

/// Returns one value in `range` that has `residue`. It is the residue itself if that is in the range.
pub(super) fn representative(ring: &Ring, residue: u32, range: &RangeInclusive<i64>) -> i64 {
    let least = *range.start();
    if range.contains(&residue.into()) {
        return residue.into();
    }
    least + i64::from(ring.reduce(i64::from(residue) - i64::from(ring.reduce(least))))
}

impl Block {
    pub(super) fn input_indices(self, convention: &Convention) -> Indices {
        self.indices(convention, &convention.input, self.operation.takes_ntt_domain())
    }

    pub(super) fn output_indices(self, convention: &Convention) -> Indices {
        self.indices(convention, &convention.output, self.operation.gives_ntt_domain())
    }

    fn indices(self, convention: &Convention, layout: &Layout, is_ntt_domain: bool) -> Indices {
        let own =
            from_fn(|position| layout.order.index_at(position ^ (convention.first_on_top - 1)));
        if is_ntt_domain { under_standard_root(self.ring(), convention.root, own) } else { own }
    }
}

/// Turns `indices` of the NTT with `root` into those at which the standard's NTT has the same values.
///
/// Residue i of an NTT is taken at the root to the power 2 BitRev(i) + 1. Any other root is an odd
/// power of the standard's, so its NTT has the same residues in another order.
fn under_standard_root(ring: &Ring, root: u32, indices: Indices) -> Indices {
    let root_exponent = 2 * ring.roots().position(|known| known == root).unwrap_or(0) + 1;
    let reversed = |residue: usize| residue.reverse_bits() >> (usize::BITS - ring.layers);
    let length = ring.residue_length();
    indices.map(|index| {
        let exponent = root_exponent * (2 * reversed(index / length) + 1) % (2 << ring.layers);
        reversed(exponent / 2) * length + index % length
    })
}
