//! First-fit allocation of device addresses, aligned as on TaPaSCo's PCIe cards.

use std::collections::BTreeMap;

pub(crate) struct Allocator {
    capacity: u64,
    lowest: u64,
    alignment: u64,
    /// Bytes that stay free after each block.
    gap: u64,
    /// The length that was asked for, by address.
    blocks: BTreeMap<u64, u64>,
}

impl Allocator {
    pub fn new(capacity: u64) -> Self {
        Self { capacity, lowest: 0, alignment: 64, gap: 0, blocks: BTreeMap::new() }
    }

    /// Each block starts a page above `lowest`, and none touches another. So a simulation's bursts do not
    /// depend on what else is allocated, and a stray access never meets another buffer at once.
    pub fn paged(capacity: u64, lowest: u64) -> Self {
        let (alignment, gap) = (4096, 2048);
        Self {
            lowest: (lowest + gap).next_multiple_of(alignment),
            alignment,
            gap,
            ..Self::new(capacity)
        }
    }

    pub fn allocate(&mut self, bytes: u64) -> Option<u64> {
        let mut address = self.lowest;
        for (&start, &length) in &self.blocks {
            if start - address >= bytes.saturating_add(self.gap) {
                break;
            }
            address = (start + length + self.gap).next_multiple_of(self.alignment);
        }
        (address.checked_add(bytes)? <= self.capacity).then(|| {
            self.blocks.insert(address, bytes);
            address
        })
    }

    /// False if no block starts at `address`.
    pub fn free(&mut self, address: u64) -> bool {
        self.blocks.remove(&address).is_some()
    }

    /// Whether one block holds all of the range.
    pub fn holds(&self, address: u64, bytes: u64) -> bool {
        let block = self.blocks.range(..=address).next_back();
        block.is_some_and(|(start, length)| address.saturating_add(bytes) <= start + length)
    }

    /// The start and the length of the block that holds `address`.
    pub fn block_at(&self, address: u64) -> Option<(u64, u64)> {
        let (&start, &length) = self.blocks.range(..=address).next_back()?;
        (address - start < length).then_some((start, length))
    }

    pub fn allocated(&self) -> u64 {
        self.blocks.values().sum()
    }
}
