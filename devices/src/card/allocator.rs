//! Allocates device addresses, first fit.

use std::collections::BTreeMap;
use std::ops::Range;

/// TaPaSCo's allocator for PCIe cards aligns every block to this many bytes.
const TAPASCO_ALIGNMENT: u64 = 64;

const PAGE_BYTES: u64 = 4096;

pub(crate) struct Allocator {
    /// The size of device memory.
    capacity: u64,
    /// The lowest address that a block may have.
    lowest: u64,
    alignment: u64,
    /// How many bytes stay free after each block.
    gap: u64,
    /// The length of each allocated block, by its address.
    blocks: BTreeMap<u64, u64>,
}

impl Allocator {
    /// Makes an allocator that packs blocks as TaPaSCo does on a PCIe card.
    pub fn packed(capacity: u64) -> Self {
        Self { capacity, lowest: 0, alignment: TAPASCO_ALIGNMENT, gap: 0, blocks: BTreeMap::new() }
    }

    /// Makes an allocator that starts each block on a page above `lowest`, and leaves a gap after it.
    ///
    /// A simulated core's bursts then do not depend on what else is allocated, and an access just
    /// outside one buffer does not land in another.
    pub fn paged(capacity: u64, lowest: u64) -> Self {
        let gap = PAGE_BYTES / 2;
        Self {
            capacity,
            lowest: (lowest + gap).next_multiple_of(PAGE_BYTES),
            alignment: PAGE_BYTES,
            gap,
            blocks: BTreeMap::new(),
        }
    }

    /// Allocates a block and returns its address, or `None` if no free range is large enough.
    pub fn allocate(&mut self, bytes: u64) -> Option<u64> {
        let mut address = self.lowest;
        for (&start, &length) in &self.blocks {
            let free_bytes = start - address;
            if free_bytes >= bytes.saturating_add(self.gap) {
                break;
            }
            address = (start + length + self.gap).next_multiple_of(self.alignment);
        }
        if address.checked_add(bytes)? > self.capacity {
            return None;
        }
        self.blocks.insert(address, bytes);
        Some(address)
    }

    /// Frees the block that starts at `address`. Returns false if there is none.
    pub fn free(&mut self, address: u64) -> bool {
        self.blocks.remove(&address).is_some()
    }

    /// Tells whether one block holds all `bytes` bytes from `address` on.
    pub fn holds(&self, address: u64, bytes: u64) -> bool {
        let end = address.saturating_add(bytes);
        self.last_block_up_to(address).is_some_and(|block| end <= block.end)
    }

    /// Finds the block that holds `address`.
    pub fn block_at(&self, address: u64) -> Option<Range<u64>> {
        self.last_block_up_to(address).filter(|block| block.contains(&address))
    }

    /// Counts the bytes of all allocated blocks.
    pub fn allocated(&self) -> u64 {
        self.blocks.values().sum()
    }

    /// Finds the last block that starts at or below `address`.
    fn last_block_up_to(&self, address: u64) -> Option<Range<u64>> {
        let (&start, &length) = self.blocks.range(..=address).next_back()?;
        Some(start..start + length)
    }
}
