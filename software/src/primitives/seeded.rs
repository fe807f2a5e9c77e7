//! Repeatable test inputs.

use crate::primitives::keccak::{Xof, shake256};

/// A stream of bytes that depends only on a seed and a label: SHAKE256(seed || label), with the
/// seed as 8 little-endian bytes. It is for test inputs, and never for real keys.
pub struct Seeded(Xof<shake::Shake256Reader>);

impl Seeded {
    /// Starts the stream for `seed` and `label`.
    pub fn new(seed: u64, label: &str) -> Self {
        Self(shake256(&[&seed.to_le_bytes(), label.as_bytes()]))
    }

    /// Returns the next `len` bytes.
    pub fn bytes(&mut self, len: usize) -> Vec<u8> {
        self.0.bytes(len)
    }

    /// Returns a number below `bound`, or 0 if `bound` is 0.
    pub fn below(&mut self, bound: usize) -> usize {
        (u64::from_le_bytes(self.0.array()) % bound.max(1) as u64) as usize
    }
}
