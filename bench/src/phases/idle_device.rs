//! A device that does nothing, so that only the executor's own work remains.

use std::time::Instant;

use pqcha_runtime::{Device, DeviceInfo, Error, Instance, RegisterWrite};

/// A device with one instance of every PE. Each job ends at once, and its outputs are zeros.
pub(super) struct IdleDevice;

impl Device for IdleDevice {
    fn info(&self) -> DeviceInfo {
        DeviceInfo::new("idle", false)
    }

    fn instances(&self, _: u32) -> Result<usize, Error> {
        Ok(1)
    }

    fn allocate(&self, _: usize) -> Result<u64, Error> {
        Ok(0)
    }

    fn free(&self, _: u64) -> Result<(), Error> {
        Ok(())
    }

    fn copy_in(&self, _: u64, _: &[u8]) -> Result<(), Error> {
        Ok(())
    }

    fn copy_out(&self, _: u64, data: &mut [u8]) -> Result<(), Error> {
        data.fill(0);
        Ok(())
    }

    fn acquire(&self, _: u32, _: Instant) -> Result<Option<Box<dyn Instance>>, Error> {
        Ok(Some(Box::new(IdleDevice)))
    }
}

impl Instance for IdleDevice {
    fn start(&mut self, _: &[RegisterWrite]) -> Result<(), Error> {
        Ok(())
    }

    fn wait(&mut self, _: Instant) -> Result<bool, Error> {
        Ok(true)
    }

    fn return_value(&mut self) -> Result<u64, Error> {
        Ok(0)
    }
}
