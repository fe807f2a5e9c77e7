//! The hash functions of HashML-DSA (FIPS 204, 5.4).

use pqcha_runtime::{Error, Framing};
use sha2::Digest;

use crate::hash::{shake128, shake256};

/// One approved pre-hash function.
#[derive(Clone, Copy, Debug)]
pub struct PreHash {
    name: &'static str,
    /// The last arc of its identifier, 2.16.840.1.101.3.4.2.n.
    arc: u8,
    hash: fn(&[u8]) -> Vec<u8>,
}

fn digest<D: Digest>(message: &[u8]) -> Vec<u8> {
    D::digest(message).to_vec()
}

impl PreHash {
    /// All twelve, under the names that ACVP gives them.
    pub const ALL: &[Self] = &[
        Self { name: "SHA2-256", arc: 1, hash: digest::<sha2::Sha256> },
        Self { name: "SHA2-384", arc: 2, hash: digest::<sha2::Sha384> },
        Self { name: "SHA2-512", arc: 3, hash: digest::<sha2::Sha512> },
        Self { name: "SHA2-224", arc: 4, hash: digest::<sha2::Sha224> },
        Self { name: "SHA2-512/224", arc: 5, hash: digest::<sha2::Sha512_224> },
        Self { name: "SHA2-512/256", arc: 6, hash: digest::<sha2::Sha512_256> },
        Self { name: "SHA3-224", arc: 7, hash: digest::<sha3::Sha3_224> },
        Self { name: "SHA3-256", arc: 8, hash: digest::<sha3::Sha3_256> },
        Self { name: "SHA3-384", arc: 9, hash: digest::<sha3::Sha3_384> },
        Self { name: "SHA3-512", arc: 10, hash: digest::<sha3::Sha3_512> },
        Self { name: "SHAKE-128", arc: 11, hash: |message| shake128(&[message]).bytes(32) },
        Self { name: "SHAKE-256", arc: 12, hash: |message| shake256(&[message]).bytes(64) },
    ];

    /// The function called `name`, in any case, with or without dashes.
    pub fn named(name: &str) -> Option<Self> {
        let fold = |name: &str| name.replace(['-', '_'], "").to_ascii_lowercase();
        Self::ALL.iter().copied().find(|hash| fold(hash.name) == fold(name))
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What is signed in place of `message`.
    pub fn digest(&self, message: &[u8]) -> Vec<u8> {
        (self.hash)(message)
    }

    /// The prefix that goes with the digest.
    pub fn framing(&self, context: &[u8]) -> Result<Framing, Error> {
        Framing::pre_hash(
            context,
            &[0x06, 0x09, 0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04, 0x02, self.arc],
        )
    }
}
