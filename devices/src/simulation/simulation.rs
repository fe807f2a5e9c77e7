//! One instance under its clock, and a job on it from the arguments to the acknowledged interrupt.

use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::cores::manifest::Manifest;
use pqcha_runtime::spec::{Function, Kind};
use pqcha_runtime::{Breach, Cycles, Error, RegisterWrite};

use super::buffers::Buffers;
use super::burst::{Activity, Rules, Traffic};
use super::conditions::{Conditions, Direction};
use super::control::Control;
use super::deadlock::Watch;
use super::model::{Library, Model, Pin};
use super::reads::Reads;
use super::stalls::Random;
use super::waveform::Waveform;
use super::writes::Writes;
use super::{Fault, fault};
use crate::card::pe::{CONTROL, GLOBAL_INTERRUPT_ENABLE, INTERRUPT_ENABLE, INTERRUPT_STATUS};

const AP_START: u64 = 1;
const AP_DONE: u64 = 1 << 1;
const AP_CONTINUE: u64 = 1 << 4;

/// Vivado's reset block holds a reset for 16 cycles at least.
const RESET_CYCLES: u32 = 16;

/// How long the control port may take for a transfer, and the interrupt to fall.
const PATIENCE: u64 = 100_000;

/// On a card, buffers also lie above this address. A core that drops an address bit shows there.
const UPPER_HALF: u64 = 1 << 31;

const LINGER: u32 = 2000;

const MAX_CYCLES: u64 = 20_000_000;

#[derive(Clone)]
pub(super) struct Job {
    pub arguments: Vec<RegisterWrite>,
    pub buffers: Buffers,
}

/// A job that has ended.
pub(super) struct Run {
    pub value: u64,
    pub cycles: Cycles,
    pub buffers: Buffers,
}

/// What stays the same for all runs of an instance.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub library: &'a Arc<Library>,
    pub manifest: &'a Manifest,
    /// Ends any job at once.
    pub abandoned: &'a AtomicBool,
}

pub(super) struct Simulation<'a> {
    setting: Setting<'a>,
    conditions: Conditions,
    clocks: Vec<Pin>,
    interrupt: Option<Pin>,
    profile: Option<Pin>,
    control: Control,
    reads: Vec<Reads>,
    writes: Vec<Writes>,
    buffers: Buffers,
    read_traffic: Traffic,
    write_traffic: Traffic,
    /// Cycles since power-up.
    now: u64,
    /// The cycle in which the core took the last job's start.
    pub started: Option<u64>,
    is_running: bool,
    is_set_up: bool,
    /// The interrupt's level in the last cycle.
    interrupting: bool,
    // Last, so that the pins above go first.
    model: Model,
}

