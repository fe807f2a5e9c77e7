//! Named stretches of a packed value.

use std::ops::Range;

/// A named stretch of bytes, such as `rho` or `t[1]`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// The standard's name for it.
    pub name: String,
    /// Where it lies.
    pub bytes: Range<usize>,
    /// For a polynomial, the bits of each of its 256 coefficients.
    pub coefficient_bits: Option<usize>,
}

/// Lays parts out one after the other.
#[derive(Default)]
pub(crate) struct Parts(pub Vec<Part>);

impl Parts {
    pub fn bytes(self, name: &str, len: usize) -> Self {
        self.push(name.to_owned(), len, None)
    }

    pub fn polynomial(self, name: &str, bits: usize) -> Self {
        self.push(name.to_owned(), 32 * bits, Some(bits))
    }

    pub fn vector(self, name: &str, count: usize, bits: usize) -> Self {
        (0..count).fold(self, |parts, index| parts.polynomial(&format!("{name}[{index}]"), bits))
    }

    fn push(mut self, name: String, len: usize, coefficient_bits: Option<usize>) -> Self {
        let start = self.0.last().map_or(0, |last| last.bytes.end);
        self.0.push(Part { name, bytes: start..start + len, coefficient_bits });
        self
    }
}
