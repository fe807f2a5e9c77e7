//! Puts simulated cores on the virtual card, in one of two ways.
//!
//! On the device `rtl`, pqcha's executor declares each job's buffers, and the core may reach only
//! those. Under `pqcha exec`, a host program that pqcha knows nothing of declares no buffers. There
//! the core stands behind TaPaSCo's registers and may reach all of device memory, as on a card.

use std::sync::Arc;
use std::time::{Duration, Instant};

use pqcha_runtime::{Error, Instance, RegisterWrite, spec};

use super::conditions::Conditions;
use super::core::Core;
use super::instance::{Reach, SimulatedInstance};
use crate::card::{
    Allocator, Card, DEFAULT_MEMORY_BYTES, Ending, Logic, LogicFactory, Memory, Watched,
};

/// A job's limit is in cycles, and the simulator enforces it. So a wait of this length is repeated
/// until the job ends.
const WAIT_INTERVAL: Duration = Duration::from_secs(60);

/// Makes the device `rtl`, with `instance_count` instances of each core. The cores' ids must differ.
pub(crate) fn rtl_card(
    cores: &[Arc<Core>],
    conditions: Conditions,
    instance_count: usize,
) -> Result<Card, Error> {
    let lowest_address = end_of_scratch_memory(cores);
    let capacity = lowest_address + DEFAULT_MEMORY_BYTES as u64;
    let memory = Arc::new(Memory::new(capacity as usize)?);
    let allocator = Arc::new(Watched::new(Allocator::paged(capacity, lowest_address)));

    let mut card = Card::new("rtl", Arc::clone(&memory), Arc::clone(&allocator));
    for core in cores {
        let mut instances = Vec::new();
        for _ in 0..instance_count {
            let reach = Reach::Buffers(Arc::clone(&allocator));
            let memory = Arc::clone(&memory);
            instances.push(SimulatedInstance::new(Arc::clone(core), conditions, memory, reach));
        }
        card.add_pe(core.manifest.pe.id, &core.manifest.pe.name, instances);
    }
    Ok(card)
}

/// Finds the lowest address above the scratch memory of every core.
fn end_of_scratch_memory(cores: &[Arc<Core>]) -> u64 {
    let mut end = 0;
    for core in cores {
        if let Some(scratch) = core.manifest.scratch {
            end = end.max(u64::from(scratch.at) + u64::from(scratch.bytes));
        }
    }
    end
}

/// Makes the logic for `instance_count` instances of `core` behind TaPaSCo's registers.
pub(crate) fn logic_factories(
    core: &Arc<Core>,
    conditions: Conditions,
    instance_count: usize,
) -> Vec<LogicFactory> {
    let mut factories: Vec<LogicFactory> = Vec::new();
    for _ in 0..instance_count {
        let core = Arc::clone(core);
        factories.push(Box::new(move |memory| {
            Box::new(SimulatedLogic::new(core, conditions, Arc::clone(memory)))
        }));
    }
    factories
}

/// A simulated core as the logic of one PE instance.
struct SimulatedLogic {
    instance: SimulatedInstance,
    /// The argument registers that any function of the core has, apart from its word ports.
    registers: Vec<u32>,
}

impl SimulatedLogic {
    fn new(core: Arc<Core>, conditions: Conditions, memory: Arc<Memory>) -> Self {
        let manifest = &core.manifest;
        let mut registers = Vec::new();
        for function in &manifest.pe.functions {
            for argument in &function.arguments {
                if !manifest.control.word_ports.contains(&argument.register) {
                    registers.push(argument.register);
                }
            }
        }
        let instance = SimulatedInstance::new(core, conditions, memory, Reach::WholeMemory);
        Self { instance, registers }
    }
}

impl Logic for SimulatedLogic {
    fn run(&mut self, arguments: &[u64], _memory: &Memory) -> Result<Ending, Error> {
        let mut writes = Vec::new();
        for (index, &value) in arguments.iter().enumerate() {
            let register = spec::register(index);
            if self.registers.contains(&register) {
                writes.push(RegisterWrite::new(register, value));
            }
        }
        self.instance.start(&writes)?;
        while !self.instance.wait(Instant::now() + WAIT_INTERVAL)? {}
        self.instance.return_value().map(Ending::Return)
    }
}
