//! The ring of FIPS 203, section 4.3, for the tests of lone blocks.

use crate::algorithm::Ring;
use crate::primitives::ring_3329::{Poly, Q, multiply};

pub(in crate::schemes) static RING: Ring = Ring {
    block_names: ["ml-kem-ntt", "ml-kem-intt", "ml-kem-pointwise", "ml-kem-product"],
    modulus: Q,
    root: Poly::ROOT,
    layers: Poly::LAYERS,
    montgomery_bits: &[16, 12, 13, 14, 18],
    ntt: |f| Poly::new(f).ntt().0,
    inverse_ntt: |f| Poly::new(f).inverse_ntt().0,
    multiply: |f, g| multiply(&Poly::new(f), &Poly::new(g)).0,
};
