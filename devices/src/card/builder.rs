//! Composes a card from the logic of its PEs.

use std::collections::BTreeMap;
use std::sync::Arc;

use pqcha_runtime::{Error, builtin_pes};

use super::allocator::Allocator;
use super::device::Card;
use super::hosted::HostedKernel;
use super::logic::Logic;
use super::memory::Memory;
use super::pe::Pe;
use super::watched::Watched;

pub(crate) const DEFAULT_MEMORY_BYTES: usize = 1 << 30;

/// Makes the logic of one instance, once the card has its memory.
pub(crate) type LogicFactory = Box<dyn FnOnce(&Arc<Memory>) -> Box<dyn Logic> + Send>;

/// A PE of a card that is not yet built.
struct PlannedPe {
    name: String,
    /// One factory for each instance.
    factories: Vec<LogicFactory>,
}

/// The composition of a [`Card`].
pub struct Builder {
    memory_bytes: usize,
    /// The PEs by their ids.
    pes: BTreeMap<u32, PlannedPe>,
}

impl Card {
    /// Begins a card with no PEs yet.
    pub fn builder() -> Builder {
        Builder { memory_bytes: DEFAULT_MEMORY_BYTES, pes: BTreeMap::new() }
    }
}

impl Builder {
    /// Sets the size of device memory. The default is 1 GiB.
    pub fn memory(self, bytes: usize) -> Self {
        Self { memory_bytes: bytes, ..self }
    }

    /// Adds `instances` instances of each built-in PE.
    pub fn builtin(mut self, instances: usize) -> Self {
        for pe in builtin_pes() {
            if let Some(kernel) = HostedKernel::new(pe.id) {
                self = self.pe(pe.id, &pe.name, vec![kernel; instances]);
            }
        }
        self
    }

    /// Makes `instances` the only ones with `id`. If there are none, the card lacks that PE.
    pub fn pe<L: Logic + 'static>(
        self,
        id: u32,
        name: &str,
        instances: impl IntoIterator<Item = L>,
    ) -> Self {
        let mut factories: Vec<LogicFactory> = Vec::new();
        for logic in instances {
            factories.push(Box::new(|_memory| Box::new(logic)));
        }
        self.pe_from_factories(id, name, factories)
    }

    /// Adds a PE as [`pe`](Self::pe) does, for logic that keeps its own handle on the card's memory.
    pub(crate) fn pe_from_factories(
        mut self,
        id: u32,
        name: &str,
        factories: Vec<LogicFactory>,
    ) -> Self {
        self.pes.insert(id, PlannedPe { name: name.to_owned(), factories });
        self
    }

    /// Powers the card up.
    ///
    /// # Panics
    /// Where [`try_build`](Self::try_build) gives an error.
    pub fn build(self) -> Card {
        self.try_build().unwrap_or_else(|error| panic!("{error}"))
    }

    /// Powers the card up. Fails if the host has no address space for its memory.
    pub fn try_build(self) -> Result<Card, Error> {
        let memory = Arc::new(Memory::new(self.memory_bytes)?);
        let allocator = Arc::new(Watched::new(Allocator::packed(self.memory_bytes as u64)));
        let mut card = Card::new("virtual", Arc::clone(&memory), allocator);
        for (id, instances) in self.into_instances(&memory) {
            if let Some(first) = instances.first() {
                let name = first.name().to_owned();
                card.add_pe(id, &name, instances);
            }
        }
        Ok(card)
    }

    /// Makes the instances of each PE, by its id. All of them work on `memory`.
    pub(crate) fn into_instances(self, memory: &Arc<Memory>) -> BTreeMap<u32, Vec<Pe>> {
        let mut instances_by_id = BTreeMap::new();
        for (id, PlannedPe { name, factories }) in self.pes {
            let mut instances = Vec::new();
            for make_logic in factories {
                instances.push(Pe::new(name.clone(), make_logic(memory), Arc::clone(memory)));
            }
            instances_by_id.insert(id, instances);
        }
        instances_by_id
    }
}
