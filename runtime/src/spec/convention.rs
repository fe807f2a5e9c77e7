//! How a lone block, such as an NTT, holds its polynomials, and how its results differ from the standard's.

use std::ops::RangeInclusive;

/// The bits of the index of one of 256 coefficients.
const INDEX_BITS: usize = 8;

/// All in which two right blocks for one operation can differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Convention {
    /// How each input lies in its buffer.
    pub input: Layout,
    /// How the result lies in its buffer.
    pub output: Layout,
    /// Within each run of this many coefficients, the first comes last. It is a power of two.
    pub first_on_top: usize,
    /// The result is the standard's times this, modulo q.
    pub factor: u32,
    /// The root of unity of the block's NTT.
    pub root: u32,
    /// The result replaces the first input.
    pub is_in_place: bool,
}

/// How the 256 coefficients of a polynomial lie in a buffer. They have no gaps, and the lowest bit is first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The bits of one coefficient, which are at most 64.
    pub bits: u32,
    /// The values that a coefficient may have. If some are negative, it is in two's complement.
    pub range: RangeInclusive<i64>,
    /// Which coefficient stands at which position.
    pub order: Order,
}

impl Layout {
    /// Returns the bytes of one polynomial.
    pub fn bytes(&self) -> usize {
        (self.bits as usize) << INDEX_BITS >> 3
    }

    /// Tells whether the coefficients are in two's complement.
    pub fn is_signed(&self) -> bool {
        *self.range.start() < 0
    }

    /// Returns all values that the bits of a coefficient can hold, as far as an `i64` does.
    pub fn whole_word(&self, is_signed: bool) -> RangeInclusive<i64> {
        let magnitude_bits = (self.bits - u32::from(is_signed)).min(i64::BITS - 1);
        let greatest = i64::MAX >> (i64::BITS - 1 - magnitude_bits);
        if is_signed { -greatest - 1..=greatest } else { 0..=greatest }
    }
}

/// An order of 256 coefficients. Entry k says which bit of a coefficient's index is bit k of its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order([u8; INDEX_BITS]);

impl Order {
    /// The order of FIPS 203 and 204, in which the NTT's outputs are already shuffled.
    pub const STANDARD: Self = Self([0, 1, 2, 3, 4, 5, 6, 7]);

    /// The orders that have a name in a manifest.
    pub const NAMED: [(&str, Self); 3] = [
        ("standard", Self::STANDARD),
        ("bit-reversed", Self([7, 6, 5, 4, 3, 2, 1, 0])),
        ("bit-reversed-pairs", Self([0, 7, 6, 5, 4, 3, 2, 1])),
    ];

    /// Makes an order of `bits`, if they are the numbers 0 to 7 in some order.
    pub fn new(bits: &[u8]) -> Option<Self> {
        let bits: [u8; INDEX_BITS] = bits.try_into().ok()?;
        Self::STANDARD.0.iter().all(|bit| bits.contains(bit)).then_some(Self(bits))
    }

    /// Returns its entries.
    pub fn bits(self) -> [u8; INDEX_BITS] {
        self.0
    }

    /// Returns its name in a manifest, if it has one.
    pub fn name(self) -> Option<&'static str> {
        Self::NAMED.into_iter().find(|(_, order)| *order == self).map(|(name, _)| name)
    }

    /// Returns the index of the coefficient that stands at `position`.
    pub fn index_at(self, position: usize) -> usize {
        (0..INDEX_BITS).map(|bit| (position >> bit & 1) << self.0[bit]).sum()
    }
}
