//! The ring of FIPS 204, sections 7.5 and 7.6, for the tests of lone blocks.

use super::poly::{Poly, multiply};
use super::sets::Q;
use crate::algorithm::Ring;

pub(in crate::schemes) static RING: Ring = Ring {
    block_names: ["ml-dsa-ntt", "ml-dsa-intt", "ml-dsa-pointwise", "ml-dsa-product"],
    modulus: Q,
    root: Poly::ROOT,
    layers: Poly::LAYERS,
    montgomery_bits: &[32, 23, 24, 25, 26],
    ntt: |w| Poly::new(w).ntt().0,
    inverse_ntt: |w| Poly::new(w).inverse_ntt().0,
    multiply: |a, b| multiply(&Poly::new(a), &Poly::new(b)).0,
};
