//! What is signed, and the two hashes that tie it to a signature.

use pqcha_runtime::{Error, Framing};

use super::encode::simple_pack;
use super::params::Params;
use super::poly::Poly;
use crate::primitives::keccak::shake256;

/// What is signed.
#[derive(Clone, Copy)]
pub(super) struct Message<'a> {
    /// The bytes before the body, with which it makes M'. With `None`, the body is mu itself.
    pub prefix: Option<&'a [u8]>,
    pub body: &'a [u8],
}

/// Returns the [`Message::prefix`] that `framing` stands for.
pub(super) fn prefix(framing: &Framing) -> Result<Option<&[u8]>, Error> {
    match framing {
        Framing::Prefix(prefix) => Ok(Some(prefix)),
        Framing::Mu => Ok(None),
        _ => Err(Error::Unsupported("the model does not know this framing".into())),
    }
}

impl Params {
    /// Computes the message representative mu (Algorithm 7, line 6).
    pub fn mu(&self, tr: &[u8], message: Message<'_>) -> Vec<u8> {
        match message.prefix {
            Some(prefix) => shake256(&[tr, prefix, message.body]).bytes(self.mu_bytes),
            None => message.body.to_vec(),
        }
    }

    /// Computes the commitment hash c_tilde from mu and w1Encode(w1) (Algorithm 28).
    pub fn commitment_hash(&self, mu: &[u8], w1: &[Poly]) -> Vec<u8> {
        shake256(&[mu, &simple_pack(w1, self.w1_bits())]).bytes(self.c_tilde_bytes)
    }
}
