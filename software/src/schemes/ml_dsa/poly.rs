//! FIPS 204, sections 7.4 and 7.6: rounding, and arithmetic on vectors of polynomials.

use std::array::from_fn;

use super::sets::{D, Q};

/// 1753 is a root of unity of order 512, so the NTT has all 8 layers.
pub(super) type Poly = crate::primitives::ring::Poly<Q, 1753, 8>;

/// Applies `function` to every polynomial.
pub(super) fn each(vector: &[Poly], function: impl Fn(Poly) -> Poly) -> Vec<Poly> {
    vector.iter().copied().map(function).collect()
}

/// Applies `function` to the polynomials that have the same place in two vectors.
pub(super) fn pairwise(
    left: &[Poly],
    right: &[Poly],
    function: impl Fn(Poly, Poly) -> Poly,
) -> Vec<Poly> {
    left.iter().zip(right).map(|(a, b)| function(*a, *b)).collect()
}

/// Runs MultiplyNTT (Algorithm 45).
pub(super) fn multiply(a: &Poly, b: &Poly) -> Poly {
    Poly::new(from_fn(|i| Poly::times(a.0[i], b.0[i])))
}

/// Runs MatrixVectorNTT (Algorithm 48). The matrix is given row by row.
pub(super) fn matrix_times(matrix: &[Poly], vector: &[Poly]) -> Vec<Poly> {
    let dot_product =
        |row: &[Poly]| row.iter().zip(vector).fold(Poly::ZERO, |sum, (a, b)| sum + multiply(a, b));
    matrix.chunks(vector.len()).map(dot_product).collect()
}

/// Returns the infinity norm (section 2.3), which is the greatest magnitude of a coefficient.
pub(super) fn norm(vector: &[Poly]) -> u32 {
    vector.iter().flat_map(|poly| &poly.0).map(|&x| x.min(Q - x)).max().unwrap_or(0)
}

/// Returns r mod± alpha, for an even alpha.
fn centred(r: u32, alpha: u32) -> i32 {
    let low = r % alpha;
    if low > alpha / 2 { low as i32 - alpha as i32 } else { low as i32 }
}

/// Runs Power2Round (Algorithm 35) on each coefficient, and returns t1 and t0.
pub(super) fn power2round(t: Poly) -> (Poly, Poly) {
    let low = t.0.map(|r| centred(r, 1 << D));
    let high = from_fn(|i| (t.0[i] as i32 - low[i]) as u32 >> D);
    (Poly::new(high), Poly::from_signed(low))
}

/// The two parts of a coefficient r, which is r1 * 2 gamma2 + r0 modulo q.
struct Decomposed {
    r1: u32,
    r0: i32,
}

/// Runs Decompose (Algorithm 36).
fn decompose(r: u32, gamma2: u32) -> Decomposed {
    let r0 = centred(r, 2 * gamma2);
    let rounded = (r as i32 - r0) as u32;
    if rounded == Q - 1 {
        Decomposed { r1: 0, r0: r0 - 1 }
    } else {
        Decomposed { r1: rounded / (2 * gamma2), r0 }
    }
}

/// Runs HighBits (Algorithm 37) on each coefficient.
pub(super) fn high_bits(r: Poly, gamma2: u32) -> Poly {
    Poly::new(r.0.map(|r| decompose(r, gamma2).r1))
}

/// Runs LowBits (Algorithm 38) on each coefficient.
pub(super) fn low_bits(r: Poly, gamma2: u32) -> Poly {
    Poly::from_signed(r.0.map(|r| decompose(r, gamma2).r0))
}

/// Runs MakeHint (Algorithm 39). A coefficient is 1 where adding z changes the high bits of r.
pub(super) fn make_hint(z: Poly, r: Poly, gamma2: u32) -> Poly {
    let before = high_bits(r, gamma2);
    let after = high_bits(r + z, gamma2);
    Poly::new(from_fn(|i| u32::from(before.0[i] != after.0[i])))
}

/// Runs UseHint (Algorithm 40) on each coefficient.
pub(super) fn use_hint(hint: Poly, r: Poly, gamma2: u32) -> Poly {
    let m = (Q - 1) / (2 * gamma2);
    Poly::new(from_fn(|i| {
        let Decomposed { r1, r0 } = decompose(r.0[i], gamma2);
        if hint.0[i] == 0 {
            r1
        } else if r0 > 0 {
            (r1 + 1) % m
        } else {
            (r1 + m - 1) % m
        }
    }))
}
