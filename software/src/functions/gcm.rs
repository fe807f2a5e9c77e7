//! AES-256-GCM (NIST SP 800-38D), over RustCrypto's block cipher.

use aes::Aes256;
use aes::cipher::{BlockCipherEncrypt, KeyInit};
use pqcha_runtime::Call;

/// An IV of this length is used as it is. Any other is hashed.
const PLAIN_IV_BYTES: usize = 12;

/// The inputs of one call. With a tag it opens `text`, and without one it seals it.
#[derive(Clone, Default)]
pub struct GcmJob {
    /// The AES key.
    pub key: [u8; 32],
    /// The initialisation vector, of any length but 0.
    pub iv: Vec<u8>,
    /// The additional data, which is authenticated and not encrypted.
    pub aad: Vec<u8>,
    /// The plaintext to seal, or the ciphertext to open.
    pub text: Vec<u8>,
    /// The tag to check, which may be only the start of a full one.
    pub tag: Option<Vec<u8>>,
}

impl GcmJob {
    /// Makes the call of a PE.
    pub fn call(&self) -> Call<'_> {
        Self::keyless_call(&self.iv, &self.aad, &self.text, self.tag.as_deref())
            .input("key", &self.key)
    }

    /// Makes a call with every argument but the key, which may lie on the card.
    pub fn keyless_call<'a>(
        iv: &'a [u8],
        aad: &'a [u8],
        text: &'a [u8],
        tag: Option<&'a [u8]>,
    ) -> Call<'a> {
        let call = Call::new()
            .input("iv", iv)
            .scalar("ivlen", iv.len() as u64)
            .input("aad", aad)
            .scalar("aadlen", aad.len() as u64)
            .scalar("len", text.len() as u64);
        match tag {
            Some(tag) => {
                call.input("ct", text).input("tag", tag).scalar("taglen", tag.len() as u64)
            }
            None => call.input("pt", text),
        }
    }

    /// Seals `text` (Algorithm 4), and returns the ciphertext and the full tag.
    pub fn sealed(&self) -> (Vec<u8>, Vec<u8>) {
        let state = State::new(self);
        let ciphertext = state.gctr(&self.text);
        let tag = state.tag(&self.aad, &ciphertext);
        (ciphertext, tag.to_vec())
    }

    /// Opens `text` (Algorithm 5), and returns the plaintext if `tag` is right.
    pub fn opened(&self) -> Option<Vec<u8>> {
        let state = State::new(self);
        let is_authentic = state.tag(&self.aad, &self.text).starts_with(self.tag.as_ref()?);
        is_authentic.then(|| state.gctr(&self.text))
    }
}

/// What follows from the key and the IV.
struct State {
    cipher: Aes256,
    /// The hash subkey.
    h: u128,
    /// The pre-counter block.
    j0: u128,
}

impl State {
    fn new(job: &GcmJob) -> Self {
        let cipher = Aes256::new(&job.key.into());
        let h = encrypt(&cipher, 0);
        let is_plain = job.iv.len() == PLAIN_IV_BYTES;
        let j0 = if is_plain { padded_block(&job.iv) | 1 } else { ghash(h, &[], &job.iv) };
        Self { cipher, h, j0 }
    }

    /// Encrypts or decrypts `text` (Algorithm 3). Only the low 32 bits of the counter count up.
    fn gctr(&self, text: &[u8]) -> Vec<u8> {
        let fixed_bits = self.j0 >> 32 << 32;
        let key_stream = (1..).flat_map(|step| {
            let counter = (self.j0 as u32).wrapping_add(step);
            encrypt(&self.cipher, fixed_bits | u128::from(counter)).to_be_bytes()
        });
        text.iter().zip(key_stream).map(|(byte, key_byte)| byte ^ key_byte).collect()
    }

    fn tag(&self, aad: &[u8], ciphertext: &[u8]) -> [u8; 16] {
        (ghash(self.h, aad, ciphertext) ^ encrypt(&self.cipher, self.j0)).to_be_bytes()
    }
}

fn encrypt(cipher: &Aes256, block: u128) -> u128 {
    let mut block = block.to_be_bytes().into();
    cipher.encrypt_block(&mut block);
    u128::from_be_bytes(block.into())
}

/// Makes a block of up to 16 bytes, with zeros behind them.
fn padded_block(bytes: &[u8]) -> u128 {
    u128::from_be_bytes(std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0)))
}

/// Hashes both strings and then their lengths (Algorithm 2).
fn ghash(h: u128, first: &[u8], second: &[u8]) -> u128 {
    let lengths = (8 * first.len() as u128) << 64 | (8 * second.len() as u128);
    let blocks = first.chunks(16).chain(second.chunks(16)).map(padded_block).chain([lengths]);
    blocks.fold(0, |y, x| multiply(y ^ x, h))
}

/// Multiplies in GF(2^128) (Algorithm 1).
fn multiply(x: u128, mut v: u128) -> u128 {
    let mut z = 0;
    for bit in (0..128).rev() {
        z ^= v * (x >> bit & 1);
        v = v >> 1 ^ ((0xe1 << 120) * (v & 1));
    }
    z
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seeded;
    use crate::baselines::Cipher;

    #[test]
    fn it_seals_as_aws_lc_does_and_opens_only_what_was_sealed() {
        let mut random = Seeded::new(1, "gcm");
        for bytes in (0..70).chain([4099]) {
            let plain = GcmJob {
                key: [bytes as u8; 32],
                iv: random.bytes(12),
                aad: random.bytes(bytes / 2),
                text: random.bytes(bytes),
                tag: None,
            };
            let (ciphertext, tag) = plain.sealed();
            let mut theirs = plain.text.clone();
            Cipher::new(&plain.key).unwrap().seal(&plain.iv, &plain.aad, &mut theirs).unwrap();
            assert_eq!([&ciphertext[..], &tag].concat(), theirs);

            let mut sealed = GcmJob { text: ciphertext, tag: Some(tag), ..plain.clone() };
            assert_eq!(sealed.opened(), Some(plain.text));
            sealed.aad.push(0);
            assert_eq!(sealed.opened(), None);
        }
    }
}
