//! First-fit allocation of device addresses, aligned as on TaPaSCo's PCIe cards.

use std::collections::BTreeMap;

const ALIGNMENT: u64 = 64;

pub(crate) struct Allocator {
    capacity: u64,
    /// The length that was asked for, by address.
    blocks: BTreeMap<u64, u64>,
}

impl Allocator {
    pub fn new(capacity: u64) -> Self {
        Self { capacity, blocks: BTreeMap::new() }
    }

    pub fn allocate(&mut self, bytes: u64) -> Option<u64> {
        let mut address = 0;
        for (&start, &length) in &self.blocks {
            if start - address >= bytes {
                break;
            }
            address = (start + length).next_multiple_of(ALIGNMENT);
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

    pub fn allocated(&self) -> u64 {
        self.blocks.values().sum()
    }
}
