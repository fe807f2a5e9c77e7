//! Takes jobs through TaPaSCo's register protocol on one testbench: it writes the arguments and the
//! start bit, waits for the interrupt, reads the return value, and acknowledges the interrupt.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use pqcha_runtime::{Breach, Cycles, Error};

use super::buffers::Layout;
use super::conditions::Conditions;
use super::cycles::CycleCounter;
use super::deadlock::DeadlockDetector;
use super::fault::{Fault, fault, fault_in_cycle};
use super::job::{FinishedJob, Job, call_count};
use super::model::{Attachments, Library};
use super::ports::axi::Masters;
use super::ports::{StallSource, Waiting};
use super::registers::{self, WORD_BYTES};
use super::testbench::Testbench;
use super::waveform::Waveform;
use crate::card::registers::{
    CONTROL, GLOBAL_INTERRUPT_ENABLE, INTERRUPT_ENABLE, INTERRUPT_STATUS,
};
use crate::cores::manifest::Manifest;

// The bits of the control register, by their names in Vitis HLS.
const AP_START: u64 = 1;
const AP_DONE: u64 = 1 << 1;
const AP_CONTINUE: u64 = 1 << 4;

/// The cycle limit of one call, unless the user or the manifest gives another.
const DEFAULT_MAX_CYCLES: u64 = 20_000_000;

/// However long a batch is, it must use the bus within the cycles of this many calls.
const CALLS_WITHOUT_TRANSFER: u64 = 16;

/// The interrupt must fall within this many cycles after it is acknowledged.
const INTERRUPT_FALL_CYCLES: u64 = 1000;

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
    pub manifest: &'a Manifest,
    /// Whether the host has dropped the instance. That ends a running job at once.
    pub is_abandoned: &'a AtomicBool,
}

/// One powered-up core under fixed conditions. It keeps its state from job to job.
pub(super) struct Simulator<'a> {
    dut: Dut<'a>,
    conditions: Conditions,
    testbench: Testbench<'a>,
    /// Whether the core has been reset. The first job does that.
    has_been_reset: bool,
    has_finished_a_job: bool,
    /// The cycle in which the core took the start of the latest job, counted from power-up.
    start_cycle: Option<u64>,
}

impl<'a> Simulator<'a> {
    pub fn new(
        dut: Dut<'a>,
        conditions: Conditions,
        waveform: Option<Arc<Waveform>>,
    ) -> Result<Self, Error> {
        let attachments = Attachments { waveform, ..dut.attachments.clone() };
        let testbench = Testbench::new(dut.library, dut.manifest, conditions, attachments)?;
        Ok(Self {
            dut,
            conditions,
            testbench,
            has_been_reset: false,
            has_finished_a_job: false,
            start_cycle: None,
        })
    }

    /// Returns the cycle in which the core took the start of the latest job, counted from power-up.
    /// It is `None` if that job has failed before its start.
    pub fn start_cycle(&self) -> Option<u64> {
        self.start_cycle
    }

    /// Returns the name of the master with `index` among those that write.
    pub fn writer_name(&self, index: usize) -> &str {
        self.testbench.masters.writer_name(index)
    }

    /// Runs one job to its end. After a fault the simulator is of no more use.
    pub fn run(&mut self, job: Job) -> Result<FinishedJob, Fault> {
        self.start_cycle = None;
        let result = self.run_steps(job);
        self.testbench.flush_waveform();
        result.map_err(|fault| self.with_cycle(fault))
    }

    /// Lets the clock run on after a job. That catches a core that has interrupted long before it
    /// was done.
    pub fn check_stays_idle(&mut self) -> Result<(), Fault> {
        let result = self.testbench.idle(IDLE_CHECK_CYCLES);
        result.map_err(|fault| self.with_cycle(fault))
    }

    /// Puts the job's present cycle into `fault`, unless that names a cycle already.
    fn with_cycle(&self, mut fault: Fault) -> Fault {
        if fault.cycle.is_none() {
            fault.cycle = self.start_cycle.map(|start| self.testbench.now() - start);
        }
        fault
    }

