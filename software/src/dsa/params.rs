//! FIPS 204, Table 1, and the lengths that differ between revisions.

use crate::Revision;
use crate::part::Parts;

pub(super) const Q: u32 = 8_380_417;

/// Bits dropped from t.
pub(super) const D: usize = 13;

pub(crate) struct Params {
    pub(super) revision: Revision,
    pub(super) k: usize,
    pub(super) l: usize,
    pub(super) eta: u32,
    pub(super) tau: usize,
    pub(super) gamma1: u32,
    pub(super) gamma2: u32,
    pub(super) omega: usize,
    /// Bytes of the commitment hash: lambda / 4 since the draft, 32 before.
    pub(super) c_tilde_bytes: usize,
    pub(super) tr_bytes: usize,
    /// Bytes of mu, and of the seed of the masks.
    pub(super) mu_bytes: usize,
}

impl Params {
    pub(crate) fn new(category: u8, revision: Revision) -> Self {
        let (k, l, eta, tau, gamma1, gamma2, omega, lambda) = match category {
            2 => (4, 4, 2, 39, 1 << 17, (Q - 1) / 88, 80, 128),
            3 => (6, 5, 4, 49, 1 << 19, (Q - 1) / 32, 55, 192),
            _ => (8, 7, 2, 60, 1 << 19, (Q - 1) / 32, 75, 256),
        };
        let (c_tilde_bytes, tr_bytes, mu_bytes) = match revision {
            Revision::Dilithium30 => (32, 48, 48),
            Revision::Round3 => (32, 32, 64),
            _ => (lambda / 4, 64, 64),
        };
        Self { revision, k, l, eta, tau, gamma1, gamma2, omega, c_tilde_bytes, tr_bytes, mu_bytes }
    }

    pub(super) fn beta(&self) -> u32 {
        self.tau as u32 * self.eta
    }

    pub(super) fn eta_bits(&self) -> usize {
        bitlen(2 * self.eta)
    }

    pub(super) fn z_bits(&self) -> usize {
        1 + bitlen(self.gamma1 - 1)
    }

    pub(super) fn w1_bits(&self) -> usize {
        bitlen((Q - 1) / (2 * self.gamma2) - 1)
    }

    pub(crate) fn parts(&self, field: &str) -> Parts {
        let (parts, k, l) = (Parts::default(), self.k, self.l);
        match field {
            "pk" => parts.bytes("rho", 32).vector("t1", k, 10),
            "sk" => {
                let seeds = parts.bytes("rho", 32).bytes("K", 32).bytes("tr", self.tr_bytes);
                seeds
                    .vector("s1", l, self.eta_bits())
                    .vector("s2", k, self.eta_bits())
                    .vector("t0", k, D)
            }
            "sm" => {
                let body = parts.bytes("c_tilde", self.c_tilde_bytes).vector("z", l, self.z_bits());
                body.bytes("the hints", self.omega).bytes("the counts of the hints", k)
            }
            _ => parts,
        }
    }

    pub(super) fn signature_bytes(&self) -> usize {
        self.c_tilde_bytes + 32 * self.l * self.z_bits() + self.omega + self.k
    }
}

fn bitlen(x: u32) -> usize {
    x.ilog2() as usize + 1
}
