//! Takes the steps of one job, one after the other.

use pqcha_runtime::Breach;
use pqcha_runtime::spec::ByteOrder;

use super::attached::Attached;
use super::moves::ActiveMove;
use super::values::{Stretch, Surroundings, Values, total_length};
use crate::cores::manifest::steps::{
    Action, Expression, Item, Move, PinName, Place, Program, Script, Span, Step, bytes_of_pin,
};
use crate::ports::{Direction, Fault, fault};
use crate::simulation::scripts::watchdog::{Alarm, Watchdog};
use crate::simulation::scripts::{Context, Ending};
use crate::simulation::testbench::Testbench;

/// Why a step has not ended.
enum Trouble {
    /// The step cannot be done. This is the end of a sentence that begins with the step.
    Impossible(String),
    Fault(Fault),
}

impl From<String> for Trouble {
    fn from(cause: String) -> Self {
        Self::Impossible(cause)
    }
}

impl From<Fault> for Trouble {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// What the testbench does in a cycle, which decides whether the core can be stuck in it.
#[derive(Clone, Copy, PartialEq)]
enum Doing {
    /// It waits for the core.
    Waiting,
    /// It lets a given number of cycles pass.
    Counting,
}

pub(super) struct Runner<'a, 'b, 'c> {
    pub context: Context<'a>,
    pub script: &'a Script,
    pub testbench: &'a mut Testbench<'b>,
    pub attached: &'a mut Attached<'c>,
    pub values: Values<'a>,
    pub watchdog: Watchdog<'a>,
    /// The moves that are under way, at most one for each channel.
    pub moves: Vec<ActiveMove<'a>>,
    pub return_value: u64,
}

impl<'a> Runner<'a, '_, '_> {
    /// Returns the status of the first requirement that the call does not meet.
    pub fn unmet_requirement(&mut self, program: &Program) -> Result<Option<i32>, Fault> {
        for (condition, status) in &program.requirements {
            match self.number(condition) {
                Ok(0) => return Ok(Some(*status)),
                Ok(_) => {}
                Err(cause) => return Err(fault(Breach::Steps, None, format!("`only_if` {cause}"))),
            }
        }
        Ok(None)
    }

    pub fn run(mut self, program: &'a Program) -> Result<Ending, Fault> {
        self.run_steps(&program.before)?;

        self.watchdog = Watchdog::new(self.context, 1);
        self.testbench.start_cycle = Some(self.testbench.now());
        self.testbench.masters.is_job_running = true;
        if self.run_steps(&program.steps)? {
            self.return_value = i64::from(program.refusal) as u64;
        }
        self.testbench.masters.check_writes_are_answered(self.watchdog.cycles())?;
        self.testbench.masters.is_job_running = false;
        let counted = std::mem::replace(&mut self.watchdog, Watchdog::new(self.context, 1));
        let cycles = counted.finish(self.testbench);

        self.run_steps(&program.after)?;
        Ok(Ending { return_value: self.return_value, cycles })
    }

    /// Takes `steps` up to the first that refuses the call, and tells whether one has.
    fn run_steps(&mut self, steps: &'a [Step]) -> Result<bool, Fault> {
        let mut has_refused = false;
        for step in steps {
            has_refused = self.take(step).map_err(|trouble| self.blame(step, trouble))?;
            if has_refused {
                break;
            }
        }
        while let Some(unfinished) = self.moves.first() {
            let step = unfinished.step;
            self.finish_move(unfinished.channel).map_err(|fault| self.blame(step, fault.into()))?;
        }
        Ok(has_refused)
    }

    /// Makes the fault for `trouble`, which names the line of `step`.
    fn blame(&self, step: &Step, trouble: Trouble) -> Fault {
        let place = self.context.manifest.place_of(&step.span);
        match trouble {
            Trouble::Impossible(cause) => {
                fault(Breach::Steps, None, format!("the step at {place} {cause}"))
            }
            Trouble::Fault(mut fault) => {
                fault.message = format!("in the step at {place}, {}", fault.message);
                fault
            }
        }
    }

