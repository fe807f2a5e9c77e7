//! Writes the lines of one function. The error of each method is a sentence about the present step.

use std::mem;

use pqcha_runtime::spec::Function;
use pqcha_system::FileError;
use serde::Serialize;

use super::formula::{Formulas, Reader};
use super::line::{Line, Waiting, as_comment};
use super::locals::Locals;
use super::overlap::Overlap;
use super::pieces::Tables;
use super::simplify::constant;
use super::wide_pins::LateCopy;
use crate::cores::adapter::nets::Nets;
use crate::cores::adapter::subject::Subject;
use crate::cores::manifest::steps::{Action, Expression, Operator, PinName, Program, Step};
use crate::cores::manifest::title;

/// The width of the counter of a `wait` or a `reset`.
const TIMER_BITS: u32 = 32;

#[derive(Serialize)]
pub(super) struct FunctionLines {
    title: String,
    /// The lines up to the last of `steps`.
    call: Vec<Line>,
    /// The lines that a refused call takes too.
    ending: Vec<Line>,
}

impl FunctionLines {
    pub fn waits(&mut self) -> impl Iterator<Item = &mut Waiting> {
        self.call.iter_mut().chain(&mut self.ending).filter_map(|line| line.waiting.as_mut())
    }
}

/// Where the token goes when a line ends the call early.
#[derive(Clone, Copy)]
pub(super) enum Exit {
    ToEnding,
    PastEnding,
}

pub(super) struct Planner<'a> {
    pub subject: &'a Subject<'a>,
    pub formulas: Formulas<'a>,
    pub tables: &'a mut Tables,
    /// The first lines of the function, which load bytes of its inputs into variables.
    pub loads: Vec<Line>,
    /// The lines after those, which turn a call down before the core sees any of it.
    pub checks: Vec<Line>,
    pub lines: Vec<Line>,
    /// What the manifest says for the present step.
    pub comment: String,
    pub exit: Exit,
    /// Whether no step from the present one on gives the core anything or waits for it.
    pub is_past_the_core: bool,
    pub overlap: Overlap,
    /// Whether an earlier step has refused the call, if the arguments tell that.
    pub has_left: Option<Expression>,
    pub late_copies: Vec<LateCopy>,
    /// For each channel, how many words the steps read from it, if that is known.
    pub words_read: Vec<Option<u64>>,
}

impl<'a> Planner<'a> {
    pub fn new(
        subject: &'a Subject<'a>,
        nets: &'a Nets,
        function: &'a Function,
        program: &Program,
        tables: &'a mut Tables,
    ) -> Self {
        Self {
            subject,
            formulas: Formulas { subject, nets, function, locals: Locals::new(program) },
            tables,
            loads: Vec::new(),
            checks: Vec::new(),
            lines: Vec::new(),
            comment: String::new(),
            exit: Exit::PastEnding,
            is_past_the_core: false,
            overlap: Overlap::default(),
            has_left: None,
            late_copies: Vec::new(),
            words_read: vec![Some(0); subject.channels.len()],
        }
    }

    pub fn plan(&mut self, program: &Program) -> Result<FunctionLines, FileError> {
        let title = title(self.formulas.function);
        for (condition, result) in &program.requirements {
            self.require(condition, *result)
                .map_err(|cause| self.subject.error(&(0..0), format!("in {title}, {cause}")))?;
        }
        self.checks = mem::take(&mut self.lines);

        self.exit = Exit::ToEnding;
        self.has_left = Some(0.into());
        self.add_steps(&program.before, program.refusal)?;
        self.add_steps(&program.steps, program.refusal)?;
        let steps = mem::take(&mut self.lines);

        // A refusal may come while a move is under way.
        if self.overlap.has_used_the_background {
            self.lines.push(Line::default().until("put_is_done && get_is_stored"));
        }
        self.exit = Exit::PastEnding;
        self.has_left = Some(0.into());
        self.add_steps(&program.after, program.refusal)?;

        let mut call = mem::take(&mut self.loads);
        call.append(&mut self.checks);
        call.extend(steps);
        Ok(FunctionLines { title: as_comment(&title), call, ending: mem::take(&mut self.lines) })
    }

    fn require(&mut self, condition: &Expression, result: i32) -> Result<(), String> {
        self.comment = "The core takes only some calls.".into();
        let is_unmet = self.loaded(&1.into(), condition)?.join(Operator::Equal, 0);
        self.add(&is_unmet, leaving(result, Exit::PastEnding))?;
        self.comment_on(0);
        Ok(())
    }

    fn add_steps(&mut self, steps: &[Step], refusal: i32) -> Result<(), FileError> {
        let last_for_the_core = steps.iter().rposition(|step| !is_for_the_host(&step.action));
        for (index, step) in steps.iter().enumerate() {
            let error = |cause: String| self.subject.error(&step.span, cause);
            self.is_past_the_core = last_for_the_core.is_none_or(|last| index > last);
            self.add_step(step, refusal).map_err(error)?;
            if index + 1 == steps.len() {
                self.is_past_the_core = true;
                self.make_late_copies().map_err(error)?;
            }
        }
        self.finish_background_moves();
        Ok(())
    }

