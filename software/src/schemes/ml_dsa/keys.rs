//! Key generation (FIPS 204, 6.1), and the decoding of a secret key.

use pqcha_runtime::Refusal;

use super::encode::{pack, simple_pack, unpack};
use super::params::{Params, Slip};
use super::poly::{Poly, each, matrix_times, norm, pairwise, power2round};
use super::sample;
use super::sets::{D, Edition};
use crate::algorithm::Trace;
use crate::primitives::keccak::shake256;

/// The bits of a packed coefficient of t1.
pub(super) const T1_BITS: usize = 10;

/// No coefficient of t0 is above this.
pub(super) const T0_BOUND: u32 = 1 << (D - 1);

/// A decoded secret key.
pub(super) struct SecretKey<'a> {
    pub rho: &'a [u8],
    /// The standard's K, from which the masks are derived.
    pub signing_seed: &'a [u8],
    pub tr: &'a [u8],
    /// The polynomials of s1, and then those of s2.
    pub s: Vec<Poly>,
    pub t0: Vec<Poly>,
}

impl Params {
    /// Runs ML-DSA.KeyGen_internal (Algorithm 6), and returns the public and the secret key.
    pub fn generate_keys(&self, xi: &[u8], trace: &mut Trace) -> (Vec<u8>, Vec<u8>) {
        let k = self.k as u8;
        let l = self.l as u8;
        // Only the final standard hashes k and l along with the seed.
        let mut seeds = match (self.edition, self.slip) {
            (_, Some(Slip::DimensionsBeforeSeed)) => shake256(&[&[k, l], xi]),
            (_, Some(Slip::SwappedDimensions)) => shake256(&[xi, &[l, k]]),
            (Edition::Final, _) => shake256(&[xi, &[k, l]]),
            _ => shake256(&[xi]),
        };
        let rho = seeds.bytes(32);
        let rho_prime = seeds.bytes(if self.edition == Edition::Dilithium30 { 32 } else { 64 });
        let signing_seed = seeds.bytes(32);
        let (s, longest_sampling) = sample::expand_s(self, &rho_prime);

        trace.bytes("xi", xi);
        trace.bytes("rho", &rho);
        trace.bytes("rho_prime", &rho_prime);
        trace.bytes("K", &signing_seed);
        trace.count("longest_sampling_bytes", longest_sampling);
        self.keys_from(&rho, &signing_seed, &s, trace)
    }

    /// Runs the rest of Algorithm 6, once s1 and s2 have been sampled. `s` holds both.
    pub fn keys_from(
        &self,
        rho: &[u8],
        signing_seed: &[u8],
        s: &[Poly],
        trace: &mut Trace,
    ) -> (Vec<u8>, Vec<u8>) {
        let a_hat = sample::expand_a(self, rho);
        let (s1, s2) = s.split_at(self.l);
        let s1_hat = each(s1, Poly::ntt);
        let a_s1_hat = matrix_times(&a_hat, &s1_hat);
        let t = pairwise(&a_s1_hat, s2, |a_s1_hat, s2| a_s1_hat.inverse_ntt() + s2);
        let (t1, t0): (Vec<_>, Vec<_>) = t.iter().copied().map(power2round).unzip();
        let pk = [rho, &simple_pack(&t1, T1_BITS)].concat();
        let tr = shake256(&[&pk]).bytes(self.tr_bytes);

        trace.polys("A_hat", &a_hat);
        trace.polys("s1", s1);
        trace.polys("s2", s2);
        trace.polys("s1_hat", &s1_hat);
        trace.polys("t", &t);
        trace.polys("t1", &t1);
        trace.polys("t0", &t0);
        trace.bytes("tr", &tr);

        let packed_s = pack(s, self.eta, self.eta_bits());
        let packed_t0 = pack(&t0, T0_BOUND, D);
        let sk = [rho, signing_seed, &tr, &packed_s, &packed_t0].concat();
        (pk, sk)
    }

    /// Runs skDecode (Algorithm 25). It refuses an s1 or s2 that is out of range, since the standard
    /// promises nothing for such a key.
    pub fn decode_secret_key<'a>(&self, sk: &'a [u8]) -> Result<SecretKey<'a>, Refusal> {
        let (rho, rest) = sk.split_at(32);
        let (signing_seed, rest) = rest.split_at(32);
        let (tr, rest) = rest.split_at(self.tr_bytes);
        let (packed_s, packed_t0) = rest.split_at(32 * self.eta_bits() * (self.l + self.k));
        let s = unpack(packed_s, self.eta, self.eta_bits());
        if norm(&s) > self.eta {
            return Err(Refusal::Key);
        }
        Ok(SecretKey { rho, signing_seed, tr, s, t0: unpack(packed_t0, T0_BOUND, D) })
    }

    /// Returns the public key of `sk`, if key generation could have made `sk`.
    pub fn public_key_of(&self, sk: &[u8]) -> Option<Vec<u8>> {
        if sk.len() != self.secret_key_parts().bytes() {
            return None;
        }
        let key = self.decode_secret_key(sk).ok()?;
        let (pk, rebuilt) = self.keys_from(key.rho, key.signing_seed, &key.s, &mut Trace::off());
        (rebuilt == sk).then_some(pk)
    }
}
