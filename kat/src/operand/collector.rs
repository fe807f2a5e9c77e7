//! A sink that keeps a key or a message in memory, and wipes it when it is dropped.

use std::io::{self, Write};

use pqcha_runtime::Bytes;

use crate::limits;

pub(super) struct Collector {
    bytes: Vec<u8>,
    /// The length at which it is full.
    limit: usize,
}

impl Collector {
    /// Makes one that begins with `head`, and has room for `expected` more bytes. To grow moves the
    /// bytes, and leaves a copy behind that is not wiped.
    pub fn new(head: &[u8], expected: usize) -> Self {
        let mut bytes = Vec::with_capacity(head.len() + expected);
        bytes.extend_from_slice(head);
        Self { bytes, limit: head.len() + limits::OPERAND_MESSAGE }
    }

    pub fn into_bytes(mut self) -> Bytes {
        self.take()
    }

    fn take(&mut self) -> Bytes {
        let mut bytes = std::mem::take(&mut self.bytes);
        // `Bytes` wipes its spare capacity too. After a long message, that would touch much memory
        // that has never been used.
        if bytes.capacity() > limits::OPERAND_VALUE {
            bytes.shrink_to_fit();
        }
        bytes.into()
    }
}

/// Returns the rest of a sentence about a file that has passed `limit`.
pub(super) fn too_long(limit: usize) -> String {
    format!("is longer than the limit of {limit} bytes")
}

impl Write for Collector {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        let length = self.bytes.len() + piece.len();
        if length > self.limit {
            return Err(io::Error::other(too_long(limits::OPERAND_MESSAGE)));
        }
        if length > self.bytes.capacity() {
            // Doubling would ask for up to twice the address space that the message needs.
            self.bytes.reserve_exact(piece.len().max(length / 8));
        }
        self.bytes.extend_from_slice(piece);
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Collector {
    fn drop(&mut self) {
        drop(self.take());
    }
}
