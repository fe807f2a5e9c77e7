//! Cuts the data into chunks, each of which is one message of AES-256-GCM.
//!
//! A chunk's nonce is its number, which each side counts for itself. Its additional data says whether it
//! is the last. So a chunk that is altered, moved or missing is noticed.

use std::io::Read;
use std::mem;
use std::path::Path;

use pqcha_runtime::{Bytes, Call, Cancel};
use pqcha_software::functions::GcmJob;

use super::input::unreadable;
use crate::error::{BenchError, check_cancel};

const CHUNK_BYTES: usize = 1 << 16;
const NONCE_BYTES: usize = 12;

/// One chunk, before or after sealing.
#[derive(Clone)]
pub(super) struct Chunk {
    pub nonce: [u8; NONCE_BYTES],
    /// The additional data: 1 in the last chunk, and 0 in all others.
    pub aad: [u8; 1],
    /// The plaintext, or the ciphertext of a sealed chunk.
    pub text: Bytes,
    /// The tag of a sealed chunk.
    pub tag: Option<Bytes>,
}

impl Chunk {
    pub fn is_first(&self) -> bool {
        self.nonce == nonce(0)
    }

    pub fn is_last(&self) -> bool {
        self.aad == [1]
    }

    /// Makes the call that seals the chunk, or opens a sealed one, under a key that is on the card.
    pub fn call(&self, key_address: u64) -> Call<'_> {
        GcmJob::keyless_call(&self.nonce, &self.aad, &self.text, self.tag.as_deref())
            .on_card("key", key_address)
    }
}

/// Returns the nonce of the chunk with this `number`, which is the number in big-endian order.
pub(super) fn nonce(number: u64) -> [u8; NONCE_BYTES] {
    let digits = number.to_be_bytes();
    let mut nonce = [0; NONCE_BYTES];
    nonce[NONCE_BYTES - digits.len()..].copy_from_slice(&digits);
    nonce
}

/// Reads an input chunk by chunk. It reads one chunk ahead, to know which is the last.
pub(super) struct ChunkReader<'a> {
    name: &'a str,
    content: Box<dyn Read>,
    cancel: &'a Cancel,
    next_number: u64,
    /// The text of the next chunk. It is empty once the input has ended.
    next_text: Bytes,
}

impl<'a> ChunkReader<'a> {
    /// Reads the first chunk of the input called `name`. Fails if the input is empty.
    pub fn new(
        name: &'a str,
        content: Box<dyn Read>,
        cancel: &'a Cancel,
    ) -> Result<Self, BenchError> {
        let mut reader =
            Self { name, content, cancel, next_number: 0, next_text: Bytes::default() };
        reader.next_text = reader.read_text()?;
        if reader.next_text.is_empty() {
            return Err(BenchError::Usage(format!("{name}: the file is empty")));
        }
        Ok(reader)
    }

    /// Returns the next chunk, or `None` after the last.
    pub fn next_chunk(&mut self) -> Result<Option<Chunk>, BenchError> {
        if self.next_text.is_empty() {
            return Ok(None);
        }
        let following = self.read_text()?;
        let is_last = following.is_empty();
        let chunk = Chunk {
            nonce: nonce(self.next_number),
            aad: [u8::from(is_last)],
            text: mem::replace(&mut self.next_text, following),
            tag: None,
        };
        self.next_number += 1;
        Ok(Some(chunk))
    }

    fn read_text(&mut self) -> Result<Bytes, BenchError> {
        let mut text = Vec::with_capacity(CHUNK_BYTES);
        let mut one_chunk = self.content.by_ref().take(CHUNK_BYTES as u64);
        one_chunk
            .read_to_end(&mut text)
            .map_err(|error| unreadable(Path::new(self.name), &error))?;
        check_cancel(self.cancel)?;
        Ok(text.into())
    }
}
