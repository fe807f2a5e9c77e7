//! Verification (FIPS 204, 6.3).

use pqcha_runtime::Refusal;

use super::encode::{simple_unpack, unpack, unpack_hint};
use super::keys::T1_BITS;
use super::message::Message;
use super::params::Params;
use super::poly::{Poly, each, matrix_times, multiply, norm, pairwise, use_hint};
use super::sample;
use super::sets::D;
use crate::algorithm::Trace;
use crate::primitives::keccak::shake256;

impl Params {
    /// Runs ML-DSA.Verify_internal (Algorithm 8) on `sm`, which is a signature and then its message.
    /// Returns the message if the signature is valid.
    pub fn open<'a>(
        &self,
        pk: &[u8],
        prefix: Option<&[u8]>,
        sm: &'a [u8],
        trace: &mut Trace,
    ) -> Result<&'a [u8], Refusal> {
        let (signature, body) =
            sm.split_at_checked(self.signature_bytes()).ok_or(Refusal::Signature)?;
        let (rest, packed_hint) = signature.split_at(self.hints_start());
        let (c_tilde, packed_z) = rest.split_at(self.c_tilde_bytes);
        let z = unpack(packed_z, self.gamma1, self.z_bits());
        let hint = unpack_hint(self, packed_hint).ok_or(Refusal::Signature)?;
        let z_norm = norm(&z);
        // The rest cannot make such a signature valid. Only a trace has a use for it.
        if z_norm >= self.z_bound() && !trace.is_on() {
            return Err(Refusal::Signature);
        }
        let (rho, packed_t1) = pk.split_at(32);
        let t1 = simple_unpack(packed_t1, T1_BITS);

        let a_hat = sample::expand_a(self, rho);
        let tr = shake256(&[pk]).bytes(self.tr_bytes);
        let mu = self.mu(&tr, Message { prefix, body });
        let c = sample::in_ball(self, c_tilde);
        let c_hat = c.ntt();
        let scaled_t1 = each(&t1, |t1| Poly::new(t1.0.map(|coefficient| coefficient << D)));
        let ct1_hat = each(&scaled_t1, |scaled| multiply(&c_hat, &scaled.ntt()));
        let az_hat = matrix_times(&a_hat, &each(&z, Poly::ntt));
        let w_approx = pairwise(&az_hat, &ct1_hat, |az, ct1| (az - ct1).inverse_ntt());
        let w1_prime = pairwise(&hint, &w_approx, |h, w| use_hint(h, w, self.gamma2));
        let c_tilde_prime = self.commitment_hash(&mu, &w1_prime);

        trace.polys("t1", &t1);
        trace.polys("z", &z);
        trace.polys("h", &hint);
        trace.polys("A_hat", &a_hat);
        trace.bytes("tr", &tr);
        trace.bytes("mu", &mu);
        trace.polys("c", &[c]);
        trace.polys("w_approx", &w_approx);
        trace.polys("w1_prime", &w1_prime);
        trace.bytes("c_tilde_prime", &c_tilde_prime);
        trace.count("z_norm", z_norm as usize);

        let is_valid = z_norm < self.z_bound() && c_tilde_prime == c_tilde;
        if is_valid { Ok(body) } else { Err(Refusal::Signature) }
    }

    /// Tells whether `signature`, which must have the right length, ends in well-formed hints.
    pub fn ends_in_hints(&self, signature: &[u8]) -> bool {
        let hints_start = signature.len() - self.omega - self.k;
        unpack_hint(self, &signature[hints_start..]).is_some()
    }
}
