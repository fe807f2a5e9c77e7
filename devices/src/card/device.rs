//! The card as a [`Device`]: its memory, and a pool of instances for each PE.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use pqcha_runtime::{Device, DeviceInfo, Error, Instance, PeInfo};

use super::allocator::Allocator;
use super::memory::Memory;
use super::pool::Pool;
use super::watched::Watched;

/// The device called `virtual`. With simulated cores as its PEs, it is the device `rtl`.
pub struct Card {
    name: &'static str,
    memory: Arc<Memory>,
    allocator: Arc<Watched<Allocator>>,
    /// The instances of each PE, by its id.
    pools: BTreeMap<u32, Pool>,
}

impl Card {
    /// Makes a card with no PEs yet. `allocator` hands out the addresses of `memory`.
    pub(crate) fn new(
        name: &'static str,
        memory: Arc<Memory>,
        allocator: Arc<Watched<Allocator>>,
    ) -> Self {
        Self { name, memory, allocator, pools: BTreeMap::new() }
    }

    /// Makes `instances` the only ones with `id`.
    pub(crate) fn add_pe<I: Instance + 'static>(&mut self, id: u32, name: &str, instances: Vec<I>) {
        let mut boxed: Vec<Box<dyn Instance>> = Vec::new();
        for instance in instances {
            boxed.push(Box::new(instance));
        }
        self.pools.insert(id, Pool::new(id, name.to_owned(), boxed));
    }

    /// Counts the bytes of device memory that are allocated.
    pub fn allocated(&self) -> u64 {
        self.allocator.lock().allocated()
    }

    /// Returns the memory as a PE sees it, allocated or not.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// Fails unless one allocation holds the whole transfer.
    fn check_transfer(&self, address: u64, bytes: usize) -> Result<(), Error> {
        if !self.allocator.lock().holds(address, bytes as u64) {
            let cause = format!("{bytes} bytes at {address:#x} lie in no allocation");
            return Err(Error::Device(cause));
        }
        Ok(())
    }
}

impl Device for Card {
    fn info(&self) -> DeviceInfo {
        let is_physical = false;
        DeviceInfo::new(self.name, is_physical)
    }

    fn inventory(&self) -> Result<Vec<PeInfo>, Error> {
        Ok(self.pools.values().map(|pool| pool.info.clone()).collect())
    }

    fn instances(&self, id: u32) -> Result<usize, Error> {
        Ok(self.pools.get(&id).map_or(0, |pool| pool.info.instances))
    }

    fn allocate(&self, bytes: usize) -> Result<u64, Error> {
        if bytes == 0 {
            return Err(Error::Device("an allocation needs at least one byte".into()));
        }
        self.allocator.lock().allocate(bytes as u64).ok_or(Error::OutOfMemory { requested: bytes })
    }

    fn free(&self, address: u64) -> Result<(), Error> {
        if !self.allocator.lock().free(address) {
            return Err(Error::Device(format!("no allocation starts at {address:#x}")));
        }
        Ok(())
    }

    fn copy_in(&self, address: u64, data: &[u8]) -> Result<(), Error> {
        self.check_transfer(address, data.len())?;
        self.memory.write(address, data)
    }

    fn copy_out(&self, address: u64, data: &mut [u8]) -> Result<(), Error> {
        self.check_transfer(address, data.len())?;
        self.memory.read(address, data)
    }

    fn acquire(&self, id: u32, deadline: Instant) -> Result<Option<Box<dyn Instance>>, Error> {
        match self.pools.get(&id) {
            Some(pool) => Ok(pool.acquire(deadline)),
            None => Err(Error::Device(format!("the card has no PE with id {id}"))),
        }
    }
}
