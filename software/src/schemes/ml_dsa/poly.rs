//! FIPS 204, sections 7.4 and 7.6: rounding, and arithmetic on vectors of polynomials.

use std::array::from_fn;

use super::sets::{D, Q};

pub(super) type Poly = crate::primitives::ring::Poly<Q, 1753, 8>;

pub(super) fn poly(coefficients: [u32; 256]) -> Poly {
    crate::primitives::ring::Poly(coefficients)
}

/// Applies `f` to every polynomial.
pub(super) fn each(v: &[Poly], f: impl Fn(Poly) -> Poly) -> Vec<Poly> {
    v.iter().copied().map(f).collect()
}

/// Applies `f` to every pair of polynomials.
pub(super) fn pairwise(u: &[Poly], v: &[Poly], f: impl Fn(Poly, Poly) -> Poly) -> Vec<Poly> {
    u.iter().zip(v).map(|(a, b)| f(*a, *b)).collect()
}

/// Algorithm 45.
pub(super) fn multiply(a: &Poly, b: &Poly) -> Poly {
    poly(from_fn(|i| Poly::times(a.0[i], b.0[i])))
}

/// Algorithm 48, with the matrix row by row.
pub(super) fn matrix_times(matrix: &[Poly], v: &[Poly]) -> Vec<Poly> {
    let dot = |row: &[Poly]| row.iter().zip(v).fold(Poly::ZERO, |sum, (a, b)| sum + multiply(a, b));
    matrix.chunks(v.len()).map(dot).collect()
}

/// The infinity norm (section 2.3).
pub(super) fn norm(v: &[Poly]) -> u32 {
    v.iter().flat_map(|poly| &poly.0).map(|&x| x.min(Q - x)).max().unwrap_or(0)
}

/// r mod± alpha, for an even alpha.
fn centred(r: u32, alpha: u32) -> i32 {
    let low = r % alpha;
    if low > alpha / 2 { low as i32 - alpha as i32 } else { low as i32 }
}

/// Algorithm 35: t1 and t0.
pub(super) fn power2round(t: Poly) -> (Poly, Poly) {
    let low = t.0.map(|r| centred(r, 1 << D));
    (poly(from_fn(|i| (t.0[i] as i32 - low[i]) as u32 >> D)), Poly::from_signed(low))
}

/// Algorithm 36.
fn decompose(r: u32, gamma2: u32) -> (u32, i32) {
    let r0 = centred(r, 2 * gamma2);
    let rounded = (r as i32 - r0) as u32;
    if rounded == Q - 1 { (0, r0 - 1) } else { (rounded / (2 * gamma2), r0) }
}

/// Algorithm 37.
pub(super) fn high_bits(r: Poly, gamma2: u32) -> Poly {
    poly(r.0.map(|r| decompose(r, gamma2).0))
}

/// Algorithm 38.
pub(super) fn low_bits(r: Poly, gamma2: u32) -> Poly {
    Poly::from_signed(r.0.map(|r| decompose(r, gamma2).1))
}

/// Algorithm 39.
pub(super) fn make_hint(z: Poly, r: Poly, gamma2: u32) -> Poly {
    let (before, after) = (high_bits(r, gamma2), high_bits(r + z, gamma2));
    poly(from_fn(|i| u32::from(before.0[i] != after.0[i])))
}

/// Algorithm 40.
pub(super) fn use_hint(h: Poly, r: Poly, gamma2: u32) -> Poly {
    let m = (Q - 1) / (2 * gamma2);
    poly(from_fn(|i| match decompose(r.0[i], gamma2) {
        (r1, _) if h.0[i] == 0 => r1,
        (r1, r0) if r0 > 0 => (r1 + 1) % m,
        (r1, _) => (r1 + m - 1) % m,
    }))
}
