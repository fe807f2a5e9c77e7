//! The two ways in which a batch gets to the card and back.

mod packed;
mod separate;

use std::time::Instant;

use crate::batch::Batch;
use crate::{Cost, Device, Error};

pub(crate) use packed::{Arenas, Packed};
pub(crate) use separate::Separate;

/// Dropping it gives back what it holds.
pub(crate) trait Transport {
    /// Finds device memory for every block, and copies the inputs in.
    fn send(&mut self, batch: &Batch<'_>, cost: &mut Cost) -> Result<(), Error>;

    /// Where the image of a block lies on the card.
    fn address(&self, block: usize) -> u64;

    /// Copies out the results among the first `blocks`, and with guard bytes the inputs too.
    fn fetch(&mut self, batch: &Batch<'_>, blocks: usize, cost: &mut Cost) -> Result<(), Error>;

    /// Gives back device memory that no later batch will use. The images stay.
    fn free(&mut self, cost: &mut Cost) -> Result<(), Error>;

    /// The image of a block that was fetched.
    fn image(&self, block: usize) -> &[u8];

    /// Something went wrong, so nothing on the card is taken for intact.
    fn distrust(&mut self) {}

    /// Leaves the memory allocated for good: a PE that still runs may write to it at any time.
    fn set_aside(&mut self);
}

/// A device, with every operation counted. None is made of no bytes.
#[derive(Clone, Copy)]
struct Bus<'a>(&'a dyn Device);

impl Bus<'_> {
    /// An empty buffer still needs an address, and libtapasco refuses length 0.
    fn allocate(self, bytes: usize, cost: &mut Cost) -> Result<u64, Error> {
        self.0.allocate(bytes.max(1)).inspect(|_| cost.bus.allocations += 1)
    }

    fn copy_in(self, address: u64, data: &[u8], cost: &mut Cost) -> Result<(), Error> {
        if !data.is_empty() {
            self.0.copy_in(address, data)?;
            cost.bus.dma_transfers += 1;
            cost.bus.transfers_in += 1;
            cost.bus.bytes += data.len() as u64;
            cost.bus.bytes_in += data.len() as u64;
        }
        Ok(())
    }

    fn copy_out(self, address: u64, data: &mut [u8], cost: &mut Cost) -> Result<(), Error> {
        if !data.is_empty() {
            self.0.copy_out(address, data)?;
            cost.bus.dma_transfers += 1;
            cost.bus.bytes += data.len() as u64;
        }
        Ok(())
    }

    /// Overwrites the first `secret` bytes of an allocation, and frees it whether or not that works.
    fn give_back(self, address: u64, secret: usize, cost: &mut Cost) -> Result<(), Error> {
        let mut result = Ok(());
        if secret > 0 {
            let began = Instant::now();
            result = self.0.copy_in(address, &vec![0; secret]);
            cost.bus.clearing_transfers += 1;
            cost.clearing += began.elapsed();
        }
        result.and(self.0.free(address))
    }
}
