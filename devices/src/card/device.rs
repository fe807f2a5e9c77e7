//! The card as a [`Device`]: its memory, and a pool of instances for each PE.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use pqcha_runtime::{
    Cycles, Device, DeviceInfo, Error, Extent, Instance, PeInfo, RegisterWrite, builtin_pes,
};

use crate::card::allocator::Allocator;
use crate::card::pe::Pe;
use crate::card::sync::Watched;
use crate::card::{HostedKernel, Logic, Memory};
use crate::simulation::{Conditions, Core, OnCard, Simulated};

const MEMORY_BYTES: usize = 1 << 30;

/// The composition of a [`Card`].
pub struct Builder {
    memory_bytes: usize,
    pes: BTreeMap<u32, (String, Vec<MakeLogic>)>,
}

/// Makes the logic of one instance, once the card has its memory.
type MakeLogic = Box<dyn FnOnce(&Arc<Memory>) -> Box<dyn Logic> + Send>;

impl Builder {
    /// Sets the size of device memory. The default is 1 GiB.
    pub fn memory(self, bytes: usize) -> Self {
        Self { memory_bytes: bytes, ..self }
    }

    /// Adds `instances` of each of the built-in PEs.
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
        let maker = |logic: L| -> MakeLogic { Box::new(|_| Box::new(logic)) };
        self.pes.insert(id, (name.to_owned(), instances.into_iter().map(maker).collect()));
        self
    }

    /// Like [`pe`](Self::pe), for a simulated core that may reach all of device memory.
    #[doc(hidden)]
    pub fn core(
        mut self,
        name: &str,
        core: &Arc<Core>,
        conditions: Conditions,
        instances: usize,
    ) -> Self {
        let maker = |_| -> MakeLogic {
            let core = Arc::clone(core);
            Box::new(move |memory| Box::new(OnCard::new(core, conditions, Arc::clone(memory))))
        };
        self.pes.insert(core.manifest.pe.id, (name.into(), (0..instances).map(maker).collect()));
        self
    }

    /// Powers the card up.
    ///
    /// # Panics
    /// Where [`try_build`](Self::try_build) gives an error.
    pub fn build(self) -> Card {
        self.try_build().unwrap_or_else(|error| panic!("{error}"))
    }

    /// Powers the card up, unless the host has no address space for its memory.
    pub fn try_build(self) -> Result<Card, Error> {
        let allocator = Arc::new(Watched::new(Allocator::new(self.memory_bytes as u64)));
        let memory = Arc::new(Memory::new(self.memory_bytes)?);
        let pes = self.into_instances(&memory);
        let pool = |(id, pes): (u32, Vec<Pe>)| {
            Some((id, Pool::new(id, pes.first()?.name().to_owned(), pes)))
        };
        Ok(Card {
            name: "virtual",
            allocator,
            pools: pes.into_iter().filter_map(pool).collect(),
            memory,
        })
    }

    /// The instances by id, all working on `memory`.
    pub(crate) fn into_instances(self, memory: &Arc<Memory>) -> BTreeMap<u32, Vec<Pe>> {
        let instances = |(id, (name, logic)): (u32, (String, Vec<_>))| {
            let instance =
                |make: MakeLogic| Pe::new(name.clone(), make(memory), Arc::clone(memory));
            (id, logic.into_iter().map(instance).collect())
        };
        self.pes.into_iter().map(instances).collect()
    }
}

type Free = Arc<Watched<Vec<Box<dyn Instance>>>>;

struct Pool {
    info: PeInfo,
    free: Free,
}

impl Pool {
    fn new<I: Instance + 'static>(
        id: u32,
        name: String,
        instances: impl IntoIterator<Item = I>,
    ) -> Self {
        let free: Vec<_> =
            instances.into_iter().map(|it| Box::new(it) as Box<dyn Instance>).collect();
        Self { info: PeInfo::new(name, id, free.len()), free: Arc::new(Watched::new(free)) }
    }
}

/// The device called `virtual`, or with Verilated cores `rtl`.
pub struct Card {
    name: &'static str,
    memory: Arc<Memory>,
    allocator: Arc<Watched<Allocator>>,
    pools: BTreeMap<u32, Pool>,
}

impl Card {
    /// A card with no PEs yet.
    pub fn builder() -> Builder {
        Builder { memory_bytes: MEMORY_BYTES, pes: BTreeMap::new() }
    }

    /// A card with `instances` of each core, whose ids must differ.
    #[doc(hidden)]
    pub fn simulated(
        cores: &[Arc<Core>],
        conditions: Conditions,
        instances: usize,
    ) -> Result<Self, Error> {
        let scratch = cores.iter().filter_map(|core| core.manifest.scratch);
        let lowest = scratch.map(|it| u64::from(it.at) + u64::from(it.bytes)).max().unwrap_or(0);
        let capacity = lowest + MEMORY_BYTES as u64;
        let memory = Arc::new(Memory::new(capacity as usize)?);
        let allocator = Arc::new(Watched::new(Allocator::paged(capacity, lowest)));
        let pool = |core: &Arc<Core>| {
            let instance = |_| {
                Simulated::new(
                    Arc::clone(core),
                    conditions,
                    Arc::clone(&memory),
                    Arc::clone(&allocator),
                )
            };
            let pe = &core.manifest.pe;
            (pe.id, Pool::new(pe.id, pe.name.clone(), (0..instances).map(instance)))
        };
        Ok(Self { name: "rtl", pools: cores.iter().map(pool).collect(), memory, allocator })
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
        DeviceInfo::new(self.name, false)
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
        let Some(pe) = free.and_then(|mut free| free.pop()) else { return Ok(None) };
        Ok(Some(Box::new(Held { pe: Some(pe), running: false, pool: Arc::clone(&pool.free) })))
    }
}

struct Held {
    /// `None` only while it is dropped.
    pe: Option<Box<dyn Instance>>,
    running: bool,
    pool: Free,
}

impl Held {
    /// The PE, if a job is under way exactly when `running` says so.
    fn pe(&mut self, running: bool) -> Result<&mut Box<dyn Instance>, Error> {
        let state = if self.running { "is still running" } else { "was not started" };
        let pe = self.pe.as_mut().filter(|_| self.running == running);
        pe.ok_or_else(|| Error::Device(format!("the PE {state}")))
    }
}

impl Instance for Held {
    fn declare(&mut self, buffers: &dyn Fn() -> Vec<Extent>) {
        self.pe.iter_mut().for_each(|pe| pe.declare(buffers));
    }

    fn start(&mut self, arguments: &[RegisterWrite]) -> Result<(), Error> {
        self.pe(false)?.start(arguments)?;
        self.running = true;
        Ok(())
    }

    fn wait(&mut self, deadline: Instant) -> Result<bool, Error> {
        let ended = self.pe(true)?.wait(deadline);
        self.running = !matches!(ended, Ok(true) | Err(Error::Hardware(_)));
        ended
    }

    fn return_value(&mut self) -> Result<u64, Error> {
        self.pe(false)?.return_value()
    }

    fn cycles(&self) -> Option<Cycles> {
        self.pe.as_ref()?.cycles()
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if let Some(pe) = self.pe.take().filter(|_| !self.running) {
            self.pool.update(|free| free.push(pe));
        }
    }
}
