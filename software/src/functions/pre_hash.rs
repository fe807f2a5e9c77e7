//! The hash functions of HashML-DSA (FIPS 204, 5.4).

use std::io::{self, Write};

use pqcha_runtime::{Error, Framing, fold_name};
use sha2::Digest;
use shake::{ExtendableOutput, Shake128, Shake256, XofReader};

use crate::primitives::keccak::{shake128, shake256};

/// One approved pre-hash function.
#[derive(Clone, Copy, Debug)]
pub struct PreHash {
    name: &'static str,
    /// The last arc of its identifier, 2.16.840.1.101.3.4.2.n.
    arc: u8,
    start: fn() -> PreHasher,
}

/// A pre-hash under way. The message is written to it in pieces of any size.
pub struct PreHasher(Box<dyn State>);

impl PreHasher {
    /// Returns the digest of all that was written, which is signed in its place.
    pub fn finish(self) -> Vec<u8> {
        self.0.finish()
    }
}

impl Write for PreHasher {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        self.0.absorb(piece);
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The state of a hash function of either kind.
trait State {
    fn absorb(&mut self, piece: &[u8]);
    fn finish(self: Box<Self>) -> Vec<u8>;
}

/// A function with a digest of one length.
struct Fixed<D>(D);

impl<D: Digest> State for Fixed<D> {
    fn absorb(&mut self, piece: &[u8]) {
        self.0.update(piece);
    }

    fn finish(self: Box<Self>) -> Vec<u8> {
        self.0.finalize().to_vec()
    }
}

/// An extendable-output function, of which `BYTES` bytes are taken.
struct Extendable<X, const BYTES: usize>(X);

impl<X: ExtendableOutput, const BYTES: usize> State for Extendable<X, BYTES> {
    fn absorb(&mut self, piece: &[u8]) {
        self.0.update(piece);
    }

    fn finish(self: Box<Self>) -> Vec<u8> {
        let mut digest = vec![0; BYTES];
        self.0.finalize_xof().read(&mut digest);
        digest
    }
}

fn fixed<D: Digest + 'static>() -> PreHasher {
    PreHasher(Box::new(Fixed(D::new())))
}

fn extendable<X: ExtendableOutput + Default + 'static, const BYTES: usize>() -> PreHasher {
    PreHasher(Box::new(Extendable::<X, BYTES>(X::default())))
}

impl PreHash {
    /// All twelve, under the names that ACVP gives them.
    pub const ALL: &[Self] = &[
        Self { name: "SHA2-256", arc: 1, start: fixed::<sha2::Sha256> },
        Self { name: "SHA2-384", arc: 2, start: fixed::<sha2::Sha384> },
        Self { name: "SHA2-512", arc: 3, start: fixed::<sha2::Sha512> },
        Self { name: "SHA2-224", arc: 4, start: fixed::<sha2::Sha224> },
        Self { name: "SHA2-512/224", arc: 5, start: fixed::<sha2::Sha512_224> },
        Self { name: "SHA2-512/256", arc: 6, start: fixed::<sha2::Sha512_256> },
        Self { name: "SHA3-224", arc: 7, start: fixed::<sha3::Sha3_224> },
        Self { name: "SHA3-256", arc: 8, start: fixed::<sha3::Sha3_256> },
        Self { name: "SHA3-384", arc: 9, start: fixed::<sha3::Sha3_384> },
        Self { name: "SHA3-512", arc: 10, start: fixed::<sha3::Sha3_512> },
        Self { name: "SHAKE-128", arc: 11, start: extendable::<Shake128, 32> },
        Self { name: "SHAKE-256", arc: 12, start: extendable::<Shake256, 64> },
    ];

    /// Finds the function called `name`, in any case, with or without dashes.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|hash| fold_name(hash.name) == fold_name(name))
    }

    /// Returns its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Returns its strength against collisions, which is half the bits of its digest. FIPS 204, 5.4
    /// asks for as many bits as the parameter set has.
    pub fn collision_bits(&self) -> usize {
        4 * self.digest(&[]).len()
    }

    /// Returns the digest, which is signed in place of `message`.
    pub fn digest(&self, message: &[u8]) -> Vec<u8> {
        let mut hasher = self.hasher();
        hasher.0.absorb(message);
        hasher.finish()
    }

    /// Begins the [`digest`](Self::digest) of a message that comes in pieces.
    pub fn hasher(&self) -> PreHasher {
        (self.start)()
    }

    /// Returns the prefix that is signed before the digest. It holds `context` and the function's
    /// object identifier, in DER.
    pub fn framing(&self, context: &[u8]) -> Result<Framing, Error> {
        Framing::pre_hash(context, &self.identifier())
    }

    /// Returns its object identifier, in DER.
    pub(crate) fn identifier(&self) -> [u8; 11] {
        [0x06, 0x09, 0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04, 0x02, self.arc]
    }

    /// Returns `length` bytes of the hash of `message`, if the function is a SHAKE.
    pub(crate) fn digest_of_length(&self, message: &[u8], length: usize) -> Option<Vec<u8>> {
        match self.name {
            "SHAKE-128" => Some(shake128(&[message]).bytes(length)),
            "SHAKE-256" => Some(shake256(&[message]).bytes(length)),
            _ => None,
        }
    }
}