    fn run_steps(&mut self, mut job: Job) -> Result<FinishedJob, Fault> {
        let manifest = self.dut.manifest;
        let mut stalls = match self.conditions.stalls {
            Some(seed) => StallSource::for_job(seed, job.buffers.fingerprint()),
            None => StallSource::off(),
        };
        self.prepare_buffers(&mut job)?;
        self.testbench.buffers = job.buffers;
        if !self.has_been_reset {
            self.reset()?;
        }
        self.testbench.control.set_stalls(&mut stalls);
        self.testbench.masters.begin_job(&mut stalls, self.conditions.bus_error);

        self.testbench.is_job_running = true;
        for argument in &job.arguments {
            registers::write_argument(&mut self.testbench, &manifest.control, argument)?;
        }
        self.start()?;
        let cycles = self.wait_for_end(call_count(&manifest.pe.functions, &job.arguments))?;
        self.testbench.is_job_running = false;

        self.testbench.finish_transfer()?;
        self.testbench.control.check_response("the start")?;
        let return_value = registers::read_return_value(&mut self.testbench, &manifest.control)?;
        self.acknowledge()?;
        // A status fills only the low half of the register. A call that has failed has no outputs.
        if return_value as u32 == 0 {
            for &offset in &manifest.control.word_ports {
                registers::read_word_port(&mut self.testbench, offset)?;
            }
        }
        self.has_finished_a_job = true;
        let buffers = std::mem::take(&mut self.testbench.buffers);
        Ok(FinishedJob { return_value, cycles, buffers })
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

    /// Resets the core, and enables its interrupt as libtapasco does.
    fn reset(&mut self) -> Result<(), Fault> {
        self.testbench.reset()?;
        self.has_been_reset = true;
        if self.testbench.has_interrupt() {
            self.testbench.write_register(GLOBAL_INTERRUPT_ENABLE, 1, WORD_BYTES)?;
            self.testbench.write_register(INTERRUPT_ENABLE, 1, WORD_BYTES)?;
        }
        Ok(())
    }

    /// Writes the start bit. The job's cycles count from the one in which the core takes it.
    fn start(&mut self) -> Result<(), Fault> {
        if self.testbench.is_interrupting() {
            let message = "the interrupt is high, and no job has been started";
            return Err(self.testbench.interrupt_fault(message));
        }
        self.testbench.post_write(CONTROL, AP_START, WORD_BYTES)?;
        self.start_cycle = Some(self.testbench.now() - 1);
        Ok(())
    }

    /// Lets cycles pass until the core interrupts, or shows `ap_done` if it is polled. The job
    /// stands for `calls` calls, each with its own cycle limit.
    fn wait_for_end(&mut self, calls: u64) -> Result<Cycles, Fault> {
        let cycle_limit = self.max_cycles_per_call().saturating_mul(calls);
        let silence_limit = self.max_cycles_per_call().saturating_mul(CALLS_WITHOUT_TRANSFER);
        let is_abandoned = self.dut.is_abandoned;
        let testbench = &mut self.testbench;
        let mut counter = CycleCounter::default();
        let mut detector = DeadlockDetector::new(self.conditions.latency);
        let is_polled = !testbench.has_interrupt();
        let mut has_polled = false;
        if is_polled {
            testbench.control.set_stalls(&mut StallSource::off());
        }
        while !testbench.is_interrupting() {
            if is_polled && !testbench.control.is_busy() {
                if has_polled && testbench.control.value_read(CONTROL) & AP_DONE != 0 {
                    break;
                }
                testbench.begin_read(CONTROL);
                has_polled = true;
            }
            let activity = testbench.tick()?;
            counter.count(activity, testbench.busy_units());

            if detector.is_stuck(activity.has_transferred, || testbench.core_state()) {
                return Err(self.deadlock_fault(detector.last_transfer(counter.total())));
            }
            let last_transfer = detector.last_transfer(counter.total());
            let must_end = counter.total() >= cycle_limit
                || counter.total().saturating_sub(last_transfer) >= silence_limit
                || is_abandoned.load(Ordering::Relaxed);
            if must_end && !testbench.is_interrupting() {
                return Err(self.deadline_fault(counter.total(), last_transfer));
            }
        }
        if let Some(Waiting { port, state }) = testbench.masters.unfinished_write() {
            let message = format!("the job ends before its last write is answered: {state}");
            return Err(fault_in_cycle(Breach::Interrupt, Some(port), counter.total(), message));
        }
        Ok(counter.finish(&testbench.masters))
    }

    fn max_cycles_per_call(&self) -> u64 {
        self.conditions.max_cycles.or(self.dut.manifest.max_cycles).unwrap_or(DEFAULT_MAX_CYCLES)
    }

    /// Makes the core ready for the next job, and checks that its interrupt falls.
    fn acknowledge(&mut self) -> Result<(), Fault> {
        let testbench = &mut self.testbench;
        if self.dut.manifest.control.continues {
            testbench.write_register(CONTROL, AP_CONTINUE, WORD_BYTES)?;
        }
        if !testbench.has_interrupt() {
            return Ok(());
        }
        // The status clears on a read in Vitis 2022.1. Before that release, and again from 2023.1, it
        // toggles on a write.
        testbench.write_register(INTERRUPT_STATUS, 1, WORD_BYTES)?;
        testbench.read_register(INTERRUPT_STATUS)?;

        let deadline = testbench.now() + INTERRUPT_FALL_CYCLES;
        while testbench.is_interrupting() {
            if testbench.now() > deadline {
                return Err(testbench.interrupt_fault(
                    "the interrupt stays high after it is acknowledged at 0x0c; a core with \
                     ap_continue needs `protocol = \"ap_ctrl_chain\"`",
                ));
            }
            testbench.idle(1)?;
        }
        Ok(())
    }

    #[cold]
    fn deadlock_fault(&self, last_transfer: u64) -> Fault {
        let cause = "deadlock: nothing moves after this cycle, and the core's state repeats";
        let mut fault = self.stuck_fault(Breach::Deadlock, last_transfer, cause);
        let has_not_begun = last_transfer <= 1 && fault.port.is_none();
        if has_not_begun && self.has_finished_a_job && !self.dut.manifest.control.continues {
            fault.message += "; the core has finished a job and does not begin the next: if it \
                              waits for ap_continue, it needs `protocol = \"ap_ctrl_chain\"`";
        }
        fault
    }

    #[cold]
    fn deadline_fault(&self, cycle: u64, last_transfer: u64) -> Fault {
        let cause = format!(
            "no interrupt yet, and the last transfer was in cycle {last_transfer} \
             (--max-cycles gives more time)"
        );
        self.stuck_fault(Breach::Deadline, cycle, &cause)
    }

    /// Makes a fault that gives `cause`, lists the ports that are waiting, and blames the first.
    fn stuck_fault(&self, breach: Breach, cycle: u64, cause: &str) -> Fault {
        let mut waiting = self.testbench.masters.waiting();
        // The control port of a polled core always has a read under way, which says nothing.
        if self.testbench.has_interrupt()
            && let Some(control) = self.testbench.control.waiting()
        {
            waiting.push(control);
        }
        let mut message = cause.to_owned();
        for Waiting { port, state } in &waiting {
            message += &format!("; {port}: {state}");
        }
        if waiting.is_empty() {
            message += "; no channel is waiting";
        }
        fault_in_cycle(breach, waiting.first().map(|first| first.port), cycle, message)
    }
}
