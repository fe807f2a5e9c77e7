//! One simulated instance, as the card holds it: a thread, and the jobs that go to it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Instant;

use pqcha_runtime::{Cycles, Error, Extent, Instance, RegisterWrite};

use super::buffers::Buffers;
use super::conditions::Conditions;
use super::core::Core;
use super::cross_check::cross_check;
use super::simulation::{Job, Setting, Simulation};
use crate::Memory;
use crate::allocator::Allocator;
use crate::sync::Watched;

/// The return value and the cycles.
type Ending = Result<(u64, Cycles), Error>;

/// Verilator puts wide temporaries on the stack.
const STACK: usize = 64 << 20;

/// Dropping it ends its thread, and does not wait for that.
pub(crate) struct Simulated {
    worker: Worker,
    allocator: Arc<Watched<Allocator>>,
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
        let worker = Worker { core, conditions, memory, abandoned: Arc::default() };
        Self { worker, allocator, channels: None, declared: None, last: Default::default() }
    }

    /// For a host that declares no buffers, they are the allocations that its arguments point into.
    fn allocations(&self, arguments: &[RegisterWrite]) -> Vec<Extent> {
        let extent = |write: &RegisterWrite| {
            let (address, bytes) = self.allocator.lock().block_at(write.value)?;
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
        let job = Job {
            arguments: arguments.into(),
            buffers: Buffers::load(extents, &self.worker.memory)?,
        };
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
        let Self { core, conditions, .. } = self;
        let library = match core.library() {
            Ok(library) => library,
            Err(error) => return drop(endings.send(Err(Error::Device(error.to_string())))),
        };
        let setting =
            Setting { library: &library, manifest: &core.manifest, abandoned: &self.abandoned };
        let mut waveform = core.take_waveform();
        let mut simulation = Simulation::new(setting, *conditions, waveform.clone());
        for job in jobs {
            let again = conditions.cross_check.then(|| job.clone());
            let run = simulation.run(job);
            if let Some((waveform, started)) = waveform.as_ref().zip(simulation.started) {
                let (name, edge) = (&core.manifest.pe.name, started + 1);
                (core.tell)(&format!(
                    "{}: a job of {name} has its cycle 0 at {edge} ns; a cycle is 1 ns",
                    waveform.path().display()
                ));
            }
            if run.is_err() {
                // The waveform ends with the fault.
                (simulation, waveform) = (Simulation::new(setting, *conditions, None), None);
            }
            let checked = run.and_then(|run| {
                again
                    .iter()
                    .try_for_each(|job| cross_check(setting, *conditions, job))
                    .map(|()| run)
            });
            let ending = match checked {
                Ok(run) => run.buffers.store(&self.memory).map(|()| (run.value, run.cycles)),
                Err(mut fault) => {
                    fault.pe.clone_from(&core.manifest.pe.name);
                    Err(Error::Hardware(fault))
                }
            };
            if endings.send(ending).is_err() {
                return;
            }
        }
    }
}