    fn add_step(&mut self, step: &Step, refusal: i32) -> Result<(), String> {
        if constant(&step.condition) == Some(0) {
            return Ok(());
        }
        let sets = self.take_sets_that_wait_for(step)?;
        // The core's own masters may read what was taken from a pin.
        if self.core_has_masters() && !matches!(step.action, Action::Capture { .. }) {
            self.make_late_copies()?;
        }
        let (line, written) = self.subject.manifest.quote(&step.span);
        self.comment = if written.is_empty() {
            String::new()
        } else {
            as_comment(&format!("Line {line}: {written}"))
        };

        let first_line = self.lines.len();
        let condition = &self.kept(&1.into(), &step.condition)?;
        match &step.action {
            Action::Set(values) => {
                for (pin, value) in values {
                    let line = self.setting(condition, pin, value)?;
                    self.add(condition, Line { may_wait: true, ..line })?;
                }
            }
            Action::Pulse(pin) => self.pulse(condition, pin)?,
            Action::Reset(cycles) => self.reset(condition, cycles)?,
            Action::Wait(cycles) => self.wait(condition, cycles)?,
            Action::Until(until) => {
                let until = self.loaded(condition, until)?;
                let until = self.formulas.condition(&until, Reader::Schedule)?;
                self.add(condition, Line::default().until(until))?;
            }
            Action::Poll { read, until } => self.poll(condition, read, until)?,
            Action::Put(write) => self.put(condition, write, sets)?,
            Action::Get(read) => self.get(condition, read)?,
            Action::Copy { from, to } => self.copy(condition, from, to)?,
            Action::Drive { pin, bytes, order } => self.drive(condition, pin, bytes, *order)?,
            Action::Capture { pin, bytes, order } => self.capture(condition, pin, bytes, *order)?,
            Action::Xor { .. } => {
                return Err("an adapter cannot make or join shares: the core has to do that".into());
            }
            Action::Hash { .. } => {
                return Err(
                    "an adapter cannot hash: on a card, the core has to do that itself".into()
                );
            }
            Action::RefuseIf(refuses) => {
                let refuses =
                    condition.clone().join(Operator::And, self.loaded(condition, refuses)?);
                self.note_refusal(&refuses);
                self.add(&refuses, leaving(refusal, self.exit))?;
            }
            Action::Return(value) => {
                let value = self.loaded(condition, value)?;
                let value = self.formulas.number(&value, u64::BITS, Reader::Schedule)?;
                self.add(condition, Line::doing(vec![format!("result_d = {value};")]))?;
            }
        }
        self.comment_on(first_line);
        Ok(())
    }

    /// Gives the present comment to the first line from `first` on that has none.
    fn comment_on(&mut self, first: usize) {
        let line = self.lines.iter_mut().skip(first).find(|line| line.comment.is_none());
        if let Some(line) = line.filter(|_| !self.comment.is_empty()) {
            line.comment = Some(self.comment.clone());
        }
    }

    /// Makes the line that gives `pin` its `value`.
    fn setting(
        &mut self,
        condition: &Expression,
        pin: &PinName,
        value: &Expression,
    ) -> Result<Line, String> {
        let wire = self.subject.pins[pin];
        let value = self.loaded(condition, value)?;
        self.check_fits(condition, &value, wire.bits, &format!("`{pin}`"))?;
        let level = if pin.is_inverted { value.join(Operator::BitXor, 1) } else { value };
        let level = self.formulas.number(&level, wire.bits, Reader::Schedule)?;
        let statement = format!("{} = {level};", self.formulas.nets.in_step(wire));
        Ok(Line::doing(vec![statement]))
    }

    fn pulse(&mut self, condition: &Expression, pin: &PinName) -> Result<(), String> {
        let rise = self.setting(condition, pin, &1.into())?;
        self.add(condition, rise)?;
        self.wait(condition, &1.into())?;
        let fall = self.setting(condition, pin, &0.into())?;
        self.add(condition, fall)
    }

    fn wait(&mut self, condition: &Expression, cycles: &Expression) -> Result<(), String> {
        let cycles = self.loaded(condition, cycles)?;
        self.check_fits(condition, &cycles, TIMER_BITS, "the adapter's timer")?;
        let statement =
            format!("timer_d = {};", self.formulas.number(&cycles, TIMER_BITS, Reader::Schedule)?);
        self.add(
            &condition.clone().join(Operator::And, cycles),
            Line::doing(vec![statement]).until("timer_q == 1"),
        )
    }

    fn reset(&mut self, condition: &Expression, cycles: &Expression) -> Result<(), String> {
        if self.subject.wiring.resets.is_empty() {
            return Err("this step needs a reset: name it with `reset = \"...\"` in [ports]".into());
        }
        let cycles = self.kept(condition, cycles)?;
        self.check_fits(condition, &cycles, TIMER_BITS, "the adapter's timer")?;
        self.add(condition, Line::doing(vec!["resets_core_d = 1'b1;".into()]))?;
        self.wait(condition, &cycles)?;
        self.add(condition, Line::doing(vec!["resets_core_d = 1'b0;".into()]))
    }

    /// Adds `line`, to be taken only if `condition` holds.
    pub fn add(&mut self, condition: &Expression, line: Line) -> Result<(), String> {
        let line = self.under(condition, line)?;
        self.lines.extend(line);
        Ok(())
    }

    /// Gives `line` its condition. There is no line if that never holds.
    pub fn under(&mut self, condition: &Expression, line: Line) -> Result<Option<Line>, String> {
        Ok(match constant(condition) {
            Some(0) => None,
            Some(_) => Some(line),
            None => Some(Line {
                condition: Some(self.formulas.condition(condition, Reader::Schedule)?),
                ..line
            }),
        })
    }
}

/// Makes the line that ends a call early with `result`.
pub(super) fn leaving(result: i32, exit: Exit) -> Line {
    let flag = match exit {
        Exit::ToEnding => "skips_to_ending",
        Exit::PastEnding => "skips_ending",
    };
    Line::doing(vec![
        format!("result_d = 64'({result});"),
        format!("{flag} = 1'b1;"),
        "is_due = 1'b0;".into(),
    ])
}

fn is_for_the_host(action: &Action) -> bool {
    matches!(action, Action::Copy { .. } | Action::RefuseIf(_) | Action::Return(_))
}
