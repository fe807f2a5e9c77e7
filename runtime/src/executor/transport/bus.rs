//! The memory operations of a device, each counted in a [`Cost`].

use std::time::Instant;

use crate::{Cost, Device, Error};

/// Counts the operations on a device, and never asks it for an operation on no bytes.
#[derive(Clone, Copy)]
pub(super) struct Bus<'a> {
    pub device: &'a dyn Device,
}

impl Bus<'_> {
    pub fn allocate(self, bytes: usize, cost: &mut Cost) -> Result<u64, Error> {
        // An empty buffer still needs an address, and libtapasco refuses length 0.
        let address = self.device.allocate(bytes.max(1))?;
        cost.bus.allocations += 1;
        Ok(address)
    }

    pub fn copy_in(self, address: u64, data: &[u8], cost: &mut Cost) -> Result<(), Error> {
        if !data.is_empty() {
            self.device.copy_in(address, data)?;
            cost.bus.dma_transfers += 1;
            cost.bus.transfers_in += 1;
            cost.bus.bytes += data.len() as u64;
            cost.bus.bytes_in += data.len() as u64;
        }
        Ok(())
    }

    pub fn copy_out(self, address: u64, data: &mut [u8], cost: &mut Cost) -> Result<(), Error> {
        if !data.is_empty() {
            self.device.copy_out(address, data)?;
            cost.bus.dma_transfers += 1;
            cost.bus.bytes += data.len() as u64;
        }
        Ok(())
    }

    /// Overwrites the first `secret_bytes` of an allocation, and frees it even if overwriting fails.
    pub fn clear_and_free(
        self,
        address: u64,
        secret_bytes: usize,
        cost: &mut Cost,
    ) -> Result<(), Error> {
        let mut cleared = Ok(());
        if secret_bytes > 0 {
            let began = Instant::now();
            cleared = self.device.copy_in(address, &vec![0; secret_bytes]);
            cost.bus.clearing_transfers += 1;
            cost.clearing += began.elapsed();
        }
        let freed = self.device.free(address);
        cleared.and(freed)
    }
}
