//! The thread of one simulated instance. A Verilated model stays on the thread that has made it, so
//! jobs go to that thread through a channel.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use memmap2::MmapMut;
use pqcha_runtime::{Cycles, Error};

use super::conditions::Conditions;
use super::core::Core;
use super::cross_check::cross_check;
use super::job::{FinishedJob, Job};
use super::simulator::{Dut, Simulator};
use super::waveform::Waveform;
use crate::card::Memory;

/// The thread's stack is this large because Verilator puts wide temporaries on it.
const STACK_BYTES: usize = 64 << 20;

/// This is far more than the thread-local variables of a Verilated library take.
const HEADROOM_BYTES: usize = 1 << 20;

/// What the host learns of a job that has ended. Its outputs are in device memory by then.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    pub return_value: u64,
    pub cycles: Cycles,
}

/// The host's ends of the channels to a worker. Dropping them ends the worker's thread.
pub(super) struct Channels {
    pub jobs: Sender<Job>,
    /// The result of each job, in order.
    pub outcomes: Receiver<Result<Outcome, Error>>,
}

#[derive(Clone)]
pub(super) struct Worker {
    pub core: Arc<Core>,
    pub conditions: Conditions,
    pub memory: Arc<Memory>,
    /// Whether the host has dropped the instance. That ends a running job at once.
    pub is_abandoned: Arc<AtomicBool>,
}

impl Worker {
    /// Starts the worker's thread.
    pub fn spawn(self) -> Result<Channels, Error> {
        let (job_sender, job_receiver) = mpsc::channel();
        let (outcome_sender, outcome_receiver) = mpsc::channel();
        thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || self.serve(&job_receiver, &outcome_sender))
            .map_err(|error| Error::Device(format!("no thread for a simulation: {error}")))?;
        Ok(Channels { jobs: job_sender, outcomes: outcome_receiver })
    }

    fn serve(&self, jobs: &Receiver<Job>, outcomes: &Sender<Result<Outcome, Error>>) {
        let Err(error) = self.run_jobs(jobs, outcomes) else { return };
        // The thread stays, so that a job that is sent later is told the cause too.
        while outcomes.send(Err(error.clone())).is_ok() && jobs.recv().is_ok() {}
    }

    /// Runs jobs until the instance is dropped. The error says why there can be no simulation.
    fn run_jobs(
        &self,
        jobs: &Receiver<Job>,
        outcomes: &Sender<Result<Outcome, Error>>,
    ) -> Result<(), Error> {
        let library = self.core.library().map_err(|error| Error::Device(error.to_string()))?;
        let attachments = &self.core.attachments();
        let dut = Dut {
            library,
            attachments,
            observation: self.core.observation.as_ref(),
            manifest: &self.core.manifest,
            is_abandoned: &self.is_abandoned,
        };
        check_headroom()?;
        let mut waveform = self.core.claim_waveform();
        let mut powered_up = None;
        for job in jobs {
            let simulator = match &mut powered_up {
                Some(simulator) => simulator,
                None => powered_up.insert(Simulator::new(dut, self.conditions, waveform.clone())?),
            };
            let job_to_check = self.conditions.repeats.map(|_| job.clone());
            let result = simulator.run(job);
            if let Some(waveform) = &waveform
                && let Some(start_cycle) = simulator.start_cycle()
            {
                self.tell_place_in_waveform(waveform, start_cycle);
            }
            let mut outcome = match result {
                Ok(finished) => self.complete(dut, &finished, job_to_check),
                Err(fault) => {
                    // The next job gets a new model, and the waveform ends with the fault.
                    powered_up = None;
                    waveform = None;
                    Err(Error::Hardware(fault))
                }
            };
            if let Err(Error::Hardware(fault)) = &mut outcome {
                fault.pe.clone_from(&dut.manifest.pe.name);
            }
            if outcomes.send(outcome).is_err() {
                break;
            }
        }
        Ok(())
    }

    /// Cross-checks `job_to_check` if there is one, and then copies the outputs to device memory.
    fn complete(
        &self,
        dut: Dut,
        finished: &FinishedJob,
        job_to_check: Option<Job>,
    ) -> Result<Outcome, Error> {
        if let Some(job) = job_to_check {
            cross_check(dut, self.conditions, &job)?;
        }
        finished.buffers.write_back(&self.memory)?;
        Ok(Outcome { return_value: finished.return_value, cycles: finished.cycles })
    }

    fn tell_place_in_waveform(&self, waveform: &Waveform, start_cycle: u64) {
        (self.core.tell)(&format!(
            "{}: a job of {} has its cycle 0 at {} ns; a cycle is 1 ns",
            waveform.path().display(),
            self.core.manifest.pe.name,
            start_cycle + 1
        ));
    }
}

/// Fails if the host is out of memory. glibc would end the process if it had no memory for the
/// library's thread-local variables, so this asks first.
fn check_headroom() -> Result<(), Error> {
    match MmapMut::map_anon(HEADROOM_BYTES) {
        Ok(_) => Ok(()),
        Err(error) => {
            Err(Error::Device(format!("the host has no memory for a simulation: {error}")))
        }
    }
}
