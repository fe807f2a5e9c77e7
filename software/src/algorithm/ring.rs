//! The ring in which an algorithm computes, as far as the tests of a lone block need it.

/// The coefficients of a polynomial or of its NTT, each in [0, q).
pub(crate) type Residues = [u32; 256];

/// Z_q[X] / (X^256 + 1), with the transform that an algorithm's standard defines in it.
pub(crate) struct Ring {
    /// The names of its blocks: the NTT, its inverse, the product in the NTT domain, and the whole product.
    pub block_names: [&'static str; 4],
    /// The prime q.
    pub modulus: u32,
    /// The standard's root of unity, whose order is 2^(`layers` + 1).
    pub root: u32,
    /// The layers of the NTT. It leaves 2^`layers` residues of equally many coefficients.
    pub layers: u32,
    /// The exponents of the powers of two that designs take for Montgomery's R, the most usual first.
    pub montgomery_bits: &'static [i32],
    pub ntt: fn(Residues) -> Residues,
    pub inverse_ntt: fn(Residues) -> Residues,
    /// Multiplies two polynomials in the NTT domain.
    pub multiply: fn(Residues, Residues) -> Residues,
}

impl Ring {
    /// Returns the residue of `value`.
    pub fn reduce(&self, value: i64) -> u32 {
        value.rem_euclid(self.modulus.into()) as u32
    }

    pub fn times(&self, a: u32, b: u32) -> u32 {
        (u64::from(a) * u64::from(b) % u64::from(self.modulus)) as u32
    }

    /// Raises `base`, which is not 0, to `exponent`, which may be negative.
    pub fn power(&self, base: u32, exponent: i64) -> u32 {
        // By Fermat's little theorem, exponents count modulo q - 1.
        let exponent = exponent.rem_euclid(i64::from(self.modulus) - 1) as u64;
        raise(1, base, exponent, |a, b| self.times(a, b))
    }

    /// Lists the roots of unity with which an NTT can be made. Entry i is the standard's to the power 2 i + 1.
    pub fn roots(&self) -> impl Iterator<Item = u32> {
        let square = self.times(self.root, self.root);
        std::iter::successors(Some(self.root), move |&root| Some(self.times(root, square)))
            .take(1 << self.layers)
    }

    /// Returns how many coefficients of the NTT domain belong together.
    pub fn residue_length(&self) -> usize {
        256 >> self.layers
    }

    /// Returns 1 / `f` in the NTT domain. A residue that is 0 stays 0.
    pub fn reciprocal(&self, f: Residues) -> Residues {
        // Each residue lies in a field, whose other elements are a group of this order.
        let order = u64::from(self.modulus).pow(self.residue_length() as u32) - 1;
        let one = std::array::from_fn(|index| u32::from(index % self.residue_length() == 0));
        raise(one, f, order - 1, self.multiply)
    }
}

/// Raises `base` to `exponent` by squaring and multiplying.
fn raise<T: Copy>(one: T, base: T, exponent: u64, times: impl Fn(T, T) -> T) -> T {
    let mut result = one;
    for bit in (0..u64::BITS - exponent.leading_zeros()).rev() {
        result = times(result, result);
        if exponent >> bit & 1 == 1 {
            result = times(result, base);
        }
    }
    result
}