    /// Takes one step, and tells whether it refuses the call.
    fn take(&mut self, step: &'a Step) -> Result<bool, Trouble> {
        self.finish_gets_for(step)?;
        if self.number(&step.condition)? == 0 {
            return Ok(false);
        }
        match &step.action {
            Action::Set(values) => {
                for (pin, value) in values {
                    let value = self.number(value)?;
                    self.set(pin, value)?;
                }
            }
            Action::Pulse(pin) => {
                self.set(pin, 1)?;
                self.tick(Doing::Counting)?;
                self.set(pin, 0)?;
            }
            Action::Reset(cycles) => self.reset(cycles)?,
            Action::Wait(cycles) => self.wait(cycles)?,
            Action::Until(condition) => loop {
                self.tick(Doing::Waiting)?;
                if self.number(condition)? != 0 {
                    break;
                }
            },
            Action::Poll { read, until } => self.poll(step, read, until)?,
            Action::Put(write) => self.run_move(step, write, Direction::Write)?,
            Action::Get(read) => self.run_move(step, read, Direction::Read)?,
            Action::Drive { pin, bytes, order } => self.drive(pin, bytes, *order)?,
            Action::Capture { pin, bytes, order } => self.capture(pin, bytes, *order)?,
            Action::Copy { from, to } => {
                let bytes = self.bytes(from)?;
                self.store(std::slice::from_ref(to), |_| Ok(bytes))?;
            }
            Action::Xor { of, with, to } => {
                let left = self.bytes(of)?;
                let right = self.bytes(with)?;
                if left.len() != right.len() {
                    return Err(format!("has {} bytes and {}", left.len(), right.len()).into());
                }
                let sum = left.iter().zip(right).map(|(left, right)| left ^ right).collect();
                self.store(std::slice::from_ref(to), |_| Ok(sum))?;
            }
            Action::Hash { function, of, to } => {
                let message = self.bytes(of)?;
                self.store(std::slice::from_ref(to), |length| {
                    Ok(function.digest(&message, length))
                })?;
            }
            Action::RefuseIf(condition) => return Ok(self.number(condition)? != 0),
            Action::Return(value) => self.return_value = self.number(value)?,
        }
        Ok(false)
    }

    fn number(&mut self, expression: &Expression) -> Result<u64, String> {
        self.values
            .number(expression, Surroundings { testbench: self.testbench, attached: self.attached })
    }

    fn bytes(&mut self, spans: &[Span]) -> Result<Vec<u8>, String> {
        self.values
            .bytes(spans, Surroundings { testbench: self.testbench, attached: self.attached })
    }

    /// Fills `targets` with what `make` gives for their length.
    fn store(
        &mut self,
        targets: &[Span],
        make: impl FnOnce(usize) -> Result<Vec<u8>, String>,
    ) -> Result<(), String> {
        let around = Surroundings { testbench: self.testbench, attached: self.attached };
        let targets: Vec<Stretch<'_>> = self.values.stretches(targets, around)?;
        let length = total_length(&targets);
        let bytes = make(length)?;
        if bytes.len() != length {
            return Err(format!("has {} bytes for a place of {length}", bytes.len()));
        }
        self.values.store(&targets, &bytes, &mut self.testbench.masters.buffers);
        Ok(())
    }

    fn set(&mut self, pin: &PinName, value: u64) -> Result<(), String> {
        let wire = self.attached.wire(pin);
        if value.checked_shr(wire.bits).unwrap_or(0) != 0 {
            return Err(format!("sets `{pin}` to {value}, which does not fit {} bits", wire.bits));
        }
        wire.set(self.testbench.pins_mut(), value);
        Ok(())
    }

    /// Sets the lowest bits of `pin` to the bytes of `spans`, and the others to 0.
    fn drive(&mut self, pin: &PinName, spans: &[Span], order: ByteOrder) -> Result<(), String> {
        let wire = self.attached.wire(pin);
        let mut bytes = self.bytes(spans)?;
        bytes.resize(order.padded(bytes.len()), 0);
        order.swap(&mut bytes);
        if 8 * bytes.len() > wire.bits as usize {
            return Err(format!("puts {} bytes, and `{pin}` has {} bits", bytes.len(), wire.bits));
        }
        bytes.resize(wire.bits.div_ceil(8) as usize, 0);
        wire.write(self.testbench.pins_mut(), &bytes);
        Ok(())
    }

    /// Fills `targets` from the lowest bits of `pin`.
    fn capture(&mut self, pin: &PinName, targets: &[Span], order: ByteOrder) -> Result<(), String> {
        let bits = self.attached.wire(pin).bits;
        let mut bytes = vec![0; bytes_of_pin(bits, targets) as usize];
        self.attached.read(pin, self.testbench.pins(), &mut bytes);
        self.store(targets, |length| {
            let too_narrow = || format!("gets {length} bytes, and `{pin}` has {bits} bits");
            order.swap(bytes.get_mut(..order.padded(length)).ok_or_else(too_narrow)?);
            bytes.truncate(length);
            Ok(bytes)
        })
    }

