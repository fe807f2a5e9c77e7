//! Z_q[X] / (X^256 + 1) and its number-theoretic transform, for the moduli of both standards.

use std::array::from_fn;
use std::ops::{Add, Sub};

/// A polynomial or its NTT, with coefficients in [0, `Q`).
///
/// `ZETA` is a root of unity of order 2^(`LAYERS` + 1), so the NTT has `LAYERS` layers.
#[derive(Clone, Copy)]
pub(crate) struct Poly<const Q: u32, const ZETA: u32, const LAYERS: u32>(pub [u32; 256]);

impl<const Q: u32, const ZETA: u32, const LAYERS: u32> Poly<Q, ZETA, LAYERS> {
    pub const ZERO: Self = Self([0; 256]);
    pub const ROOT: u32 = ZETA;
    pub const LAYERS: u32 = LAYERS;

    /// The twiddle factors. Entry i is ZETA^BitRev(i), for i below 2^`LAYERS`.
    pub const ZETAS: [u32; 256] = {
        let mut table = [0; 256];
        let mut i = 0u32;
        while i < 1 << LAYERS {
            table[i as usize] = Self::power(ZETA, i.reverse_bits() >> (32 - LAYERS));
            i += 1;
        }
        table
    };

    pub const fn new(coefficients: [u32; 256]) -> Self {
        Self(coefficients)
    }

    /// Multiplies two coefficients.
    pub const fn times(a: u32, b: u32) -> u32 {
        (a as u64 * b as u64 % Q as u64) as u32
    }

    /// Adds two numbers whose sum is below 2 `Q`, and reduces that sum.
    pub fn plus(a: u32, b: u32) -> u32 {
        let sum = a + b;
        // Below Q the difference wraps around and is the greater. This form is vectorised.
        sum.min(sum.wrapping_sub(Q))
    }

    /// Subtracts two coefficients.
    pub fn minus(a: u32, b: u32) -> u32 {
        Self::plus(a, Q - b)
    }

    const fn power(base: u32, exponent: u32) -> u32 {
        if exponent == 0 {
            return 1;
        }
        let root = Self::power(base, exponent / 2);
        let square = Self::times(root, root);
        if exponent % 2 == 1 { Self::times(square, base) } else { square }
    }

    /// Returns 1 / `a`, by Fermat's little theorem. For 0 it returns 0.
    pub const fn inverse_of(a: u32) -> u32 {
        Self::power(a, Q - 2)
    }

    /// Makes a polynomial from integers in (-`Q`, `Q`).
    pub fn from_signed(values: [i32; 256]) -> Self {
        Self(values.map(|value| Self::plus(value.wrapping_add(Q as i32) as u32, 0)))
    }

    /// Transforms it, with Cooley-Tukey butterflies (FIPS 203, Algorithm 9; FIPS 204, Algorithm 41).
    pub fn ntt(mut self) -> Self {
        for layer in 0..LAYERS {
            let len = 128 >> layer;
            for (block, zeta) in self.0.chunks_exact_mut(2 * len).zip(&Self::ZETAS[1 << layer..]) {
                let (low, high) = block.split_at_mut(len);
                for (a, b) in low.iter_mut().zip(high) {
                    let t = Self::times(*zeta, *b);
                    *b = Self::minus(*a, t);
                    *a = Self::plus(*a, t);
                }
            }
        }
        self
    }

    /// Transforms it back, with Gentleman-Sande butterflies (FIPS 203, Algorithm 10; FIPS 204,
    /// Algorithm 42).
    pub fn inverse_ntt(mut self) -> Self {
        for layer in (0..LAYERS).rev() {
            let len = 128 >> layer;
            let zetas = Self::ZETAS[..2 << layer].iter().rev();
            for (block, zeta) in self.0.chunks_exact_mut(2 * len).zip(zetas) {
                let (low, high) = block.split_at_mut(len);
                for (a, b) in low.iter_mut().zip(high) {
                    let t = *a;
                    *a = Self::plus(t, *b);
                    *b = Self::times(*zeta, Self::minus(*b, t));
                }
            }
        }
        // Each layer has doubled the values.
        let scale = const { Self::inverse_of(1 << LAYERS) };
        Self(self.0.map(|a| Self::times(a, scale)))
    }
}

impl<const Q: u32, const ZETA: u32, const LAYERS: u32> Add for Poly<Q, ZETA, LAYERS> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(from_fn(|i| Self::plus(self.0[i], other.0[i])))
    }
}

impl<const Q: u32, const ZETA: u32, const LAYERS: u32> Sub for Poly<Q, ZETA, LAYERS> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(from_fn(|i| Self::minus(self.0[i], other.0[i])))
    }
}
