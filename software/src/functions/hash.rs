//! The six functions of FIPS 202, as PEs offer them.

use pqcha_runtime::spec::{Buffer, Function, Kind, Size};
use pqcha_runtime::{Call, fold_name};
use sha3::Digest;

use crate::primitives::keccak::{shake128, shake256};

/// The bytes of Keccak's state.
const STATE_BYTES: usize = 200;

/// A hash function or an extendable-output function of FIPS 202.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the variants have the standard's names")]
pub enum HashFunction {
    Sha3_224,
    Sha3_256,
    Sha3_384,
    Sha3_512,
    Shake128,
    Shake256,
}

impl HashFunction {
    /// All six.
    pub const ALL: [Self; 6] = [
        Self::Sha3_224,
        Self::Sha3_256,
        Self::Sha3_384,
        Self::Sha3_512,
        Self::Shake128,
        Self::Shake256,
    ];

    /// Finds the function called `name`, in any case, with or without `-` and `_`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|function| fold_name(function.name()) == fold_name(name))
    }

    /// Returns its name in a manifest and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sha3_224 => "sha3-224",
            Self::Sha3_256 => "sha3-256",
            Self::Sha3_384 => "sha3-384",
            Self::Sha3_512 => "sha3-512",
            Self::Shake128 => "shake128",
            Self::Shake256 => "shake256",
        }
    }

    /// Returns the bytes of its digest. SHAKE gives as many as are asked for, and so `None`.
    pub fn digest_bytes(self) -> Option<usize> {
        match self {
            Self::Shake128 | Self::Shake256 => None,
            _ => Some(self.capacity() / 2),
        }
    }

    /// Returns the bytes that one permutation absorbs or squeezes.
    pub fn rate(self) -> usize {
        STATE_BYTES - self.capacity()
    }

    /// Returns the capacity in bytes (FIPS 202, section 6).
    fn capacity(self) -> usize {
        match self {
            Self::Shake128 => 32,
            Self::Sha3_224 => 56,
            Self::Sha3_256 | Self::Shake256 => 64,
            Self::Sha3_384 => 96,
            Self::Sha3_512 => 128,
        }
    }

    /// Hashes `message`. Only SHAKE looks at `length`, the bytes of the output.
    pub fn digest(self, message: &[u8], length: usize) -> Vec<u8> {
        match self {
            Self::Sha3_224 => sha3::Sha3_224::digest(message).to_vec(),
            Self::Sha3_256 => sha3::Sha3_256::digest(message).to_vec(),
            Self::Sha3_384 => sha3::Sha3_384::digest(message).to_vec(),
            Self::Sha3_512 => sha3::Sha3_512::digest(message).to_vec(),
            Self::Shake128 => shake128(&[message]).bytes(length),
            Self::Shake256 => shake256(&[message]).bytes(length),
        }
    }

    /// Describes the arguments of a PE for it: `out`, `outlen`, `m` and `mlen`.
    pub(crate) fn interface(self) -> Function {
        let (outlen, output_size) = match self.digest_bytes() {
            Some(bytes) => (Kind::Constant(bytes as u64), Size::fixed(bytes)),
            None => (Kind::Scalar, Size::of("outlen", 0)),
        };
        let arguments = [
            ("out", Kind::Output(Buffer::new(output_size))),
            ("outlen", outlen),
            ("m", Kind::Input(Buffer::new(Size::of("mlen", 0)))),
            ("mlen", Kind::Scalar),
        ];
        Function::new(self.name(), arguments)
    }
}

/// One call of a function of FIPS 202.
#[derive(Clone, Debug)]
pub struct HashJob {
    /// The function.
    pub function: HashFunction,
    /// What is hashed.
    pub message: Vec<u8>,
    /// The bytes of the output.
    pub length: usize,
}

impl HashJob {
    /// Returns the output according to the model.
    pub fn modelled(&self) -> Vec<u8> {
        self.function.digest(&self.message, self.length)
    }

    /// Counts the Keccak permutations that it takes.
    pub fn permutations(&self) -> usize {
        let rate = self.function.rate();
        self.message.len() / rate + self.length.div_ceil(rate)
    }

    /// Makes the call of a PE with the arguments `interface`, which may or may not take a length.
    pub fn call(&self, interface: &Function) -> Call<'_> {
        let call = Call::new().input("m", &self.message).scalar("mlen", self.message.len() as u64);
        match interface.argument("outlen") {
            Some(outlen) if outlen.kind == Kind::Scalar => {
                call.scalar("outlen", self.length as u64)
            }
            _ => call,
        }
    }
}
