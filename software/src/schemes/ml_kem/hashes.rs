//! The functions H, G, J, XOF and PRF (FIPS 203, 4.1), and what Kyber-90s has in their place.

use sha2::{Digest, Sha256, Sha512};

use crate::algorithm::Units;
use crate::functions::HashFunction;
use crate::primitives::aes_ctr::key_stream;

/// The bytes of the seed with which every input of the XOF and the PRF begins.
const SEED_BYTES: usize = 32;

#[derive(Clone, Copy)]
pub(super) enum Hashes<'a> {
    /// SHA-3 and SHAKE, on these units or else on the host.
    Keccak(&'a dyn Units),
    /// SHA-2 and AES-256 in counter mode (Kyber 3.02, section 1.4).
    Nineties,
}

impl Hashes<'_> {
    /// Computes the function H (equation 4.4).
    pub fn h(self, parts: &[&[u8]]) -> Vec<u8> {
        match self {
            Self::Keccak(units) => units.hash_one(HashFunction::Sha3_256, parts, 32),
            Self::Nineties => Sha256::digest(parts.concat()).to_vec(),
        }
    }

    /// Computes the function J (equation 4.4), which is the KDF of round 3.
    pub fn j(self, parts: &[&[u8]]) -> Vec<u8> {
        match self {
            Self::Keccak(units) => units.hash_one(HashFunction::Shake256, parts, 32),
            Self::Nineties => self.h(parts),
        }
    }

    /// Computes the function G (equation 4.5).
    pub fn g(self, parts: &[&[u8]]) -> Vec<u8> {
        match self {
            Self::Keccak(units) => units.hash_one(HashFunction::Sha3_512, parts, 64),
            Self::Nineties => Sha512::digest(parts.concat()).to_vec(),
        }
    }

    /// Takes `length` bytes from the XOF for each of `inputs`.
    pub fn xof(self, inputs: impl IntoIterator<Item = Vec<u8>>, length: usize) -> Vec<Vec<u8>> {
        self.streams(HashFunction::Shake128, inputs, length)
    }

    /// Takes `length` bytes from the PRF (equation 4.3) for each of `inputs`.
    pub fn prf(self, inputs: impl IntoIterator<Item = Vec<u8>>, length: usize) -> Vec<Vec<u8>> {
        self.streams(HashFunction::Shake256, inputs, length)
    }

    fn streams(
        self,
        function: HashFunction,
        inputs: impl IntoIterator<Item = Vec<u8>>,
        length: usize,
    ) -> Vec<Vec<u8>> {
        let encrypt = |input: Vec<u8>| {
            let (key, nonce) =
                input.split_first_chunk::<SEED_BYTES>().expect("it begins with a seed");
            key_stream(key, nonce, length)
        };
        match self {
            Self::Keccak(units) => units.hash_all(function, inputs, length),
            Self::Nineties => inputs.into_iter().map(encrypt).collect(),
        }
    }
}
