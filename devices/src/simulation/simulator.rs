//! Runs jobs on one testbench. It places each job's buffers, and hands the job to the core's script.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use pqcha_runtime::{Breach, Cycles, Error};

use super::buffers::Layout;
use super::conditions::Conditions;
use super::instruments::{Instrument, Observation, Reading, Recorder, State};
use super::job::{FinishedJob, Job};
use super::masks::Masks;
use super::masters::Masters;
use super::model::{Attachments, Library};
use super::scripts::{self, Context, Ending, Script};
use super::testbench::Testbench;
use super::waveform::Waveform;
use crate::cores::manifest::Manifest;
use crate::ports::{Fault, StallSource, fault};

/// How long [`Simulator::check_stays_idle`] watches the core.
const IDLE_CHECK_CYCLES: u32 = 2000;

/// On a card, buffers also lie above this address. A core that drops an address bit shows that there.
const UPPER_HALF: u64 = 1 << 31;

// What a core reads where there is no buffer. The two bytes differ in every bit, so a result that
// depends on them differs between a run with stalls and one without.
const FILLER_WITHOUT_STALLS: u8 = 0xa5;
const FILLER_WITH_STALLS: u8 = 0x5a;

/// The core under test. It is the same for all simulators of one instance.
#[derive(Clone, Copy)]
pub(super) struct Dut<'a> {
    pub library: &'a Library,
    pub attachments: &'a Attachments,
    /// The instrument that records each job, if there is one.
    pub observation: Option<&'a Observation>,
    pub manifest: &'a Manifest,
    /// Whether the host has dropped the instance. That ends a running job at once.
    pub is_abandoned: &'a AtomicBool,
}

/// One powered-up core under fixed conditions. It keeps its state from job to job.
pub(super) struct Simulator<'a> {
    dut: Dut<'a>,
    conditions: Conditions,
    testbench: Testbench<'a>,
    script: Box<dyn Script + 'a>,
    /// Whether the core has been reset. The first job does that.
    has_been_reset: bool,
}

impl<'a> Simulator<'a> {
    pub fn new(
        dut: Dut<'a>,
        conditions: Conditions,
        waveform: Option<Arc<Waveform>>,
    ) -> Result<Self, Error> {
        let attachments = Attachments { waveform, ..dut.attachments.clone() };
        let mut testbench = Testbench::new(dut.library, dut.manifest, conditions, attachments)?;
        if let Some(observation) = dut.observation {
            testbench.masks = Masks::new(observation.mask_seed);
        }
        let context =
            Context { manifest: dut.manifest, conditions, is_abandoned: dut.is_abandoned };
        let script = scripts::connect(context, &mut testbench);
        Ok(Self { dut, conditions, testbench, script, has_been_reset: false })
    }

    /// Returns the cycle in which the core took the start of the latest job, counted from power-up.
    /// It is `None` if that job has failed before its start.
    pub fn start_cycle(&self) -> Option<u64> {
        self.testbench.start_cycle
    }

    /// Returns the name of the master with `index` among those that write.
    pub fn writer_name(&self, index: usize) -> &str {
        self.testbench.masters.writer_name(index)
    }

    /// Runs one job to its end. After a fault the simulator is of no more use.
    pub fn run(&mut self, job: Job) -> Result<FinishedJob, Fault> {
        self.testbench.start_cycle = None;
        let result = self.run_script(job);
        self.testbench.flush_waveform();
        result.map_err(|fault| self.with_cycle(fault))
    }

    /// Lets the clock run on after a job. That catches a core that has interrupted long before it
    /// was done.
    pub fn check_stays_idle(&mut self) -> Result<(), Fault> {
        let result = self.script.idle(&mut self.testbench, IDLE_CHECK_CYCLES);
        result.map_err(|fault| self.with_cycle(fault))
    }

    /// Puts the job's present cycle into `fault`, unless that names a cycle already.
    fn with_cycle(&self, mut fault: Fault) -> Fault {
        if fault.cycle.is_none() {
            fault.cycle = self.testbench.start_cycle.map(|start| self.testbench.now() - start);
        }
        fault
    }

