//! The parameters of one set in one revision, and the lengths that follow from them.

use pqcha_runtime::Parts;

use super::sets::{D, Edition, Q, Set};

/// A mistake inside the algorithm, which implementations are known to make.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Slip {
    DimensionsBeforeSeed,
    SwappedDimensions,
    SwappedIndices,
}

/// The parameters of FIPS 204, Table 1, and the lengths that differ between revisions.
#[derive(Clone, Copy)]
pub(super) struct Params {
    pub edition: Edition,
    pub slip: Option<Slip>,
    pub k: usize,
    pub l: usize,
    pub eta: u32,
    pub tau: usize,
    pub gamma1: u32,
    pub gamma2: u32,
    pub omega: usize,
    /// The bytes of the commitment hash.
    pub c_tilde_bytes: usize,
    /// The bytes of the public key's hash.
    pub tr_bytes: usize,
    /// The bytes of mu, and of the seed of the masks.
    pub mu_bytes: usize,
}

impl Params {
    pub fn new(set: &Set, edition: Edition) -> Self {
        let &Set { k, l, eta, tau, gamma1, gamma2, omega, lambda, .. } = set;
        let (c_tilde_bytes, tr_bytes, mu_bytes) = match edition {
            Edition::Dilithium30 => (32, 48, 48),
            Edition::Round3 => (32, 32, 64),
            Edition::Draft | Edition::Final => (lambda / 4, 64, 64),
        };
        Self {
            edition,
            slip: None,
            k,
            l,
            eta,
            tau,
            gamma1,
            gamma2,
            omega,
            c_tilde_bytes,
            tr_bytes,
            mu_bytes,
        }
    }

    pub fn beta(&self) -> u32 {
        self.tau as u32 * self.eta
    }

    /// Returns the least magnitude that a coefficient of z must not have.
    pub fn z_bound(&self) -> u32 {
        self.gamma1 - self.beta()
    }

    /// Returns the bits of a packed coefficient of s1 or s2.
    pub fn eta_bits(&self) -> usize {
        bitlen(2 * self.eta)
    }

    /// Returns the bits of a packed coefficient of z.
    pub fn z_bits(&self) -> usize {
        1 + bitlen(self.gamma1 - 1)
    }

    /// Returns the bits of a packed coefficient of w1.
    pub fn w1_bits(&self) -> usize {
        bitlen((Q - 1) / (2 * self.gamma2) - 1)
    }

    /// Returns where the positions of the hints begin in a signature. Their counts follow them.
    pub fn hints_start(&self) -> usize {
        self.c_tilde_bytes + 32 * self.l * self.z_bits()
    }

    pub fn signature_bytes(&self) -> usize {
        self.hints_start() + self.omega + self.k
    }

    /// Lays a secret key out (Algorithm 24).
    pub fn secret_key_parts(&self) -> Parts {
        let seeds = Parts::NONE.string("rho", 32).string("K", 32).string("tr", self.tr_bytes);
        let s1 = seeds.vector("s1", self.l, self.eta_bits());
        s1.vector("s2", self.k, self.eta_bits()).vector("t0", self.k, D)
    }
}

fn bitlen(x: u32) -> usize {
    x.ilog2() as usize + 1
}
