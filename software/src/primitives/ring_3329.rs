//! The ring with q = 3329, in which both ML-KEM and the ring PE compute.

use std::array::from_fn;

use super::ring;

pub(crate) const Q: u32 = 3329;

/// 17 is a root of unity of order 256, so the NTT has 7 layers and leaves pairs of coefficients.
pub(crate) type Poly = ring::Poly<Q, 17, 7>;

/// Returns the sum of the products of two vectors in the NTT domain.
pub(crate) fn dot(left: &[Poly], right: &[Poly]) -> Poly {
    left.iter().zip(right).fold(Poly::ZERO, |sum, (f, g)| sum + multiply(f, g))
}

/// Returns 1 / `f` in the NTT domain, if there is such a polynomial.
pub(crate) fn reciprocal(f: &Poly) -> Option<Poly> {
    // For each pair, (a + b X) (a - b X) is a number, which stands in the pair's first place.
    let conjugate =
        Poly::new(from_fn(|i| if i % 2 == 0 { f.0[i] } else { Poly::minus(0, f.0[i]) }));
    let norms = multiply(f, &conjugate);
    let inverses: Vec<u32> = norms.0.into_iter().step_by(2).map(Poly::inverse_of).collect();
    let reciprocal = Poly::new(from_fn(|i| Poly::times(conjugate.0[i], inverses[i / 2])));
    (!inverses.contains(&0)).then_some(reciprocal)
}

/// Multiplies two polynomials in the NTT domain (FIPS 203, Algorithms 11 and 12).
pub(crate) fn multiply(f: &Poly, g: &Poly) -> Poly {
    let mut h = Poly::ZERO;
    for i in 0..128 {
        // gamma is zeta^(2 BitRev7(i) + 1).
        let zeta = Poly::ZETAS[64 + i / 2];
        let gamma = if i % 2 == 0 { zeta } else { Q - zeta };
        let [a0, a1] = [f.0[2 * i], f.0[2 * i + 1]];
        let [b0, b1] = [g.0[2 * i], g.0[2 * i + 1]];
        h.0[2 * i] = (a0 * b0 + a1 * b1 % Q * gamma) % Q;
        h.0[2 * i + 1] = (a0 * b1 + a1 * b0) % Q;
    }
    h
}
