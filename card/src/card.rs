//! The card as a [`Device`]: it does to its PEs' registers what libtapasco does on a real one.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use pqcha_runtime::{Device, DeviceInfo, Error, Instance, PeInfo, RegisterWrite, builtin_pes};

use crate::allocator::Allocator;
use crate::pe::{self, Pe};
use crate::sync::Watched;
use crate::{HostedKernel, Logic, Memory};

/// The composition of a [`Card`].
pub struct Builder {
    memory_bytes: usize,
    pes: BTreeMap<u32, (String, Vec<Box<dyn Logic>>)>,
}

impl Builder {
    /// Sets the size of device memory. The default is 1 GiB.
    pub fn memory(self, bytes: usize) -> Self {
        Self { memory_bytes: bytes, ..self }
    }

    /// Adds `instances` of each of the 36 built-in PEs.
    pub fn builtin(self, instances: usize) -> Self {
        let kernels = builtin_pes().iter().filter_map(|pe| Some((pe, HostedKernel::new(pe.id)?)));
        kernels.fold(self, |card, (pe, kernel)| card.pe(pe.id, &pe.name, vec![kernel; instances]))
    }

    /// Makes `instances` the only ones with `id`. With none, the card lacks that PE.
    pub fn pe<L: Logic + 'static>(
        mut self,
        id: u32,
        name: &str,
        instances: impl IntoIterator<Item = L>,
    ) -> Self {
        let boxed = instances.into_iter().map(|logic| Box::new(logic) as Box<dyn Logic>);
        self.pes.insert(id, (name.to_owned(), boxed.collect()));
        self
    }

    /// Powers the card up.
    pub fn build(self) -> Card {
        let allocator = Watched::new(Allocator::new(self.memory_bytes as u64));
        let (memory, pes) = self.into_parts();
        let pool = |(id, free): (u32, Vec<Pe>)| {
            let info = PeInfo::new(free.first()?.name(), id, free.len());
            Some((id, Pool { info, free: Arc::new(Watched::new(free)) }))
        };
        Card { allocator, pools: pes.into_iter().filter_map(pool).collect(), memory }
    }

    /// The memory, and the instances by id.
    pub(crate) fn into_parts(self) -> (Arc<Memory>, BTreeMap<u32, Vec<Pe>>) {
        let memory = Arc::new(Memory::new(self.memory_bytes));
        let instances = |(id, (name, logic)): (u32, (String, Vec<_>))| {
            (
                id,
                logic
                    .into_iter()
                    .map(|logic| Pe::new(name.clone(), logic, Arc::clone(&memory)))
                    .collect(),
            )
        };
        let pes = self.pes.into_iter().map(instances).collect();
        (memory, pes)
    }
}

struct Pool {
    info: PeInfo,
    free: Arc<Watched<Vec<Pe>>>,
}

/// The device called `virtual`.
pub struct Card {
    memory: Arc<Memory>,
    allocator: Watched<Allocator>,
    pools: BTreeMap<u32, Pool>,
}

impl Card {
    /// A card with no PEs yet.
    pub fn builder() -> Builder {
        Builder { memory_bytes: 1 << 30, pes: BTreeMap::new() }
    }

    /// Bytes of device memory that are allocated now.
    pub fn allocated(&self) -> u64 {
        self.allocator.lock().allocated()
    }

    /// The memory as a PE sees it, allocated or not.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    fn check_transfer(&self, address: u64, bytes: usize) -> Result<(), Error> {
        let outside =
            || Error::Device(format!("{bytes} bytes at {address:#x} lie in no allocation"));
        if self.allocator.lock().holds(address, bytes as u64) { Ok(()) } else { Err(outside()) }
    }
}

impl Device for Card {
    fn info(&self) -> DeviceInfo {
        DeviceInfo::new("virtual", false)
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
        let unknown = || Error::Device(format!("no allocation starts at {address:#x}"));
        if self.allocator.lock().free(address) { Ok(()) } else { Err(unknown()) }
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
        let pool = self.pools.get(&id);
        let pool = pool.ok_or_else(|| Error::Device(format!("the card has no PE with id {id}")))?;
        let free = pool.free.when_before(deadline, |free| !free.is_empty());
        let Some(mut pe) = free.and_then(|mut free| free.pop()) else { return Ok(None) };
        pe.write(pe::GLOBAL_INTERRUPT_ENABLE, 1)?;
        pe.write(pe::INTERRUPT_ENABLE, 1)?;
        Ok(Some(Box::new(Held { pe: Some(pe), running: false, pool: Arc::clone(&pool.free) })))
    }
}

struct Held {
    /// `None` only while it is dropped.
    pe: Option<Pe>,
    running: bool,
    pool: Arc<Watched<Vec<Pe>>>,
}

impl Held {
    /// The PE, if a job is under way exactly when `running` says so.
    fn pe(&mut self, running: bool) -> Result<&mut Pe, Error> {
        let state = if self.running { "is still running" } else { "was not started" };
        let pe = self.pe.as_mut().filter(|_| self.running == running);
        pe.ok_or_else(|| Error::Device(format!("the PE {state}")))
    }
}

impl Instance for Held {
    fn start(&mut self, arguments: &[RegisterWrite]) -> Result<(), Error> {
        let pe = self.pe(false)?;
        arguments.iter().try_for_each(|write| pe.write(write.register, write.value))?;
        pe.write(pe::CONTROL, 1)?;
        self.running = true;
        Ok(())
    }

    fn wait(&mut self, deadline: Instant) -> Result<bool, Error> {
        let pe = self.pe(true)?;
        let ended = pe.await_interrupt(deadline)?;
        if ended {
            pe.write(pe::INTERRUPT_STATUS, 1)?;
            self.running = false;
        }
        Ok(ended)
    }

    fn return_value(&mut self) -> Result<u64, Error> {
        self.pe(false)?.read(pe::RETURN_VALUE)
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if let Some(pe) = self.pe.take().filter(|_| !self.running) {
            self.pool.update(|free| free.push(pe));
        }
    }
}
