//! Chooses the addresses at which the core sees a job's buffers.

use pqcha_runtime::RegisterWrite;

use super::{Buffers, PAGE_BYTES, Window};
use crate::cores::manifest::Scratch;
use crate::simulation::conditions::Addresses;

/// TaPaSCo aligns every buffer to this many bytes, so a core may rely on that.
const ALIGNMENT: u64 = 64;

/// The multiples of this number, which is 2^64 divided by the golden ratio, look random.
const SCATTER: u64 = 0x9e37_79b9_7f4a_7c15;

/// The memory refuses a burst at the very end of 64 bits of address, so this much stays free there.
const UNUSED_AT_THE_TOP: u64 = 1 << 16;

/// Where the buffers should lie.
#[derive(Clone, Copy)]
pub(in crate::simulation) enum Layout {
    /// They stay where the host has allocated them.
    AsAllocated,
    /// Each starts just before the end of a page, so that the core must split a burst there.
    AcrossPages {
        /// How many bytes higher than the host's first buffer they begin.
        raised_by: u64,
    },
    /// They are spread over all addresses, if there is room for that.
    FarApart {
        addresses: Addresses,
        /// The memory that they must keep clear of.
        scratch: Option<Scratch>,
        /// How many bytes beyond each buffer the core may read.
        overread: u32,
    },
}

impl Buffers {
    /// Moves the buffers to `layout`, and puts their new addresses into `arguments`. If a core with
    /// `address_bits` cannot reach them there, it packs them at the bottom of memory.
    ///
    /// Returns false if they are out of the core's reach even then.
    pub fn lay_out(
        &mut self,
        layout: Layout,
        address_bits: u32,
        arguments: &mut [RegisterWrite],
    ) -> bool {
        // A buffer can move only if the core learns its address from a known register.
        if self.buffers.iter().any(|buffer| buffer.register.is_none()) {
            return self.is_in_reach(address_bits);
        }
        match layout {
            Layout::AsAllocated => {}
            Layout::AcrossPages { raised_by } => self.place_across_pages(raised_by),
            Layout::FarApart { addresses, scratch, overread } => {
                self.place_far_apart(addresses, address_bits, scratch, overread);
            }
        }
        if !self.is_in_reach(address_bits) {
            self.pack();
        }
        for argument in arguments {
            if let Some(buffer) = self.buffer_of(argument.register) {
                argument.value = self.address_of(buffer);
            }
        }
        self.is_in_reach(address_bits)
    }

    fn place_across_pages(&mut self, raised_by: u64) {
        let Some(first) = self.windows.first() else { return };
        let mut free = first.address + raised_by;
        for window in &mut self.windows {
            let page_end = (free + PAGE_BYTES).next_multiple_of(PAGE_BYTES);
            window.address = page_end - ALIGNMENT;
            free = window.end();
        }
    }

    /// Gives each window a region of the addresses of `address_bits` bits, and a place in it. Only the
    /// windows exist, so the distance between them costs nothing.
    fn place_far_apart(
        &mut self,
        addresses: Addresses,
        address_bits: u32,
        scratch: Option<Scratch>,
        overread: u32,
    ) {
        let regions = (self.windows.len() as u64).next_power_of_two().max(2);
        let region_bytes = 1 << address_bits.min(u64::BITS).saturating_sub(regions.ilog2());
        let room_of = |bytes: usize| {
            (bytes as u64 + u64::from(overread) + 2 * ALIGNMENT).next_multiple_of(ALIGNMENT)
        };
        let total_room: u64 = self.windows.iter().map(|window| room_of(window.bytes.len())).sum();
        let quarter = region_bytes / 4;
        if total_room > quarter {
            return;
        }

        let mut room_so_far = if address_bits >= u64::BITS { UNUSED_AT_THE_TOP } else { 0 };
        let mut places = Vec::new();
        for (index, window) in (0u64..).zip(&self.windows) {
            room_so_far += room_of(window.bytes.len());
            // In the second quarter of its region, both a window and its inverse have room.
            let scattered = quarter + (index + 1).wrapping_mul(SCATTER).rotate_left(29) % quarter;
            let (region, offset) = match addresses {
                // The low bits differ too, so that a cut address still tells which buffer was meant.
                Addresses::High => (regions - 1 - index, region_bytes - room_so_far),
                Addresses::Carry => (index, region_bytes / 2 - ALIGNMENT),
                Addresses::Scattered => (index, scattered),
                Addresses::Inverted => (regions - 1 - index, region_bytes - 1 - scattered),
            };
            let aligned = region * region_bytes + offset / ALIGNMENT * ALIGNMENT;
            places.push(aligned + window.address % ALIGNMENT);
        }
        let meets_scratch = |(&place, window): (&u64, &Window)| {
            scratch.is_some_and(|Scratch { at, bytes }| {
                place < u64::from(at) + u64::from(bytes)
                    && u64::from(at) < place + room_of(window.bytes.len())
            })
        };
        if !places.iter().zip(&self.windows).any(meets_scratch) {
            self.windows.iter_mut().zip(places).for_each(|(window, place)| window.address = place);
        }
    }

    /// Places the windows close together at the bottom of memory, with a small gap before each.
    fn pack(&mut self) {
        let mut free = 0;
        for window in &mut self.windows {
            window.address = (free + ALIGNMENT).next_multiple_of(ALIGNMENT);
            free = window.end();
        }
    }

    /// Tells whether every byte has an address of at most `address_bits` bits.
    fn is_in_reach(&self, address_bits: u32) -> bool {
        let limit = 1u128 << address_bits.min(u64::BITS);
        self.windows.iter().all(|window| u128::from(window.end()) <= limit)
    }
}
