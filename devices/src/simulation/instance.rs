//! One simulated instance, as the card holds it: a thread, and the jobs that go to it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Instant;

use memmap2::MmapMut;
use pqcha_runtime::{Cycles, Error, Extent, Instance, RegisterWrite};

use super::buffers::Buffers;
use super::conditions::Conditions;
use super::core::Core;
use super::cross_check::cross_check;
use super::simulation::{Job, Setting, Simulation};
use crate::card::Memory;
use crate::card::allocator::Allocator;
use crate::card::sync::Watched;

/// The return value and the cycles.
type Ending = Result<(u64, Cycles), Error>;

/// Verilator puts wide temporaries on the stack.
const STACK: usize = 64 << 20;

/// Far more than the thread-local variables of a Verilated library take.
const HEADROOM: usize = 1 << 20;

/// Dropping it ends its thread, and does not wait for that.
pub(crate) struct Simulated {
    worker: Worker,
    /// `None` if the host keeps its own allocations. The core may then reach all memory.
    allocator: Option<Arc<Watched<Allocator>>>,
    /// To and from the thread, which starts with the first job.
    channels: Option<(Sender<Job>, Receiver<Ending>)>,
    declared: Option<Vec<Extent>>,
    last: (u64, Cycles),
}

#[derive(Clone)]
struct Worker {
    core: Arc<Core>,
    conditions: Conditions,
    memory: Arc<Memory>,
    abandoned: Arc<AtomicBool>,
}

impl Simulated {
    pub fn new(
        core: Arc<Core>,
        conditions: Conditions,
        memory: Arc<Memory>,
        allocator: Arc<Watched<Allocator>>,
    ) -> Self {
        let mut instance = Self::with_open_memory(core, conditions, memory);
        instance.allocator = Some(allocator);
        instance
    }

    pub fn with_open_memory(core: Arc<Core>, conditions: Conditions, memory: Arc<Memory>) -> Self {
        let worker = Worker { core, conditions, memory, abandoned: Arc::default() };
        Self { worker, allocator: None, channels: None, declared: None, last: Default::default() }
    }

    /// For a host that declares no buffers, they are the allocations that its arguments point into.
    fn allocations(&self, arguments: &[RegisterWrite]) -> Vec<Extent> {
        let extent = |write: &RegisterWrite| {
            let (address, bytes) = self.allocator.as_ref()?.lock().block_at(write.value)?;
            Some(Extent::whole(format!("{:#x}", write.register), address, bytes as usize))
        };
        arguments.iter().filter_map(extent).collect()
    }

    fn ended(&self) -> Error {
        Error::Device(format!(
            "the simulation of `{}` has ended",
            self.worker.core.manifest.pe.name
        ))
    }
}

impl Instance for Simulated {
    fn declare(&mut self, buffers: &dyn Fn() -> Vec<Extent>) {
        self.declared = Some(buffers());
    }

    fn start(&mut self, arguments: &[RegisterWrite]) -> Result<(), Error> {
        let extents = self.declared.take().unwrap_or_else(|| self.allocations(arguments));
        let narrow = &self.worker.core.manifest.control.narrow;
        let is_too_wide = |it: &&RegisterWrite| {
            u32::try_from(it.value).is_err() && i32::try_from(it.value as i64).is_err()
        };
        if let Some(write) =
            arguments.iter().filter(is_too_wide).find(|it| narrow.contains(&it.register))
        {
            return Err(Error::InvalidCall(format!(
                "{} does not fit the 32 bits of register {:#x}",
                write.value, write.register
            )));
        }
        let buffers = match self.allocator {
            Some(_) => Buffers::load(extents, &self.worker.memory)?,
            None => Buffers::open(Arc::clone(&self.worker.memory)),
        };
        let job = Job { arguments: arguments.into(), buffers };
        if self.channels.is_none() {
            let ((jobs, to_do), (done, endings), worker) =
                (mpsc::channel(), mpsc::channel(), self.worker.clone());
            let spawned =
                thread::Builder::new().stack_size(STACK).spawn(move || worker.serve(&to_do, &done));
            spawned
                .map_err(|error| Error::Device(format!("no thread for a simulation: {error}")))?;
            self.channels = Some((jobs, endings));
        }
        self.channels.as_ref().and_then(|(jobs, _)| jobs.send(job).ok()).ok_or_else(|| self.ended())
    }

    fn wait(&mut self, deadline: Instant) -> Result<bool, Error> {
        let (_, endings) = self.channels.as_ref().ok_or_else(|| self.ended())?;
        match endings.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(ending) => ending.map(|ending| self.last = ending).map(|()| true),
            Err(RecvTimeoutError::Timeout) => Ok(false),
            Err(RecvTimeoutError::Disconnected) => Err(self.ended()),
        }
    }

    fn return_value(&mut self) -> Result<u64, Error> {
        Ok(self.last.0)
    }

    fn cycles(&self) -> Option<Cycles> {
        Some(self.last.1)
    }
}

impl Drop for Simulated {
    fn drop(&mut self) {
        self.worker.abandoned.store(true, Ordering::Relaxed);
    }
}

impl Worker {
    fn serve(&self, jobs: &Receiver<Job>, endings: &Sender<Ending>) {
        let Err(error) = self.simulate(jobs, endings) else { return };
        // The thread stays, so that a job that is sent later hears of the cause too.
        while endings.send(Err(error.clone())).is_ok() && jobs.recv().is_ok() {}
    }

    /// Runs jobs until the instance is dropped. The error says why there can be no simulation.
    fn simulate(&self, jobs: &Receiver<Job>, endings: &Sender<Ending>) -> Result<(), Error> {
        let Self { core, conditions, .. } = self;
        let name = &core.manifest.pe.name;
        let library = core.library().map_err(|error| Error::Device(error.to_string()))?;
        let setting =
            Setting { library: &library, manifest: &core.manifest, abandoned: &self.abandoned };
        check_headroom()?;
        let mut waveform = core.take_waveform();
        let mut powered = None;
        for job in jobs {
            let simulation = match &mut powered {
                Some(simulation) => simulation,
                None => powered.insert(Simulation::new(setting, *conditions, waveform.clone())?),
            };
            let again = conditions.cross_check.then(|| job.clone());
            let run = simulation.run(job).map_err(Error::Hardware);
            if let Some((waveform, started)) = waveform.as_ref().zip(simulation.started) {
                (core.tell)(&format!(
                    "{}: a job of {name} has its cycle 0 at {} ns; a cycle is 1 ns",
                    waveform.path().display(),
                    started + 1
                ));
            }
            if run.is_err() {
                // The next job gets a new instance, and the waveform ends with the fault.
                powered = None;
                waveform = None;
            }
            let mut ending = run.and_then(|run| {
                if let Some(job) = &again {
                    cross_check(setting, *conditions, job)?;
                }
                run.buffers.store(&self.memory)?;
                Ok((run.value, run.cycles))
            });
            if let Err(Error::Hardware(fault)) = &mut ending {
                fault.pe.clone_from(name);
            }
            if endings.send(ending).is_err() {
                break;
            }
        }
        Ok(())
    }
}

/// glibc ends the process if it has no memory for a library's thread-local variables, so this asks first.
fn check_headroom() -> Result<(), Error> {
    match MmapMut::map_anon(HEADROOM) {
        Ok(_) => Ok(()),
        Err(error) => {
            Err(Error::Device(format!("the host has no memory for a simulation: {error}")))
        }
    }
}
