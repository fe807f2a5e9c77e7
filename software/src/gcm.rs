//! AES-256-GCM (NIST SP 800-38D), over RustCrypto's block cipher.
#![allow(missing_docs, reason = "only for the other crates of pqcha")]

use aes::Aes256;
use aes::cipher::{BlockCipherEncrypt, KeyInit};
use pqcha_runtime::Call;

/// The inputs of one call. With a tag it opens `text`, and without one it seals it.
#[derive(Clone, Default)]
pub struct Gcm {
    pub key: [u8; 32],
    pub iv: Vec<u8>,
    pub aad: Vec<u8>,
    pub text: Vec<u8>,
    pub tag: Option<Vec<u8>>,
}

impl Gcm {
    pub fn call(&self) -> Call<'_> {
        Self::keyless_call(&self.iv, &self.aad, &self.text, self.tag.as_deref())
            .input("key", &self.key)
    }

    /// Every argument but the key, which may lie on the card.
    pub fn keyless_call<'a>(
        iv: &'a [u8],
        aad: &'a [u8],
        text: &'a [u8],
        tag: Option<&'a [u8]>,
    ) -> Call<'a> {
        let (mut call, name) = (Call::new(), if tag.is_some() { "ct" } else { "pt" });
        let sized = [("iv", "ivlen", iv), ("aad", "aadlen", aad), (name, "len", text)];
        let tag = tag.map(|tag| ("tag", "taglen", tag));
        for (name, length, bytes) in sized.into_iter().chain(tag) {
            call = call.input(name, bytes).scalar(length, bytes.len() as u64);
        }
        call
    }

    /// Algorithm 4 gives the ciphertext and then the tag. Algorithm 5 gives the plaintext, or refuses.
    pub fn modelled(&self) -> Option<Vec<u8>> {
        let cipher = Aes256::new(&self.key.into());
        let encrypt = |block: u128| {
            let mut block = block.to_be_bytes().into();
            cipher.encrypt_block(&mut block);
            u128::from_be_bytes(block.into())
        };
        let h = encrypt(0);
        let j0 = if self.iv.len() == 12 { block(&self.iv) | 1 } else { ghash(h, &[], &self.iv) };
        let stream = (1..).flat_map(|step| {
            encrypt(j0 >> 32 << 32 | u128::from((j0 as u32).wrapping_add(step))).to_be_bytes()
        });
        let other: Vec<u8> = self.text.iter().zip(stream).map(|(a, b)| a ^ b).collect();
        let tag_of = |ciphertext| (ghash(h, &self.aad, ciphertext) ^ encrypt(j0)).to_be_bytes();
        match &self.tag {
            Some(tag) => tag_of(&self.text).starts_with(tag).then(|| other.clone()),
            None => Some([&other[..], &tag_of(&other)].concat()),
        }
    }
}

/// Up to 16 bytes, with zeros behind them.
fn block(bytes: &[u8]) -> u128 {
    u128::from_be_bytes(std::array::from_fn(|i| bytes.get(i).copied().unwrap_or(0)))
}

/// Algorithm 2, of both strings and then their lengths.
fn ghash(h: u128, first: &[u8], second: &[u8]) -> u128 {
    let lengths = (8 * first.len() as u128) << 64 | (8 * second.len() as u128);
    let blocks = first.chunks(16).chain(second.chunks(16)).map(block).chain([lengths]);
    blocks.fold(0, |y, x| times(y ^ x, h))
}

/// Algorithm 1.
fn times(x: u128, mut v: u128) -> u128 {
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
    use crate::baseline::Cipher;

    #[test]
    fn it_seals_as_aws_lc_does_and_opens_only_what_was_sealed() {
        let mut random = Seeded::new(1, "gcm");
        for bytes in (0..70).chain([4099]) {
            let (iv, aad, text) = (random.bytes(12), random.bytes(bytes / 2), random.bytes(bytes));
            let plain = Gcm { key: [bytes as u8; 32], iv, aad, text, tag: None };
            let (mut text, mut theirs) = (plain.modelled().unwrap(), plain.text.clone());
            Cipher::new(&plain.key).unwrap().seal(&plain.iv, &plain.aad, &mut theirs).unwrap();
            assert_eq!(text, theirs);
            let mut sealed = Gcm { tag: Some(text.split_off(bytes)), text, ..plain.clone() };
            assert_eq!(sealed.modelled(), Some(plain.text));
            sealed.aad.push(0);
            assert_eq!(sealed.modelled(), None);
        }
    }
}
