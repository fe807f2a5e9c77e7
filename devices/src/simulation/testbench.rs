//! One model with its clock, its reset and its ports. The testbench lets cycles pass, and reads and
//! writes control registers.

use pqcha_runtime::{Breach, Error};

use super::buffers::Buffers;
use super::conditions::Conditions;
use super::fault::{Fault, fault};
use super::model::{Attachments, Library, Model, Pin};
use super::ports::axi::{ControlPort, Masters};
use super::ports::{Activity, Time};
use crate::cores::manifest::Manifest;
use crate::cores::verilator::Built;

/// Vivado's reset block holds a reset for at least this many cycles.
const RESET_CYCLES: u32 = 16;

/// A transfer on the control port that takes more cycles than this counts as a deadlock.
const CONTROL_TIMEOUT_CYCLES: u64 = 100_000;

pub(super) struct Testbench<'a> {
    built: &'a Built,
    model: Model,
    clocks: Vec<Pin>,
    /// The interrupt output. A core that is polled has none.
    interrupt: Option<Pin>,
    /// The output that says which units are busy, if the core has one.
    profile: Option<Pin>,
    pub control: ControlPort,
    pub masters: Masters,
    /// The memory behind the masters.
    pub buffers: Buffers,
    /// Whether the masters may use the memory. At any other time an access is a fault.
    pub is_job_running: bool,
    /// The memory's latency in cycles.
    latency: u64,
    /// The cycles since power-up.
    now: u64,
    /// The interrupt's level in the last cycle.
    is_interrupting: bool,
}

impl<'a> Testbench<'a> {
    /// Powers up a new model, and connects it. Every input is 0 unless the manifest ties it.
    pub fn new(
        library: &'a Library,
        manifest: &Manifest,
        conditions: Conditions,
        attachments: Attachments,
    ) -> Result<Self, Error> {
        let built = library.built();
        let wiring = &built.wiring;
        let mut model = Model::new(library, conditions.power_up, attachments)?;
        for (index, port) in built.ports.iter().enumerate() {
            if port.is_input {
                model.clear(Pin::of_port(index));
            }
        }
        for &(port, value) in &wiring.ties {
            model.set(Pin::of_port(port), value);
        }
        Ok(Self {
            built,
            clocks: wiring.clocks.iter().copied().map(Pin::of_port).collect(),
            interrupt: wiring.interrupt.map(Pin::of_port),
            profile: wiring.profile.map(Pin::of_port),
            control: ControlPort::new(&mut model, &wiring.control),
            masters: Masters::new(&mut model, built, manifest),
            model,
            buffers: Buffers::default(),
            is_job_running: false,
            latency: conditions.latency.into(),
            now: 0,
            is_interrupting: false,
        })
    }

    /// Returns the number of cycles since power-up.
    #[inline]
    pub fn now(&self) -> u64 {
        self.now
    }

    pub fn has_interrupt(&self) -> bool {
        self.interrupt.is_some()
    }

    /// Tells whether the interrupt was high in the last cycle.
    #[inline]
    pub fn is_interrupting(&self) -> bool {
        self.is_interrupting
    }

    /// Returns one bit for each unit of the core that is busy. A core without a profile has none.
    #[inline]
    pub fn busy_units(&self) -> u64 {
        self.profile.map_or(0, |pin| self.model.get(pin))
    }

    /// Returns the bytes of every register, memory and wire of the core.
    pub fn core_state(&self) -> &[u8] {
        self.model.state()
    }

    /// Brings the waveform's file up to date.
    pub fn flush_waveform(&mut self) {
        self.model.flush_waveform();
    }

    /// Resets the core, and then lets it idle for as long again.
    pub fn reset(&mut self) -> Result<(), Fault> {
        // A first cycle without the reset, and without a clock edge, gives an asynchronous reset
        // its edge.
        self.drive_resets(false);
        self.half_cycle(false)?;
        self.half_cycle(false)?;
        self.now += 1;

        self.drive_resets(true);
        for _ in 0..RESET_CYCLES {
            self.half_cycle(false)?;
            self.half_cycle(true)?;
            self.now += 1;
        }
        self.drive_resets(false);
        self.model.end_reset();
        self.idle(RESET_CYCLES)
    }

