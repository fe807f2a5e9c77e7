//! A simulated core behind TaPaSCo's registers, for a host program that pqcha knows nothing of.
//!
//! Such a program declares no buffers, so the core may reach all of device memory, as on a card.

use std::sync::Arc;
use std::time::{Duration, Instant};

use pqcha_runtime::spec::register;
use pqcha_runtime::{Error, Instance, RegisterWrite};

use super::conditions::Conditions;
use super::core::Core;
use super::instance::Simulated;
use crate::card::{Ending, Logic, Memory};

pub(crate) struct OnCard {
    instance: Simulated,
    /// The argument registers that any of its functions has.
    registers: Vec<u32>,
}

impl OnCard {
    pub fn new(core: Arc<Core>, conditions: Conditions, memory: Arc<Memory>) -> Self {
        let manifest = &core.manifest;
        let arguments = manifest.pe.functions.iter().flat_map(|function| &function.arguments);
        let mut registers: Vec<_> = arguments.map(|argument| argument.register).collect();
        registers.retain(|register| !manifest.control.word_ports.contains(register));
        Self { instance: Simulated::with_open_memory(core, conditions, memory), registers }
    }
}

impl Logic for OnCard {
    fn run(&mut self, arguments: &[u64], _: &Memory) -> Result<Ending, Error> {
        let all = arguments.iter().enumerate();
        let writes: Vec<_> = all
            .map(|(index, &value)| RegisterWrite::new(register(index), value))
            .filter(|write| self.registers.contains(&write.register))
            .collect();
        self.instance.start(&writes)?;
        // The job's deadline is in cycles, and the simulation keeps it.
        while !self.instance.wait(Instant::now() + Duration::from_secs(60))? {}
        self.instance.return_value().map(Ending::Return)
    }
}
