//! The way of PQC-HA: every buffer is allocated, transferred and freed on its own.

use super::{Bus, Transport};
use crate::batch::{Batch, Section};
use crate::{Bytes, Cost, Device, Error};

/// It carries one call at a time.
pub(crate) struct Separate<'a> {
    bus: Bus<'a>,
    /// For each block, its address and how many bytes from there are secret.
    allocated: Vec<(u64, usize)>,
    images: Vec<Bytes>,
}

impl<'a> Separate<'a> {
    pub fn new(device: &'a dyn Device) -> Self {
        Self { bus: Bus(device), allocated: Vec::new(), images: Vec::new() }
    }
}

impl Transport for Separate<'_> {
    fn send(&mut self, batch: &Batch<'_>, cost: &mut Cost) -> Result<(), Error> {
        for block in &batch.blocks {
            // The card answers first, so a size that it cannot hold never reaches the host's allocator.
            let bytes = batch.image_bytes(block);
            let address = self.bus.allocate(bytes, cost)?;
            self.allocated.push((address, if block.slot.buffer.secret { bytes } else { 0 }));
            if batch.margin > 0 {
                let mut image = Bytes::zeroed(bytes);
                batch.fill(block, &mut image);
                self.bus.copy_in(address, &image, cost)?;
            } else {
                self.bus.copy_in(address, block.slot.data().unwrap_or_default(), cost)?;
            }
        }
        Ok(())
    }

    fn address(&self, block: usize) -> u64 {
        self.allocated[block].0
    }

    fn fetch(&mut self, batch: &Batch<'_>, blocks: usize, cost: &mut Cost) -> Result<(), Error> {
        for (block, &(address, _)) in batch.blocks[..blocks].iter().zip(&self.allocated) {
            let mut image = Bytes::zeroed(match block.section {
                _ if batch.margin > 0 => batch.image_bytes(block),
                Section::Key | Section::Input => 0,
                Section::InOut | Section::Output => block.filled(),
            });
            self.bus.copy_out(address, &mut image, cost)?;
            self.images.push(image);
        }
        Ok(())
    }

    /// Frees every buffer, also after the first error.
    fn free(&mut self, cost: &mut Cost) -> Result<(), Error> {
        let results = self.allocated.drain(..).map(|it| self.bus.give_back(it.0, it.1, cost));
        results.fold(Ok(()), Result::and)
    }

    fn image(&self, block: usize) -> &[u8] {
        &self.images[block]
    }

    fn set_aside(&mut self) {
        self.allocated.clear();
    }
}

impl Drop for Separate<'_> {
    fn drop(&mut self) {
        // Buffers are left only after an error, and that error is the one to report.
        let _ = self.free(&mut Cost::default());
    }
}
