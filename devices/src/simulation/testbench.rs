//! One model with its clock, its reset and the memory behind its masters. The testbench lets cycles
//! pass, for whichever ports a script brings.

use pqcha_runtime::{Breach, Cycles, Error};

use super::conditions::Conditions;
use super::instruments::{Reading, Recorder};
use super::masks::Masks;
use super::masters::Masters;
use super::model::{Attachments, Library, Model};
use crate::cores::manifest::Manifest;
use crate::cores::verilator::Built;
use crate::ports::{Activity, Fault, Pin, Pins, Port, Wire, fault};

/// Vivado's reset block holds a reset for at least this many cycles.
const RESET_CYCLES: u32 = 16;

pub(super) struct Testbench<'a> {
    built: &'a Built,
    model: Model,
    clocks: Vec<Pin>,
    /// The output that says which units are busy, if the core has one.
    profile: Option<Pin>,
    pub masters: Masters,
    /// The inputs that get fresh bits from `masks` in every cycle.
    random_inputs: Vec<Wire>,
    pub masks: Masks,
    /// The instrument that records the running job, if there is one.
    pub recorder: Option<Recorder>,
    /// The cycles since power-up.
    now: u64,
    /// The cycle 0 of the latest job, counted from power-up. It is `None` until that job has started.
    pub start_cycle: Option<u64>,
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
                model.pins_mut().clear(Pin::of_port(index));
            }
        }
        for &(port, value) in &wiring.ties {
            model.pins_mut().set(Pin::of_port(port), value);
        }
        let whole = |&port: &usize| Wire::whole(Pin::of_port(port), built.ports[port].bits);
        Ok(Self {
            random_inputs: wiring.random.iter().map(whole).collect(),
            masks: Masks::new(None),
            recorder: None,
            built,
            clocks: wiring.clocks.iter().copied().map(Pin::of_port).collect(),
            profile: wiring.profile.map(Pin::of_port),
            masters: Masters::new(model.pins_mut(), built, manifest, conditions.latency),
            model,
            now: 0,
            start_cycle: None,
        })
    }

    pub fn built(&self) -> &'a Built {
        self.built
    }

    pub fn pins(&self) -> &Pins {
        self.model.pins()
    }

    pub fn pins_mut(&mut self) -> &mut Pins {
        self.model.pins_mut()
    }

    /// Returns the number of cycles since power-up.
    #[inline]
    pub fn now(&self) -> u64 {
        self.now
    }

    /// Returns one bit for each unit of the core that is busy. A core without a profile has none.
    #[inline]
    pub fn busy_units(&self) -> u64 {
        self.profile.map_or(0, |pin| self.model.pins().get(pin))
    }

    /// Returns the bytes of every register, memory and wire of the core.
    pub fn core_state(&self) -> &[u8] {
        self.model.state()
    }

    /// Brings the waveform's file up to date.
    pub fn flush_waveform(&mut self) {
        self.model.flush_waveform();
    }

    /// Ends the record of a job that has started in `start_cycle`, and has taken `cycles`.
    pub fn finish_recording(&mut self, start_cycle: u64, cycles: Cycles) -> Option<Reading> {
        Some(self.recorder.take()?.finish(&mut self.model, start_cycle, cycles))
    }

    /// Sets every input that has brought data for `function` to 0. What stands there is the testbench's doing, and would
    /// keep the core from forgetting it.
    pub fn clear_data_inputs(&mut self, manifest: &Manifest, function: usize) {
        for wire in self.built.wiring.data_inputs(&self.built.ports, manifest, function) {
            wire.write(self.model.pins_mut(), &vec![0; wire.bits.div_ceil(8) as usize]);
        }
    }

    /// Resets a core that has just powered up.
    pub fn reset(&mut self) -> Result<(), Fault> {
        // A first cycle without the reset, and without a clock edge, gives an asynchronous reset
        // its edge.
        self.drive_resets(false);
        self.half_cycle(false)?;
        self.half_cycle(false)?;
        self.now += 1;

        self.drive_resets(true);
        for _ in 0..RESET_CYCLES {
            self.drive_random_inputs();
            self.half_cycle(false)?;
            self.half_cycle(true)?;
            self.now += 1;
        }
        self.drive_resets(false);
        self.model.end_reset();
        Ok(())
    }

    pub fn drive_resets(&mut self, is_active: bool) {
        for &(port, active_level) in &self.built.wiring.resets {
            let level = if is_active { active_level } else { !active_level };
            self.model.pins_mut().drive(Pin::of_port(port), level);
        }
    }

    /// Lets `cycles` cycles pass.
    pub fn idle(&mut self, ports: &mut impl Port, cycles: u32) -> Result<(), Fault> {
        for _ in 0..cycles {
            self.tick(ports)?;
        }
        Ok(())
    }

    /// Lets one cycle pass, for the masters and for a script's `ports`.
    #[inline(always)]
    pub fn tick(&mut self, ports: &mut impl Port) -> Result<Activity, Fault> {
        if let Some(recorder) = &mut self.recorder {
            let start_cycle = self.start_cycle.filter(|_| self.masters.is_job_running);
            recorder.before_cycle(&mut self.model, start_cycle.map(|start| self.now - start));
        }
        if !self.random_inputs.is_empty() {
            self.drive_random_inputs();
        }
        self.masters.drive(self.model.pins_mut(), self.now);
        ports.drive(self.model.pins_mut(), self.now);
        if ports.needs_feedback() {
            self.model.settle();
            ports.feed_back(self.model.pins_mut());
        }
        self.half_cycle(false)?;

        if let Some(recorder) = &mut self.recorder {
            recorder.at_edge(self.model.pins(), self.now);
        }
        let mut activity = Activity::default();
        self.masters.sample(self.model.pins(), self.now, &mut activity)?;
        ports.sample(self.model.pins(), self.now, &mut activity)?;

        self.half_cycle(true)?;
        self.now += 1;
        Ok(activity)
    }

    fn drive_random_inputs(&mut self) {
        for wire in &self.random_inputs {
            let mut bytes = vec![0; wire.bits.div_ceil(8) as usize];
            self.masks.fill(&mut bytes);
            wire.write(self.model.pins_mut(), &bytes);
        }
    }

    /// Sets every clock to `level`, and lets the core settle.
    #[inline(always)]
    fn half_cycle(&mut self, level: bool) -> Result<(), Fault> {
        for &clock in &self.clocks {
            self.model.pins_mut().drive(clock, level);
        }
        self.model.evaluate().map_err(|cause| {
            let message = format!("the simulation stops: {}", cause.to_string_lossy());
            fault(Breach::Assertion, None, message)
        })
    }
}
