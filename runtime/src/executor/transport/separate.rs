//! The separate transport, as in PQC-HA: every buffer is allocated, transferred and freed on its own.

use super::Transport;
use super::bus::Bus;
use crate::executor::batch::Batch;
use crate::{Bytes, Cost, Device, Error};

/// Carries a batch of one call, with an allocation for each block.
pub(in crate::executor) struct Separate<'a> {
    bus: Bus<'a>,
    /// The device memory of each block.
    allocations: Vec<Allocation>,
    /// The image of each block that has been fetched.
    images: Vec<Bytes>,
}

struct Allocation {
    address: u64,
    /// How many bytes from `address` must be cleared before the memory is freed.
    secret_bytes: usize,
}

impl<'a> Separate<'a> {
    pub fn new(device: &'a dyn Device) -> Self {
        Self { bus: Bus { device }, allocations: Vec::new(), images: Vec::new() }
    }
}

impl Transport for Separate<'_> {
    fn send(&mut self, batch: &Batch<'_>, cost: &mut Cost) -> Result<(), Error> {
        for block in &batch.blocks {
            // The card is asked first, so a size that it cannot hold never reaches the host's allocator.
            let bytes = batch.image_bytes(block);
            let address = self.bus.allocate(bytes, cost)?;
            let secret_bytes = if block.slot.buffer.secret { bytes } else { 0 };
            self.allocations.push(Allocation { address, secret_bytes });

            if batch.is_guarded() {
                let mut image = Bytes::zeroed(bytes);
                batch.fill_image(block, &mut image);
                self.bus.copy_in(address, &image, cost)?;
            } else {
                self.bus.copy_in(address, block.slot.input(), cost)?;
            }
        }
        Ok(())
    }

    fn address(&self, block_index: usize) -> u64 {
        self.allocations[block_index].address
    }

    fn fetch(
        &mut self,
        batch: &Batch<'_>,
        block_count: usize,
        cost: &mut Cost,
    ) -> Result<(), Error> {
        for (block, allocation) in batch.blocks[..block_count].iter().zip(&self.allocations) {
            let bytes = if batch.is_guarded() {
                batch.image_bytes(block)
            } else if block.section.is_output() {
                block.content_bytes()
            } else {
                0
            };
            let mut image = Bytes::zeroed(bytes);
            self.bus.copy_out(allocation.address, &mut image, cost)?;
            self.images.push(image);
        }
        Ok(())
    }

    /// Clears and frees every buffer. It goes on after an error, and returns the first one.
    fn free(&mut self, cost: &mut Cost) -> Result<(), Error> {
        let mut result = Ok(());
        for Allocation { address, secret_bytes } in self.allocations.drain(..) {
            let freed = self.bus.clear_and_free(address, secret_bytes, cost);
            result = result.and(freed);
        }
        result
    }

    fn image(&self, block_index: usize) -> &[u8] {
        &self.images[block_index]
    }

    fn set_aside(&mut self) {
        self.allocations.clear();
    }
}

impl Drop for Separate<'_> {
    fn drop(&mut self) {
        // Buffers are left over only after an error, and that error is the one to report.
        let _ = self.free(&mut Cost::default());
    }
}
