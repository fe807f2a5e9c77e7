//! Keeps track of what transfers have left in libtapasco's bounce buffers.
//!
//! On a PCIe card the library has a ring of buffers for each direction. A transfer takes the next
//! buffers of its ring and fills each from its start. Nothing clears them, not even the driver when it
//! frees them, and the C interface does not reach them. So they are cleared by transfers of zeros, one
//! for each buffer, as long as the longest use of any.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::settings::setting;

/// The driver has this many buffers for a card, so no ring is longer, whatever the settings say.
pub(super) const MOST_BUFFERS: u64 = 32;

/// The size of a buffer, unless the settings give another.
const DEFAULT_BUFFER_BYTES: usize = 256 << 10;

/// The bounce buffers of one direction.
pub(super) struct Ring {
    /// The size of each buffer. It is 0 on a card that has no bounce buffers.
    buffer_bytes: usize,
    /// How many bytes at the start of each buffer may hold data.
    used_bytes: AtomicUsize,
}

impl Ring {
    /// Describes a ring of a card of `kind`, whose buffers have the size that the setting `size_key`
    /// gives.
    pub fn new(kind: &str, size_key: &str) -> Self {
        let set_bytes = || parse_size(setting("dma", size_key)?.to_str()?);
        let buffer_bytes = match kind {
            "pcie" => set_bytes().unwrap_or(DEFAULT_BUFFER_BYTES),
            _ => 0,
        };
        Self { buffer_bytes, used_bytes: AtomicUsize::new(0) }
    }

    /// Notes a transfer of `bytes` through the ring.
    pub fn note_transfer(&self, bytes: usize) {
        self.used_bytes.fetch_max(bytes.min(self.buffer_bytes), Ordering::Relaxed);
    }

    /// Returns how many bytes of each buffer must be cleared. A transfer of this length takes exactly
    /// one buffer, so a run of them leaves none out.
    pub fn used_bytes(&self) -> usize {
        self.used_bytes.load(Ordering::Relaxed)
    }

    /// Notes that every buffer has been cleared.
    pub fn note_cleared(&mut self) {
        *self.used_bytes.get_mut() = 0;
    }
}

/// Reads a size as a settings file may write it: in decimal, or in hex with `0x`.
fn parse_size(text: &str) -> Option<usize> {
    let text = text.replace('_', "");
    match text.strip_prefix("0x") {
        Some(digits) => usize::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

/// The rings of one card.
pub(super) struct BounceBuffers {
    pub to_card: Ring,
    pub from_card: Ring,
}

impl BounceBuffers {
    /// Describes the unused buffers of a card, whose `kind` is the driver's name for it.
    pub fn new(kind: &str) -> Self {
        Self {
            to_card: Ring::new(kind, "write_buffer_size"),
            from_card: Ring::new(kind, "read_buffer_size"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_is_read_in_decimal_and_in_hex() {
        assert_eq!(["4096", "4_096", "0x1000"].map(parse_size), [Some(4096); 3]);
    }
}
