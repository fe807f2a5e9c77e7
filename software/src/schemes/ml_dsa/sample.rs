//! FIPS 204, section 7.3: pseudorandom sampling.

use shake::XofReader;

use super::encode::unpack;
use super::params::Params;
use super::poly::Poly;
use super::sets::{Edition, Q};
use crate::primitives::keccak::{Xof, shake128, shake256};

/// Algorithm 29. Before the final standard, only the first 32 bytes of `c_tilde` count.
pub(super) fn in_ball(p: &Params, c_tilde: &[u8]) -> Poly {
    let seed = if p.edition == Edition::Final { c_tilde } else { &c_tilde[..32] };
    let mut xof = shake256(&[seed]);
    let signs = u64::from_le_bytes(xof.array());
    let mut c = Poly::ZERO;
    for i in 256 - p.tau..256 {
        let j = loop {
            let [j] = xof.array().map(usize::from);
            if j <= i {
                break j;
            }
        };
        c.0[i] = c.0[j];
        c.0[j] = if signs >> (i + p.tau - 256) & 1 == 1 { Q - 1 } else { 1 };
    }
    c
}

/// Algorithms 30 and 32: the matrix in the NTT domain, row by row.
pub(super) fn expand_a(p: &Params, rho: &[u8]) -> Vec<Poly> {
    let entry = |r: usize, s: usize| {
        let mut xof = shake128(&[rho, &[s as u8, r as u8]]);
        super::poly::poly(std::array::from_fn(|_| {
            loop {
                let [b0, b1, b2] = xof.array();
                let z = u32::from_le_bytes([b0, b1, b2 % 128, 0]);
                if z < Q {
                    break z;
                }
            }
        }))
    };
    (0..p.k * p.l).map(|n| entry(n / p.l, n % p.l)).collect()
}

/// Algorithm 33: s1 and then s2, with the most bytes that one polynomial took.
pub(super) fn expand_s(p: &Params, seed: &[u8]) -> (Vec<Poly>, usize) {
    let one = |r: usize| {
        let parts = [seed, &(r as u16).to_le_bytes()];
        match p.edition {
            Edition::Dilithium30 => bounded(p.eta, shake128(&parts)),
            _ => bounded(p.eta, shake256(&parts)),
        }
    };
    let (polys, taken): (_, Vec<_>) = (0..p.l + p.k).map(one).unzip();
    (polys, taken.into_iter().max().unwrap_or(0))
}

/// Algorithms 15 and 31.
fn bounded(eta: u32, mut xof: Xof<impl XofReader>) -> (Poly, usize) {
    let (mut coefficients, mut j) = ([0; 256], 0);
    while j < 256 {
        let [z] = xof.array().map(i32::from);
        for b in [z % 16, z / 16] {
            let coefficient = match eta {
                2 if b < 15 => 2 - b % 5,
                4 if b < 9 => 4 - b,
                _ => continue,
            };
            if j < 256 {
                coefficients[j] = coefficient;
                j += 1;
            }
        }
    }
    (Poly::from_signed(coefficients), xof.taken)
}

/// Algorithm 34.
pub(super) fn expand_mask(p: &Params, seed: &[u8], kappa: usize) -> Vec<Poly> {
    let one =
        |r: usize| shake256(&[seed, &((kappa + r) as u16).to_le_bytes()]).bytes(32 * p.z_bits());
    unpack(&(0..p.l).flat_map(one).collect::<Vec<_>>(), p.gamma1, p.z_bits())
}
