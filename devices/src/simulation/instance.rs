//! One simulated instance of a core, as the host sees it. It turns each start into a job for its worker.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Instant;

use pqcha_runtime::{Cycles, Error, Extent, Instance, RegisterWrite};

use super::buffers::Buffers;
use super::conditions::Conditions;
use super::core::Core;
use super::job::Job;
use super::worker::{Channels, Outcome, Worker};
use crate::card::{Allocator, Memory, Watched};

/// Which part of device memory a job may use.
pub(super) enum Reach {
    /// It may use the buffers that the host has declared. If the host declares none, they are the
    /// blocks of this allocator that the arguments point into.
    Buffers(Arc<Watched<Allocator>>),
    /// It may use all of it, because the host keeps its own allocations.
    WholeMemory,
}

/// Dropping the instance ends its thread, and does not wait for that.
pub(super) struct SimulatedInstance {
    worker: Worker,
    reach: Reach,
    /// The channels to the worker's thread, which starts with the first job.
    channels: Option<Channels>,
    /// The buffers that the host has declared for the next job.
    declared: Option<Vec<Extent>>,
    last_outcome: Outcome,
}

impl SimulatedInstance {
    pub fn new(core: Arc<Core>, conditions: Conditions, memory: Arc<Memory>, reach: Reach) -> Self {
        Self {
            worker: Worker { core, conditions, memory, is_abandoned: Arc::default() },
            reach,
            channels: None,
            declared: None,
            last_outcome: Outcome::default(),
        }
    }

    /// Fails if a value for a 32-bit register fits neither an unsigned nor a signed integer of 32 bits.
    fn check_narrow_registers(&self, arguments: &[RegisterWrite]) -> Result<(), Error> {
        let narrow = &self.worker.core.manifest.control.narrow;
        for &RegisterWrite { register, value, .. } in arguments {
            let fits = u32::try_from(value).is_ok() || i32::try_from(value as i64).is_ok();
            if !fits && narrow.contains(&register) {
                let cause = format!("{value} does not fit the 32 bits of register {register:#x}");
                return Err(Error::InvalidCall(cause));
            }
        }
        Ok(())
    }

    /// Gathers the memory that a job with `arguments` may use.
    fn buffers(
        &self,
        declared: Option<Vec<Extent>>,
        arguments: &[RegisterWrite],
    ) -> Result<Buffers, Error> {
        let memory = &self.worker.memory;
        match &self.reach {
            Reach::Buffers(allocator) => {
                let extents = declared.unwrap_or_else(|| allocations(&allocator.lock(), arguments));
                Buffers::load(extents, memory)
            }
            Reach::WholeMemory => Ok(Buffers::whole_memory(Arc::clone(memory))),
        }
    }

    fn worker_has_ended(&self) -> Error {
        let name = &self.worker.core.manifest.pe.name;
        Error::Device(format!("the simulation of `{name}` has ended"))
    }
}

/// Lists the allocated blocks that `arguments` point into. Each is named after its register.
fn allocations(allocator: &Allocator, arguments: &[RegisterWrite]) -> Vec<Extent> {
    let mut extents = Vec::new();
    for argument in arguments {
        if let Some(block) = allocator.block_at(argument.value) {
            let name = format!("{:#x}", argument.register);
            extents.push(Extent::whole(name, block.start, (block.end - block.start) as usize));
        }
    }
    extents
}

impl Instance for SimulatedInstance {
    fn declare(&mut self, buffers: &dyn Fn() -> Vec<Extent>) {
        self.declared = Some(buffers());
    }

    fn start(&mut self, arguments: &[RegisterWrite]) -> Result<(), Error> {
        // A declaration holds for one start, even for one that fails.
        let declared = self.declared.take();
        self.check_narrow_registers(arguments)?;
        let job = Job { arguments: arguments.into(), buffers: self.buffers(declared, arguments)? };
        let channels = match &mut self.channels {
            Some(channels) => channels,
            None => self.channels.insert(self.worker.clone().spawn()?),
        };
        channels.jobs.send(job).map_err(|_| self.worker_has_ended())
    }

    fn wait(&mut self, deadline: Instant) -> Result<bool, Error> {
        let Some(channels) = &self.channels else { return Err(self.worker_has_ended()) };
        let timeout = deadline.saturating_duration_since(Instant::now());
        match channels.outcomes.recv_timeout(timeout) {
            Ok(outcome) => {
                self.last_outcome = outcome?;
                Ok(true)
            }
            Err(RecvTimeoutError::Timeout) => Ok(false),
            Err(RecvTimeoutError::Disconnected) => Err(self.worker_has_ended()),
        }
    }

    fn return_value(&mut self) -> Result<u64, Error> {
        Ok(self.last_outcome.return_value)
    }

    fn cycles(&self) -> Option<Cycles> {
        Some(self.last_outcome.cycles)
    }
}

impl Drop for SimulatedInstance {
    fn drop(&mut self) {
        self.worker.is_abandoned.store(true, Ordering::Relaxed);
    }
}
