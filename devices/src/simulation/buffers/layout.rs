//! Chooses the addresses at which the core sees a job's buffers.

use pqcha_runtime::RegisterWrite;

use super::{Buffers, PAGE_BYTES};

/// TaPaSCo aligns every buffer to this many bytes, so a core may rely on that.
const ALIGNMENT: u64 = 64;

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
        if let Layout::AcrossPages { raised_by } = layout {
            self.place_across_pages(raised_by);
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
