//! ML-KEM (FIPS 203, sections 6 and 7) over the encryption scheme K-PKE, and where Kyber differs.

use pqcha_runtime::Refusal;

use super::hashes::Hashes;
use super::pke::Pke;
use super::poly;
use super::sets::Set;
use super::variant::Variant;
use crate::algorithm::{Trace, Units};

pub(super) struct Kem<'a> {
    pke: Pke<'a>,
    hashes: Hashes<'a>,
    is_round_3: bool,
}

impl<'a> Kem<'a> {
    pub fn new(set: &Set, variant: Variant, units: &'a dyn Units) -> Self {
        let pke = Pke::new(set, variant, units);
        Self { pke, hashes: variant.hashes(units), is_round_3: variant.is_round_3() }
    }

    /// Runs ML-KEM.KeyGen_internal (Algorithm 16) on `seed`, which is d || z. Returns ek and dk.
    pub fn generate_keys(&self, seed: &[u8], trace: &mut Trace) -> (Vec<u8>, Vec<u8>) {
        let (d, z) = seed.split_at(32);
        trace.bytes("d", d);
        trace.bytes("z", z);
        let (ek, dk_pke) = self.pke.generate_keys(d, trace);
        let ek_hash = self.hashes.h(&[&ek]);
        trace.bytes("h", &ek_hash);
        let dk = [&dk_pke[..], &ek, &ek_hash, z].concat();
        (ek, dk)
    }

    /// Runs the modulus check of 7.2 and ML-KEM.Encaps_internal (Algorithm 17). Returns the ciphertext
    /// and the shared secret. Kyber has no such check, and hashes the coins first.
    pub fn encapsulate(
        &self,
        ek: &[u8],
        coins: &[u8],
        trace: &mut Trace,
    ) -> Result<(Vec<u8>, Vec<u8>), Refusal> {
        let t = &ek[..384 * self.pke.k];
        if !self.is_round_3 && poly::encode(&poly::decode(t, 12), 12) != t {
            return Err(Refusal::Key);
        }
        let m = if self.is_round_3 { &self.hashes.h(&[coins])[..] } else { coins };
        trace.bytes("m", m);
        let (key, c) = self.derive(ek, &self.hashes.h(&[ek]), m, trace);
        let secret = if self.is_round_3 { self.kdf(&key, &c) } else { key };
        Ok((c, secret))
    }

    /// Runs the hash check of 7.3, which Kyber lacks, and ML-KEM.Decaps_internal (Algorithm 18).
    pub fn decapsulate(&self, dk: &[u8], c: &[u8], trace: &mut Trace) -> Result<Vec<u8>, Refusal> {
        let (dk_pke, rest) = dk.split_at(384 * self.pke.k);
        let (ek, rest) = rest.split_at(384 * self.pke.k + 32);
        let (ek_hash, z) = rest.split_at(32);
        if !self.is_round_3 && self.hashes.h(&[ek]) != ek_hash {
            return Err(Refusal::Key);
        }
        let m = self.pke.decrypt(dk_pke, c, trace);
        trace.bytes("m_prime", &m);
        let (key, c_prime) = self.derive(ek, ek_hash, &m, trace);
        trace.bytes("c_prime", &c_prime);
        let accepted = if self.is_round_3 { self.kdf(&key, c) } else { key };
        let rejected = if self.is_round_3 { self.kdf(z, c) } else { self.hashes.j(&[z, c]) };
        trace.bytes("K_prime", &accepted);
        trace.bytes("K_bar", &rejected);
        Ok(if c_prime == c { accepted } else { rejected })
    }

    /// Computes (K, r) = G(m || H(ek)). Returns K, and the encryption of m with the randomness r.
    fn derive(&self, ek: &[u8], ek_hash: &[u8], m: &[u8], trace: &mut Trace) -> (Vec<u8>, Vec<u8>) {
        let digest = self.hashes.g(&[m, ek_hash]);
        let (key, r) = digest.split_at(32);
        trace.bytes("h", ek_hash);
        trace.bytes("K", key);
        trace.bytes("r", r);
        (key.to_vec(), self.pke.encrypt(ek, m, r, trace))
    }

    /// Binds the shared secret to the ciphertext, as only round 3 does (Kyber 3.02, Algorithms 8 and 9).
    fn kdf(&self, key: &[u8], c: &[u8]) -> Vec<u8> {
        self.hashes.j(&[key, &self.hashes.h(&[c])])
    }
}
