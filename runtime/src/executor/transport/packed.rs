//! The packed transport: one transfer each way, through device memory that stays allocated.
//!
//! Blocks lie in an arena as `keys | inputs | in-outs | outputs`. So everything that goes in is one
//! range, and everything that comes out is another. If the key is already on the card, the first range
//! simply starts after it.

use std::ops::Range;

use super::Transport;
use super::arena::{ALIGNMENT, Arena, Arenas};
use super::bus::Bus;
use crate::bytes::same_bytes;
use crate::executor::batch::{Batch, Block, Section};
use crate::{Cost, Device, Error};

/// Carries a batch in one arena.
pub(in crate::executor) struct Packed<'a> {
    bus: Bus<'a>,
    arenas: &'a Arenas,
    /// The arena of this batch, from the time when the batch is sent.
    arena: Option<Arena>,
    /// Whether a hung PE may still write to the arena, so that it must never be used again.
    is_set_aside: bool,
    /// For each block, the range of the arena that holds its image.
    image_ranges: Vec<Range<usize>>,
}

impl<'a> Packed<'a> {
    pub fn new(device: &'a dyn Device, arenas: &'a Arenas) -> Self {
        let bus = Bus { device };
        Self { bus, arenas, arena: None, is_set_aside: false, image_ranges: Vec::new() }
    }

    /// Gives every block its range, and returns how many bytes they take together.
    fn lay_out(&mut self, batch: &Batch<'_>) -> usize {
        let mut blocks: Vec<_> = batch.blocks.iter().collect();
        blocks.sort_by_key(|block| block.section);
        self.image_ranges = vec![0..0; blocks.len()];

        let mut used_bytes: usize = 0;
        for block in blocks {
            let start = used_bytes.checked_next_multiple_of(ALIGNMENT).unwrap_or(used_bytes);
            let image_bytes = batch.image_bytes(block);
            self.image_ranges[block.index] = start..start.saturating_add(image_bytes);
            // An empty block takes one byte, so that it has an address of its own.
            used_bytes = start.saturating_add(image_bytes.max(1));
        }
        used_bytes
    }

    /// Returns the smallest range of the arena that holds all that must be transferred of `blocks`.
    fn transfer_range<'b>(
        &self,
        batch: &Batch<'_>,
        blocks: impl Iterator<Item = &'b Block<'b>>,
    ) -> Range<usize> {
        let mut whole = 0..0;
        for block in blocks {
            let mut part = self.image_ranges[block.index].clone();
            if !batch.is_guarded() {
                part.end = part.start + block.content_bytes();
            }
            if part.is_empty() {
                continue;
            }
            if whole.is_empty() {
                whole = part;
            } else {
                whole = whole.start.min(part.start)..whole.end.max(part.end);
            }
        }
        whole
    }
}

/// Returns the batch's key if it has exactly one. Only such a key stays on the card for later batches.
fn only_key<'a>(batch: &'a Batch<'a>) -> Option<&'a Block<'a>> {
    let mut keys = batch.blocks.iter().filter(|block| block.section == Section::Key);
    match (keys.next(), keys.next()) {
        (Some(key), None) if key.calls.len() == 1 => Some(key),
        _ => None,
    }
}

impl Transport for Packed<'_> {
    fn send(&mut self, batch: &Batch<'_>, cost: &mut Cost) -> Result<(), Error> {
        let used_bytes = self.lay_out(batch);
        let arena = self.arenas.take(self.bus, batch, used_bytes, cost)?;

        // Keys lie first, so the only key's image starts at the arena's base.
        let mut key_bytes = 0;
        let mut resident_block = None;
        if let Some(key) = only_key(batch) {
            key_bytes = self.image_ranges[key.index].end;
            let previous_key = &arena.host_copy[batch.guard_bytes..][..key.slot.size];
            if arena.resident_key_bytes == key_bytes && same_bytes(previous_key, key.slot.input()) {
                resident_block = Some(key.index);
            }
        }
        let blocks_to_send = batch
            .blocks
            .iter()
            .filter(|block| resident_block != Some(block.index))
            .filter(|block| block.section.is_input() || batch.is_guarded());
        let range = self.transfer_range(batch, blocks_to_send.clone());

        let arena = self.arena.insert(arena);
        for block in blocks_to_send {
            let image_range = self.image_ranges[block.index].clone();
            batch.fill_image(block, &mut arena.host_copy[image_range]);
        }
        // The gaps between blocks carry along what the host's copy held before. So once an arena has
        // held a secret, all of it that is used must be cleared.
        let has_secret = batch.blocks.iter().any(|block| block.slot.buffer.secret);
        if has_secret || arena.secret_bytes > 0 {
            arena.secret_bytes = arena.secret_bytes.max(used_bytes);
        }

        // If the transfer fails, no key counts as resident.
        arena.resident_key_bytes = 0;
        self.bus.copy_in(arena.base + range.start as u64, &arena.host_copy[range], cost)?;
        arena.resident_key_bytes = key_bytes;
        Ok(())
    }

    fn address(&self, block_index: usize) -> u64 {
        let base = self.arena.as_ref().map_or(0, |arena| arena.base);
        base + self.image_ranges[block_index].start as u64
    }

    fn fetch(
        &mut self,
        batch: &Batch<'_>,
        block_count: usize,
        cost: &mut Cost,
    ) -> Result<(), Error> {
        let blocks_to_fetch = batch.blocks[..block_count]
            .iter()
            .filter(|block| block.section.is_output() || batch.is_guarded());
        let range = self.transfer_range(batch, blocks_to_fetch);
        let Some(arena) = &mut self.arena else {
            return Ok(());
        };
        self.bus.copy_out(arena.base + range.start as u64, &mut arena.host_copy[range], cost)
    }

    /// Frees nothing, because later batches use the arena again.
    fn free(&mut self, _cost: &mut Cost) -> Result<(), Error> {
        Ok(())
    }

    fn image(&self, block_index: usize) -> &[u8] {
        match &self.arena {
            Some(arena) => &arena.host_copy[self.image_ranges[block_index].clone()],
            None => &[],
        }
    }

    fn forget_resident_key(&mut self) {
        if let Some(arena) = &mut self.arena {
            arena.resident_key_bytes = 0;
        }
    }

    fn set_aside(&mut self) {
        self.is_set_aside = true;
    }
}

impl Drop for Packed<'_> {
    fn drop(&mut self) {
        if let Some(arena) = self.arena.take()
            && !self.is_set_aside
        {
            self.arenas.put_back(arena);
        }
    }
}