    fn drive_resets(&mut self, is_active: bool) {
        for &(port, active_level) in &self.built.wiring.resets {
            let level = if is_active { active_level } else { !active_level };
            self.model.drive(Pin::of_port(port), level);
        }
    }

    /// Lets `cycles` cycles pass.
    pub fn idle(&mut self, cycles: u32) -> Result<(), Fault> {
        for _ in 0..cycles {
            self.tick()?;
        }
        Ok(())
    }

    /// Lets one cycle pass. What the ports drive depends only on earlier cycles, as if it came from
    /// registers.
    #[inline(always)]
    pub fn tick(&mut self) -> Result<Activity, Fault> {
        self.masters.drive(&mut self.model, self.now, &mut self.buffers);
        self.control.drive(&mut self.model);
        self.half_cycle(false)?;

        let time = Time { now: self.now, answer_due: self.now + self.latency };
        let buffers = if self.is_job_running { Some(&self.buffers) } else { None };
        let activity = self.masters.sample(&self.model, time, buffers)?;
        self.control.sample(&self.model)?;
        self.is_interrupting = self.interrupt.is_some_and(|pin| self.model.is_high(pin));

        self.half_cycle(true)?;
        self.now += 1;
        Ok(activity)
    }

    /// Sets every clock to `level`, and lets the core settle.
    #[inline(always)]
    fn half_cycle(&mut self, level: bool) -> Result<(), Fault> {
        for &clock in &self.clocks {
            self.model.drive(clock, level);
        }
        self.model.evaluate().map_err(|cause| {
            let message = format!("the simulation stops: {}", cause.to_string_lossy());
            fault(Breach::Assertion, None, message)
        })
    }

    /// Writes the lowest `bytes` bytes of `value` to a register, and waits for the response.
    pub fn write_register(&mut self, offset: u32, value: u64, bytes: u32) -> Result<(), Fault> {
        self.control.begin_write(&mut self.model, offset, value, bytes);
        self.finish_transfer()
    }

    /// Writes to a register as [`write_register`](Self::write_register) does, but returns as soon as
    /// the core has taken the address and the data.
    pub fn post_write(&mut self, offset: u32, value: u64, bytes: u32) -> Result<(), Fault> {
        self.control.begin_write(&mut self.model, offset, value, bytes);
        self.wait_for_control(ControlPort::is_request_taken)
    }

    /// Reads a register. On a bus of 64 bits, the result may also hold the next 32-bit register.
    pub fn read_register(&mut self, offset: u32) -> Result<u64, Fault> {
        self.begin_read(offset);
        self.finish_transfer()?;
        Ok(self.control.value_read(offset))
    }

    /// Begins to read a register, and lets no cycle pass.
    pub fn begin_read(&mut self, offset: u32) {
        self.control.begin_read(&mut self.model, offset);
    }

    /// Waits until no transfer is under way on the control port.
    pub fn finish_transfer(&mut self) -> Result<(), Fault> {
        self.wait_for_control(|control| !control.is_busy())
    }

    fn wait_for_control(&mut self, is_done: impl Fn(&ControlPort) -> bool) -> Result<(), Fault> {
        let began = self.now;
        while !is_done(&self.control) {
            if self.now - began > CONTROL_TIMEOUT_CYCLES {
                let state = self.control.waiting().map(|waiting| waiting.state).unwrap_or_default();
                let message = format!("after {CONTROL_TIMEOUT_CYCLES} cycles, {state}");
                return Err(fault(Breach::Deadlock, Some(self.control.name()), message));
            }
            self.tick()?;
        }
        Ok(())
    }

    /// Makes a fault for which the interrupt is to blame.
    pub fn interrupt_fault(&self, message: &str) -> Fault {
        let name = self.built.wiring.interrupt.map(|port| self.built.ports[port].name.as_str());
        fault(Breach::Interrupt, name, message)
    }
}