    fn wait(&mut self, cycles: &Expression) -> Result<(), Trouble> {
        for _ in 0..self.number(cycles)? {
            self.tick(Doing::Counting)?;
        }
        Ok(())
    }

    fn reset(&mut self, cycles: &Expression) -> Result<(), Trouble> {
        if self.testbench.built().wiring.resets.is_empty() {
            return Err(Trouble::Impossible(
                "needs a reset: name it with `reset = \"...\"` in [ports]".into(),
            ));
        }
        self.attached.is_resetting = true;
        self.testbench.drive_resets(true);
        self.wait(cycles)?;
        self.testbench.drive_resets(false);
        self.attached.is_resetting = false;
        Ok(())
    }

    fn poll(&mut self, step: &'a Step, read: &'a Move, until: &Expression) -> Result<(), Trouble> {
        self.finish_move(read.channel)?;
        self.attached.polled = Some(read.channel);
        loop {
            let began = self.testbench.now();
            self.run_move(step, read, Direction::Read)?;
            if self.number(until)? != 0 {
                break;
            }
            if self.testbench.now() == began {
                self.tick(Doing::Waiting)?;
            }
        }
        self.attached.polled = None;
        Ok(())
    }

    fn run_move(
        &mut self,
        step: &'a Step,
        written: &'a Move,
        direction: Direction,
    ) -> Result<(), Trouble> {
        self.finish_move(written.channel)?;
        let addressing = self.script.channels[written.channel].kind.addressing;
        let around = Surroundings { testbench: self.testbench, attached: self.attached };
        let planned =
            ActiveMove::plan(step, written, direction, addressing, &mut self.values, around)?;
        self.moves.push(planned);
        self.advance_moves()?;
        if !written.is_background {
            self.finish_move(written.channel)?;
        }
        Ok(())
    }

    /// Waits for each get in the background whose bytes `step` uses. A put of a buffer that is changed
    /// in place does not wait, since the get needs its words.
    fn finish_gets_for(&mut self, step: &Step) -> Result<(), Fault> {
        let is_put = matches!(step.action, Action::Put(_));
        let is_needed =
            |place: &Place| step.reads(place) && !(is_put && self.values.is_in_place(place));
        let fills_needed_bytes = |active: &&ActiveMove<'_>| matches!(&active.step.action, Action::Get(read) if read.items.iter().flat_map(Item::places).any(|place| is_needed(&place)));
        let channels: Vec<_> =
            self.moves.iter().filter(fills_needed_bytes).map(|active| active.channel).collect();
        channels.into_iter().try_for_each(|channel| self.finish_move(channel))
    }

    /// Lets cycles pass until no move is under way on `channel`.
    fn finish_move(&mut self, channel: usize) -> Result<(), Fault> {
        while self.moves.iter().any(|active| active.channel == channel) {
            self.tick(Doing::Waiting)?;
        }
        Ok(())
    }

    fn advance_moves(&mut self) -> Result<(), Fault> {
        for index in (0..self.moves.len()).rev() {
            let active = &mut self.moves[index];
            let channel = &mut *self.attached.channels[active.channel];
            if active.advance(channel, self.testbench.pins_mut())? {
                self.moves
                    .remove(index)
                    .finish(&mut self.values, &mut self.testbench.masters.buffers);
            }
        }
        Ok(())
    }

    fn tick(&mut self, doing: Doing) -> Result<(), Fault> {
        let mut activity =
            self.testbench.tick(self.attached).map_err(|fault| self.with_progress(fault))?;
        activity.has_transferred |= doing == Doing::Counting;
        match self.watchdog.count(activity, self.testbench) {
            Some(alarm) => Err(self.stuck_fault(alarm)),
            None => self.advance_moves(),
        }
    }

    /// Adds to `fault` how far the move on its channel has come.
    fn with_progress(&self, mut fault: Fault) -> Fault {
        let is_on_its_channel = |active: &&ActiveMove<'_>| {
            fault.port.as_ref() == Some(&self.script.channels[active.channel].name)
        };
        if let Some(active) = self.moves.iter().find(is_on_its_channel) {
            fault.message = format!("{}, {}", active.progress(), fault.message);
        }
        fault
    }

    #[cold]
    fn stuck_fault(&self, alarm: Alarm) -> Fault {
        let mut waiting = self.testbench.masters.waiting();
        waiting.extend(self.attached.channels.iter().filter_map(|channel| channel.waiting()));
        self.with_progress(self.watchdog.fault(alarm, "it has not ended", &waiting))
    }
}