    fn run_script(&mut self, mut job: Job) -> Result<FinishedJob, Fault> {
        // Under an instrument, nothing but the core may depend on the job's inputs.
        let observation = self.dut.observation;
        let mut fingerprint = 0;
        if observation.is_none() {
            fingerprint = job.buffers.fingerprint();
            let stall_seed = self.conditions.stalls.unwrap_or(0);
            self.testbench.masks = Masks::new(Some(fingerprint ^ stall_seed));
        }
        let stalls = match self.conditions.stalls {
            Some(seed) => StallSource::for_job(seed, fingerprint),
            None => StallSource::off(),
        };
        self.prepare_buffers(&mut job)?;
        self.testbench.masters.buffers = job.buffers;
        if !self.has_been_reset {
            self.testbench.reset()?;
            self.has_been_reset = true;
            self.script.after_reset(&mut self.testbench)?;
        }
        let built = self.dut.library.built();
        // A core without steps has the same ports for all its functions.
        let script = self.dut.manifest.script.as_ref();
        let function = script.and_then(|script| script.function_of(&job.arguments)).unwrap_or(0);
        let steps = script.map(|script| (script, &script.programs[function]));
        self.testbench.recorder = observation
            .and_then(|observation| Recorder::new(&observation.instrument, built, steps));
        let Ending { return_value, cycles } =
            self.script.run(&mut self.testbench, &job.arguments, stalls)?;
        let buffers = std::mem::take(&mut self.testbench.masters.buffers);
        if let Some(observation) = observation
            && let Some(reading) = self.take_reading(&observation.instrument, function, cycles)?
        {
            // Nobody may be left to read it.
            let _ = observation.readings.send(reading);
        }
        Ok(FinishedJob { return_value, cycles, buffers })
    }

    /// Ends the record of a job of `function` that has taken `cycles`. A call that the script has turned down never
    /// reached the core, and has no reading.
    fn take_reading(
        &mut self,
        instrument: &Instrument,
        function: usize,
        cycles: Cycles,
    ) -> Result<Option<Reading>, Fault> {
        let testbench = &mut self.testbench;
        let Some(start_cycle) = testbench.start_cycle else { return Ok(None) };
        let Instrument::State { idle_cycles, until_cycle } = *instrument else {
            return Ok(testbench.finish_recording(start_cycle, cycles));
        };
        testbench.clear_data_inputs(self.dut.manifest, function);
        self.script.idle(testbench, idle_cycles)?;
        while testbench.now() < until_cycle {
            self.script.idle(testbench, 1)?;
        }
        Ok(Some(Reading::State(State::new(testbench.core_state(), testbench.now()))))
    }

    /// Places the job's buffers where the core can reach them, and points its arguments there.
    fn prepare_buffers(&self, job: &mut Job) -> Result<(), Fault> {
        let manifest = self.dut.manifest;
        let has_stalls = self.conditions.stalls.is_some();
        let narrowest = Masters::narrowest_address(self.dut.library.built());
        let port_bits = narrowest.map_or(u64::BITS, |port| port.bits);
        let has_narrow_pointer = job.buffers.has_register_among(&manifest.control.narrow);
        let register_bits = if has_narrow_pointer { u32::BITS } else { u64::BITS };
        let address_bits =
            port_bits.min(manifest.address_bits.unwrap_or(u64::BITS)).min(register_bits);
        let layout = if let Some(addresses) = self.conditions.addresses {
            Layout::FarApart { addresses, scratch: manifest.scratch, overread: manifest.overread }
        } else if has_stalls {
            let uses_upper_half = manifest.is_for_card() && address_bits >= 32;
            Layout::AcrossPages { raised_by: if uses_upper_half { UPPER_HALF } else { 0 } }
        } else {
            Layout::AsAllocated
        };
        if !job.buffers.lay_out(layout, address_bits, &mut job.arguments) {
            let port = narrowest.map(|port| port.name.as_str());
            let message = format!("the job's buffers do not fit {address_bits} address bits");
            return Err(fault(Breach::Access, port, message));
        }
        job.buffers.filler = if has_stalls { FILLER_WITH_STALLS } else { FILLER_WITHOUT_STALLS };
        job.buffers.add_allowances(manifest);
        Ok(())
    }
}
