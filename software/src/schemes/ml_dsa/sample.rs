//! FIPS 204, section 7.3: pseudorandom sampling.

use shake::XofReader;

use super::encode::unpack;
use super::params::{Params, Slip};
use super::poly::Poly;
use super::sets::{Edition, Q};
use crate::primitives::keccak::{Xof, shake128, shake256};

/// Runs SampleInBall (Algorithm 29), which gives the challenge: tau coefficients of 1 or -1.
pub(super) fn in_ball(params: &Params, c_tilde: &[u8]) -> Poly {
    // Before the final standard, only the first 32 bytes count.
    let seed = if params.edition == Edition::Final { c_tilde } else { &c_tilde[..32] };
    let mut xof = shake256(&[seed]);
    let mut signs = u64::from_le_bytes(xof.array());
    let mut c = Poly::ZERO;
    for i in 256 - params.tau..256 {
        let j = loop {
            let [candidate] = xof.array().map(usize::from);
            if candidate <= i {
                break candidate;
            }
        };
        c.0[i] = c.0[j];
        c.0[j] = if signs & 1 == 1 { Q - 1 } else { 1 };
        signs >>= 1;
    }
    c
}

/// Runs ExpandA (Algorithm 32), which gives the matrix in the NTT domain, row by row.
pub(super) fn expand_a(params: &Params, rho: &[u8]) -> Vec<Poly> {
    let mut matrix = Vec::with_capacity(params.k * params.l);
    for row in 0..params.k as u8 {
        for column in 0..params.l as u8 {
            let is_swapped = params.slip == Some(Slip::SwappedIndices);
            let indices = if is_swapped { [row, column] } else { [column, row] };
            matrix.push(uniform(shake128(&[rho, &indices])));
        }
    }
    matrix
}

/// Runs RejNTTPoly (Algorithm 30).
fn uniform(mut xof: Xof<impl XofReader>) -> Poly {
    let mut poly = Poly::ZERO;
    let mut filled = 0;
    while filled < 256 {
        let [b0, b1, b2] = xof.array();
        let candidate = u32::from_le_bytes([b0, b1, b2 % 128, 0]);
        if candidate < Q {
            poly.0[filled] = candidate;
            filled += 1;
        }
    }
    poly
}

/// Runs ExpandS (Algorithm 33). Returns s1 and then s2, and the most bytes that one polynomial took.
pub(super) fn expand_s(params: &Params, seed: &[u8]) -> (Vec<Poly>, usize) {
    let mut polys = Vec::new();
    let mut longest = 0;
    for index in 0..(params.l + params.k) as u16 {
        let parts = [seed, &index.to_le_bytes()];
        let (poly, taken) = match params.edition {
            Edition::Dilithium30 => bounded(params.eta, shake128(&parts)),
            _ => bounded(params.eta, shake256(&parts)),
        };
        polys.push(poly);
        longest = longest.max(taken);
    }
    (polys, longest)
}

/// Runs RejBoundedPoly (Algorithms 15 and 31). Returns the polynomial and the bytes that it took.
fn bounded(eta: u32, mut xof: Xof<impl XofReader>) -> (Poly, usize) {
    let mut coefficients = [0; 256];
    let mut filled = 0;
    while filled < 256 {
        let [byte] = xof.array().map(i32::from);
        for half in [byte % 16, byte / 16] {
            let coefficient = match eta {
                2 if half < 15 => 2 - half % 5,
                4 if half < 9 => 4 - half,
                _ => continue,
            };
            if filled < 256 {
                coefficients[filled] = coefficient;
                filled += 1;
            }
        }
    }
    (Poly::from_signed(coefficients), xof.taken)
}

/// Runs ExpandMask (Algorithm 34), which gives the mask y of one attempt.
pub(super) fn expand_mask(params: &Params, seed: &[u8], kappa: usize) -> Vec<Poly> {
    let mut bytes = Vec::new();
    for index in kappa..kappa + params.l {
        let mut xof = shake256(&[seed, &(index as u16).to_le_bytes()]);
        bytes.extend(xof.bytes(32 * params.z_bits()));
    }
    unpack(&bytes, params.gamma1, params.z_bits())
}
