//! TaPaSCo's register protocol. It writes the arguments and the start bit, waits for the interrupt,
//! reads the return value, and acknowledges the interrupt.
//!
//! `host` has the control port and the interrupt, and `registers` moves a job's values through them.

mod host;
mod registers;

use host::Host;
use pqcha_runtime::{Cycles, RegisterWrite};
use registers::WORD_BYTES;

use super::watchdog::{Alarm, Watchdog};
use super::{Context, Ending, Script};
use crate::ports::registers::{
    AP_CONTINUE, AP_DONE, AP_START, CONTROL, GLOBAL_INTERRUPT_ENABLE, INTERRUPT_ENABLE,
    INTERRUPT_STATUS,
};
use crate::ports::{Fault, StallSource};
use crate::simulation::job::call_count;
use crate::simulation::testbench::Testbench;

/// Vivado's reset block keeps the bus quiet for this many cycles after a reset.
const CYCLES_AFTER_RESET: u32 = 16;

/// The interrupt must fall within this many cycles after it is acknowledged.
const INTERRUPT_FALL_CYCLES: u64 = 1000;

pub(super) struct Tapasco<'a> {
    context: Context<'a>,
    host: Host,
    has_finished_a_job: bool,
}

impl Script for Tapasco<'_> {
    /// Enables the interrupt as libtapasco does.
    fn after_reset(&mut self, testbench: &mut Testbench<'_>) -> Result<(), Fault> {
        self.idle(testbench, CYCLES_AFTER_RESET)?;
        if self.host.interrupt.is_some() {
            self.host.write_register(testbench, GLOBAL_INTERRUPT_ENABLE, 1, WORD_BYTES)?;
            self.host.write_register(testbench, INTERRUPT_ENABLE, 1, WORD_BYTES)?;
        }
        Ok(())
    }

    fn run(
        &mut self,
        testbench: &mut Testbench<'_>,
        arguments: &[RegisterWrite],
        mut stalls: StallSource,
    ) -> Result<Ending, Fault> {
        let manifest = self.context.manifest;
        self.host.control.set_stalls(&mut stalls);
        testbench.masters.begin_job(&mut stalls, self.context.conditions.bus_error);

        testbench.masters.is_job_running = true;
        for argument in arguments {
            registers::write_argument(&mut self.host, testbench, &manifest.control, argument)?;
        }
        self.start(testbench)?;
        let cycles = self.wait_for_end(testbench, call_count(&manifest.pe.functions, arguments))?;
        testbench.masters.is_job_running = false;

        self.host.finish_transfer(testbench)?;
        self.host.control.check_response("the start")?;
        let return_value =
            registers::read_return_value(&mut self.host, testbench, &manifest.control)?;
        self.acknowledge(testbench)?;
        // A status fills only the low half of the register. A call that has failed has no outputs.
        if return_value as u32 == 0 {
            for &offset in &manifest.control.word_ports {
                registers::read_word_port(&mut self.host, testbench, offset)?;
            }
        }
        self.has_finished_a_job = true;
        Ok(Ending { return_value, cycles })
    }

    fn idle(&mut self, testbench: &mut Testbench<'_>, cycles: u32) -> Result<(), Fault> {
        testbench.idle(&mut self.host, cycles)
    }
}

impl<'a> Tapasco<'a> {
    pub fn new(context: Context<'a>, testbench: &mut Testbench<'_>) -> Self {
        Self { context, host: Host::new(testbench), has_finished_a_job: false }
    }

    /// Writes the start bit. The job's cycles count from the one in which the core takes it.
    fn start(&mut self, testbench: &mut Testbench<'_>) -> Result<(), Fault> {
        if self.host.is_interrupting {
            let message = "the interrupt is high, and no job has been started";
            return Err(self.host.interrupt_fault(testbench, message));
        }
        self.host.post_write(testbench, CONTROL, AP_START, WORD_BYTES)?;
        testbench.start_cycle = Some(testbench.now() - 1);
        Ok(())
    }

    /// Lets cycles pass until the core interrupts, or shows `ap_done` if it is polled. The job
    /// stands for `calls` calls.
    fn wait_for_end(&mut self, testbench: &mut Testbench<'_>, calls: u64) -> Result<Cycles, Fault> {
        let mut watchdog = Watchdog::new(self.context, calls);
        let host = &mut self.host;
        let is_polled = host.interrupt.is_none();
        let mut has_polled = false;
        if is_polled {
            host.control.set_stalls(&mut StallSource::off());
        }
        while !host.is_interrupting {
            if is_polled && !host.control.is_busy() {
                if has_polled && host.control.value_read(CONTROL.into()) & AP_DONE != 0 {
                    break;
                }
                host.control.begin_read(testbench.pins_mut(), CONTROL.into());
                has_polled = true;
            }
            let activity = testbench.tick(host)?;
            if let Some(alarm) = watchdog.count(activity, testbench)
                && !host.is_interrupting
            {
                return Err(self.stuck_fault(testbench, &watchdog, alarm));
            }
        }
        testbench.masters.check_writes_are_answered(watchdog.cycles())?;
        Ok(watchdog.finish(testbench))
    }

    /// Makes the core ready for the next job, and checks that its interrupt falls.
    fn acknowledge(&mut self, testbench: &mut Testbench<'_>) -> Result<(), Fault> {
        let host = &mut self.host;
        if self.context.manifest.control.continues {
            host.write_register(testbench, CONTROL, AP_CONTINUE, WORD_BYTES)?;
        }
        if host.interrupt.is_none() {
            return Ok(());
        }
        // The status clears on a read in Vitis 2022.1. Before that release, and again from 2023.1, it
        // toggles on a write.
        host.write_register(testbench, INTERRUPT_STATUS, 1, WORD_BYTES)?;
        host.read_register(testbench, INTERRUPT_STATUS)?;

        let deadline = testbench.now() + INTERRUPT_FALL_CYCLES;
        while host.is_interrupting {
            if testbench.now() > deadline {
                let message = "the interrupt stays high after it is acknowledged at 0x0c; a core with \
                               ap_continue needs `protocol = \"ap_ctrl_chain\"`";
                return Err(host.interrupt_fault(testbench, message));
            }
            testbench.idle(host, 1)?;
        }
        Ok(())
    }

    #[cold]
    fn stuck_fault(
        &self,
        testbench: &Testbench<'_>,
        watchdog: &Watchdog<'_>,
        alarm: Alarm,
    ) -> Fault {
        let mut waiting = testbench.masters.waiting();
        // The control port of a polled core always has a read under way, which says nothing.
        if self.host.interrupt.is_some() {
            waiting.extend(self.host.control.waiting());
        }
        let mut fault = watchdog.fault(alarm, "no interrupt yet", &waiting);
        let has_not_begun =
            alarm == Alarm::Deadlock && watchdog.last_transfer() <= 1 && waiting.is_empty();
        if has_not_begun && self.has_finished_a_job && !self.context.manifest.control.continues {
            fault.message += "; the core has finished a job and does not begin the next: if it \
                              waits for ap_continue, it needs `protocol = \"ap_ctrl_chain\"`";
        }
        fault
    }
}