impl<'a> Simulation<'a> {
    pub fn new(
        setting: Setting<'a>,
        conditions: Conditions,
        waveform: Option<Arc<Waveform>>,
    ) -> Result<Self, Error> {
        let mut model = Model::new(setting.library, conditions.power_up, waveform)?;
        let built = &setting.library.built;
        let wiring = &built.wiring;
        (0..built.ports.len())
            .filter(|&port| built.ports[port].is_input)
            .for_each(|port| model.pin(port).clear());
        wiring.ties.iter().for_each(|&(port, value)| model.pin(port).set(value));
        let with = |signal: &'static str| {
            wiring.masters.iter().filter(move |bus| bus.signals.contains_key(signal))
        };
        let rules = Rules::of(setting.manifest);
        Ok(Self {
            setting,
            conditions,
            clocks: wiring.clocks.iter().map(|&port| model.pin(port)).collect(),
            interrupt: wiring.interrupt.map(|port| model.pin(port)),
            profile: wiring.profile.map(|port| model.pin(port)),
            control: Control::new(&mut model, &wiring.control),
            reads: with("arvalid").map(|bus| Reads::new(&mut model, bus, rules)).collect(),
            writes: with("awvalid")
                .enumerate()
                .map(|(index, bus)| Writes::new(&mut model, bus, index, rules))
                .collect(),
            buffers: Buffers::default(),
            read_traffic: Traffic::default(),
            write_traffic: Traffic::default(),
            now: 0,
            started: None,
            is_running: false,
            is_set_up: false,
            interrupting: false,
            model,
        })
    }

    /// After a fault the simulation is of no more use.
    pub fn run(&mut self, job: Job) -> Result<Run, Fault> {
        self.started = None;
        let run = self.try_run(job).map_err(|mut fault| {
            fault.cycle = fault.cycle.or(self.started.map(|started| self.now - started));
            fault
        });
        self.model.flush();
        run
    }

    /// Lets the clock run on after a job, for a core that has interrupted long before it was done.
    pub fn linger(&mut self) -> Result<(), Fault> {
        let (idled, started) = ((0..LINGER).try_for_each(|_| self.tick().map(drop)), self.started);
        idled.map_err(|mut fault| {
            fault.cycle = started.map(|started| self.now - started);
            fault
        })
    }

    /// The name of the master with this place among those that write.
    pub fn writer(&self, index: usize) -> &str {
        &self.writes[index].port
    }

    fn try_run(&mut self, Job { mut arguments, mut buffers }: Job) -> Result<Run, Fault> {
        let Setting { manifest, .. } = self.setting;
        // The stalls depend on the job alone, so that one record can be run again by itself.
        let mut random =
            self.conditions.stalls.map(|seed| Random(Random(seed).draw() ^ buffers.fingerprint()));
        let built = &self.setting.library.built;
        let addresses = built
            .wiring
            .masters
            .iter()
            .flat_map(|bus| ["araddr", "awaddr"].map(|it| bus.signals.get(it)));
        let narrowest =
            addresses.flatten().map(|&port| &built.ports[port]).min_by_key(|port| port.bits);
        let bits = narrowest.map_or(64, |port| port.bits);
        let lift = if manifest.is_for_card() && bits >= 32 { UPPER_HALF } else { 0 };
        if !buffers.lay_out(&mut arguments, random.is_some().then_some(lift), bits) {
            let (port, bits) = narrowest.map_or(("", 64), |port| (&port.name, port.bits));
            return Err(fault(
                Breach::Access,
                port,
                format!("the job's buffers do not fit {bits} address bits"),
            ));
        }
        buffers.filler = if random.is_some() { 0x5a } else { 0xa5 };
        buffers.extend(manifest);
        self.buffers = buffers;
        if !self.is_set_up {
            self.set_up()?;
        }
        self.control.set_stalls(random.as_mut());
        self.reads.iter_mut().for_each(|reads| reads.begin_job(random.as_mut()));
        self.writes.iter_mut().for_each(|writes| writes.begin_job(random.as_mut()));
        let traffic = |direction| {
            let error = self.conditions.bus_error.filter(|error| error.direction == direction);
            Traffic { failing: error.map(|error| error.burst), ..Traffic::default() }
        };
        self.read_traffic = traffic(Direction::Read);
        self.write_traffic = traffic(Direction::Write);

        self.is_running = true;
        arguments.iter().try_for_each(|write| self.write_argument(write))?;
        if self.interrupting {
            return Err(self.interrupt_fault("the interrupt is high, and no job has been started"));
        }
        let cycles = self.execute(calls(manifest, &arguments))?;
        self.is_running = false;
        let value = self.finish()?;
        if value as u32 == 0 {
            manifest.control.word_ports.iter().try_for_each(|&port| self.pass_words(port, true))?;
        }
        Ok(Run { value, cycles, buffers: std::mem::take(&mut self.buffers) })
    }

    /// Resets the core, and enables its interrupt as libtapasco does.
    fn set_up(&mut self) -> Result<(), Fault> {
        let wiring = &self.setting.library.built.wiring;
        // A first cycle without the reset gives an asynchronous one its edge.
        for cycle in 0..=RESET_CYCLES {
            wiring
                .resets
                .iter()
                .for_each(|&(port, level)| self.model.pin(port).drive(level == (cycle > 0)));
            self.half_cycle(false)?;
            self.half_cycle(cycle > 0)?;
            self.now += 1;
        }
        wiring.resets.iter().for_each(|&(port, level)| self.model.pin(port).drive(!level));
        self.model.end_reset();
        (0..RESET_CYCLES).try_for_each(|_| self.tick().map(drop))?;
        self.is_set_up = true;
        let enables = [GLOBAL_INTERRUPT_ENABLE, INTERRUPT_ENABLE]
            .into_iter()
            .filter(|_| wiring.interrupt.is_some());
        enables.into_iter().try_for_each(|register| self.write(register, 1, 4))
    }

    /// From the start to the interrupt.
    fn execute(&mut self, calls: u64) -> Result<Cycles, Fault> {
        let limit = self
            .conditions
            .max_cycles
            .or(self.setting.manifest.max_cycles)
            .unwrap_or(MAX_CYCLES)
            .saturating_mul(calls);
        self.control.begin_write(CONTROL, AP_START, 4);
        self.tick_until(|it| it.control.is_delivered())?;
        self.started = Some(self.now - 1);
        let (mut cycles, mut watch, mut has_polled) =
            (Cycles::default(), Watch::new(self.conditions.latency), false);
        let polls = self.interrupt.is_none();
        if polls {
            self.control.set_stalls(None);
        }
        while !self.interrupting {
            if polls && !self.control.is_busy() {
                if has_polled && self.control.answer.1 & AP_DONE != 0 {
                    break;
                }
                has_polled = true;
                self.control.begin_read(CONTROL);
            }
            let seen = self.tick()?;
            cycles.total += 1;
            if let Some(bits) = self.profile.map(Pin::get) {
                let units = cycles.busy.iter_mut().enumerate();
                units.for_each(|(unit, busy)| {
                    *busy = busy.saturating_add((bits >> unit & 1) as u32)
                });
            }
            cycles.loading += u64::from(seen.reading);
            cycles.storing += u64::from(seen.writing && !seen.reading);
            cycles.waiting += u64::from(seen.waited && !seen.data_moved);
            if watch.is_stuck(seen.any_transfer, || self.model.state()) {
                let what = "deadlock: nothing moves after this cycle, and the core's state repeats";
                return Err(self.stuck(Breach::Deadlock, what, cycles.total + 1 - watch.quiet));
            } else if !self.interrupting
                && (cycles.total >= limit || self.setting.abandoned.load(Ordering::Relaxed))
            {
                let what = format!(
                    "no interrupt yet, and the last transfer was in cycle {} (--max-cycles gives more time)",
                    cycles.total + 1 - watch.quiet
                );
                return Err(self.stuck(Breach::Deadline, &what, cycles.total));
            }
        }
        if let Some(writes) = self.writes.iter().find(|writes| !writes.is_idle()) {
            let waiting = writes.waiting().unwrap_or_default();
            let message = format!("the job ends before its last write is answered: {waiting}");
            let mut fault = fault(Breach::Interrupt, &writes.port, message);
            fault.cycle = Some(cycles.total);
            return Err(fault);
        }
        cycles.reads = self.read_traffic.used;
        cycles.writes = self.write_traffic.used;
        Ok(cycles)
    }

    /// Reads the return value, and makes the core ready for the next job.
    fn finish(&mut self) -> Result<u64, Fault> {
        let control = &self.setting.manifest.control;
        self.tick_until(|it| !it.control.is_busy())?;
        self.check_response("the start")?;
        let value = match control.return_register.filter(|&register| self.control.reaches(register))
        {
            Some(register) if control.narrow.contains(&register) => {
                self.read(register)? as u32 as u64
            }
            Some(register) if self.control.takes_whole(register) => self.read(register)?,
            Some(register) => self.read(register)? as u32 as u64 | self.read(register + 4)? << 32,
            None => 0,
        };
        self.check_response(
            "the read of the return register (if it has none, set `return = false`)",
        )?;
        if control.continues {
            self.write(CONTROL, AP_CONTINUE, 4)?;
        }
        if self.interrupt.is_some() {
            // The status clears on a read in Vitis 2022.1, and toggles on a write before it and
            // again from 2023.1.
            self.write(INTERRUPT_STATUS, 1, 4)?;
            self.read(INTERRUPT_STATUS)?;
            let acknowledged = self.now;
            self.tick_until(|it| !it.interrupting || it.now > acknowledged + 1000)?;
            if self.interrupting {
                let message = "the interrupt stays high after it is acknowledged at 0x0c; a core with ap_continue \
                               needs `protocol = \"ap_ctrl_chain\"`";
                return Err(self.interrupt_fault(message));
            }
        }
        Ok(value)
    }

    fn write_argument(
        &mut self,
        &RegisterWrite { register, value, .. }: &RegisterWrite,
    ) -> Result<(), Fault> {
        if self.setting.manifest.control.word_ports.contains(&register) {
            return self.pass_words(register, false);
        }
        let is_narrow = self.setting.manifest.control.narrow.contains(&register);
        let pieces: &[(u32, u64, u32)] = match () {
            () if is_narrow => &[(register, value as u32 as u64, 4)],
            () if self.control.takes_whole(register) => &[(register, value, 8)],
            () => &[(register, value as u32 as u64, 4), (register + 4, value >> 32, 4)],
        };
        for &(offset, value, bytes) in pieces {
            self.write(offset, value, bytes)?;
            self.check_response(format_args!("the write to register {offset:#x}"))?;
        }
        Ok(())
    }

    /// Moves the buffer of a word port through it, if that is an output just when `out` says so.
    fn pass_words(&mut self, port: u32, out: bool) -> Result<(), Fault> {
        let mut buffers = std::mem::take(&mut self.buffers);
        let bytes = buffers.behind(port).filter(|it| it.1 == out).map(|it| it.0);
        let passed = bytes.unwrap_or_default().chunks_mut(4).try_for_each(|word| {
            if out {
                word.copy_from_slice(&self.read(port)?.to_le_bytes()[..word.len()]);
            } else {
                let value = word.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte));
                self.write(port, value, 4)?;
            }
            self.check_response(format_args!("a word at {port:#x}"))
        });
        self.buffers = buffers;
        passed
    }

    /// That of the last transfer, which was `what`.
    fn check_response(&self, what: impl Display) -> Result<(), Fault> {
        match self.control.answer.0 {
            0 | 1 => Ok(()),
            code => Err(fault(
                Breach::Handshake,
                &self.control.port,
                format!("it refuses {what} with the response {code}"),
            )),
        }
    }

    fn write(&mut self, offset: u32, value: u64, bytes: u32) -> Result<(), Fault> {
        self.control.begin_write(offset, value, bytes);
        self.tick_until(|it| !it.control.is_busy())
    }

    fn read(&mut self, offset: u32) -> Result<u64, Fault> {
        self.control.begin_read(offset);
        self.tick_until(|it| !it.control.is_busy())?;
        Ok(self.control.answer.1 >> self.control.shift(offset))
    }

    fn tick_until(&mut self, is_done: impl Fn(&Self) -> bool) -> Result<(), Fault> {
        let began = self.now;
        while !is_done(self) {
            if self.now - began > PATIENCE {
                let waiting = self.control.waiting().unwrap_or_default();
                return Err(fault(
                    Breach::Deadlock,
                    &self.control.port,
                    format!("after {PATIENCE} cycles, {waiting}"),
                ));
            }
            self.tick()?;
        }
        Ok(())
    }

    /// One cycle. The card's outputs depend only on earlier cycles, like those of registers.
    #[inline(always)]
    fn tick(&mut self) -> Result<Activity, Fault> {
        let (now, due) = (self.now, self.now + u64::from(self.conditions.latency));
        self.writes.iter_mut().for_each(|writes| writes.drive(now, &mut self.buffers));
        self.reads.iter_mut().for_each(|reads| reads.drive(now, &self.buffers));
        self.control.drive();
        self.half_cycle(false)?;

        let (mut seen, buffers) =
            (Activity::default(), Some(&self.buffers).filter(|_| self.is_running));
        for reads in &mut self.reads {
            reads.sample(due, buffers, &mut seen, &mut self.read_traffic)?;
        }
        for writes in &mut self.writes {
            writes.sample((now, due), buffers, &mut seen, &mut self.write_traffic)?;
        }
        self.control.sample()?;
        self.interrupting = self.interrupt.is_some_and(Pin::is_high);
        self.half_cycle(true)?;
        self.now += 1;
        Ok(seen)
    }

    #[inline(always)]
    fn half_cycle(&mut self, level: bool) -> Result<(), Fault> {
        self.clocks.iter().for_each(|clock| clock.drive(level));
        self.model.evaluate().map_err(|what| {
            fault(
                Breach::Assertion,
                "",
                format!("the simulation stops: {}", what.to_string_lossy()),
            )
        })
    }

    fn interrupt_fault(&self, message: &str) -> Fault {
        let built = &self.setting.library.built;
        fault(
            Breach::Interrupt,
            built.wiring.interrupt.map_or("", |port| &built.ports[port].name),
            message,
        )
    }

    /// `what`, and the channels that are waiting.
    fn stuck(&self, breach: Breach, what: &str, cycle: u64) -> Fault {
        let reads = self.reads.iter().map(|it| (&it.port, it.waiting()));
        let writes = self.writes.iter().map(|it| (&it.port, it.waiting()));
        let control = self.interrupt.map(|_| (&self.control.port, self.control.waiting()));
        let waiting: Vec<_> =
            reads.chain(writes).chain(control).filter_map(|(port, it)| Some((port, it?))).collect();
        let listed: Vec<_> =
            waiting.iter().map(|(port, state)| format!("{port}: {state}")).collect();
        let listed =
            if listed.is_empty() { "no channel is waiting".into() } else { listed.join("; ") };
        let mut fault =
            fault(breach, waiting.first().map_or("", |it| it.0), format!("{what}; {listed}"));
        fault.cycle = Some(cycle);
        fault
    }
}

/// How many calls a start stands for, by the count of a function that has just these registers. A
/// host that knows no functions writes the registers of all, and then any count is taken.
fn calls(manifest: &Manifest, writes: &[RegisterWrite]) -> u64 {
    let count = |function: &Function| {
        let argument = function.arguments.iter().find(|argument| argument.kind == Kind::Count)?;
        writes.iter().find(|write| write.register == argument.register).map(|write| write.value)
    };
    let has_just_these = |function: &&Function| {
        let registers = function.arguments.iter().map(|argument| argument.register);
        registers.eq(writes.iter().map(|write| write.register))
    };
    let functions = &manifest.pe.functions;
    let counted = if functions.iter().any(|function| has_just_these(&function)) {
        functions.iter().filter(has_just_these).find_map(count)
    } else {
        functions.iter().find_map(count)
    };
    counted.unwrap_or(1).max(1)
}
