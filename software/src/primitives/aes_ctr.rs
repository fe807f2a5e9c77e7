//! The key stream of AES-256 in counter mode.

use aes::Aes256;
use aes::cipher::{BlockCipherEncrypt, KeyInit};

const BLOCK_BYTES: usize = 16;
const NONCE_BYTES: usize = 12;

/// Returns the first `length` bytes. Each block encrypts `nonce`, padded with zeros to 12 bytes, and
/// a big-endian counter that starts at 0.
pub(crate) fn key_stream(key: &[u8; 32], nonce: &[u8], length: usize) -> Vec<u8> {
    let cipher = Aes256::new(key.into());
    let mut stream = Vec::new();
    for counter in 0..length.div_ceil(BLOCK_BYTES) as u32 {
        let mut block = [0; BLOCK_BYTES];
        block[..nonce.len()].copy_from_slice(nonce);
        block[NONCE_BYTES..].copy_from_slice(&counter.to_be_bytes());
        let mut block = block.into();
        cipher.encrypt_block(&mut block);
        stream.extend(block);
    }
    stream.truncate(length);
    stream
}
