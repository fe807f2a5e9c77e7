//! What code outside an algorithm may know of a parameter set.

use super::op::{Family, Op};
use super::parts::{Part, Parts};

/// The sizes, the randomness and the interface of a parameter set.
///
/// Code that serves every scheme reads these fields, and never asks which scheme it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shape {
    /// The name on the command line and in JSON, such as `ml-kem-768`.
    pub name: &'static str,
    /// The algorithm's name in a sentence, such as `ML-KEM`.
    pub algorithm: &'static str,
    /// Which three NIST calls it has.
    pub family: Family,
    /// It is a parameter set of a final FIPS standard.
    pub is_fips: bool,
    /// The classical security that it aims at: 128, 192 or 256 bits.
    pub security_bits: usize,

    /// How the names of its built-in PEs begin, such as `mlkem768` in `mlkem768_enc`.
    pub pe_name: &'static str,
    /// Its built-in PEs have the three ids after this one, in the order of the calls.
    pub pe_id_base: u32,

    /// The layout of a public key.
    pub public_key: Parts,
    /// The layout of a secret key.
    pub secret_key: Parts,
    /// The layout of a ciphertext, or of a signature without its message.
    pub output: Parts,
    /// The bytes of a shared secret; 0 for a signature scheme.
    pub shared_secret_bytes: usize,

    /// The layout of the random bytes that key generation takes.
    pub seed: Parts,
    /// The calls of `randombytes` that give the seed in NIST's harness, by their bytes.
    pub seed_draws: &'static [usize],
    /// The calls of `randombytes` for an encapsulation, or for a signature that is not deterministic.
    pub coin_draws: &'static [usize],

    /// A wrong ciphertext gives an unrelated secret, in the same time, and no refusal.
    pub has_implicit_rejection: bool,
    /// The name of the checks by which encapsulation and decapsulation refuse a key, if they do.
    pub key_checks: Option<&'static str>,
    /// A message can be signed with a context, as a pre-hash, or as an external mu.
    pub has_contexts: bool,
    /// Its PEs sign with random bytes from the host. The others sign only deterministically.
    pub is_hedged: bool,
}

impl Shape {
    /// Tells whether `op` is one of its NIST calls.
    pub fn has(&self, op: Op) -> bool {
        self.family.ops().contains(&op)
    }

    /// Returns the random bytes of an encapsulation, or of a signature that is not deterministic.
    pub const fn coin_bytes(&self) -> usize {
        let mut bytes = 0;
        let mut draws = self.coin_draws;
        while let [draw, rest @ ..] = draws {
            bytes += *draw;
            draws = rest;
        }
        bytes
    }

    /// Lists the parts of the value that NIST's interface calls `pk`, `sk`, `ct` or `sm`. Those of
    /// `sm` end before its message. Any other value has none.
    pub fn parts_of(&self, value: &str) -> Vec<Part> {
        match (value, self.family) {
            ("pk", _) => self.public_key.list(),
            ("sk", _) => self.secret_key.list(),
            ("ct", Family::Kem) | ("sm", Family::Dsa) => self.output.list(),
            _ => Vec::new(),
        }
    }
}
