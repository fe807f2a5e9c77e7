//! Keeps apart what must not overlap. A simulation reads all of a `put` as it begins, and stores all of
//! a `get` as it ends, while an adapter does both word by word.

use std::collections::BTreeSet;

use super::line::Line;
use super::planner::Planner;
use super::simplify::constant;
use crate::cores::manifest::steps::{Expression, Place, Span};
use crate::ports::Direction;

/// A move that may be under way in the background.
struct Pending {
    channel: usize,
    /// What it reads, or fills.
    spans: Vec<Span>,
}

#[derive(Default)]
pub(super) struct Overlap {
    put: Option<Pending>,
    get: Option<Pending>,
    pub has_used_the_background: bool,
    /// The buffers that a step has written to by now.
    changed: BTreeSet<String>,
    /// Those of them whose bytes may still be on their way to memory.
    unsettled: BTreeSet<String>,
}

impl Overlap {
    pub fn has_background_move(&self) -> bool {
        self.put.is_some() || self.get.is_some()
    }

    pub fn has_changed(&self, buffer: &str) -> bool {
        self.changed.contains(buffer)
    }
}

impl Planner<'_> {
    /// Notes that a move of `spans` goes on in the background.
    pub fn leave_in_background(&mut self, direction: Direction, channel: usize, spans: Vec<Span>) {
        self.overlap.has_used_the_background = true;
        match direction {
            Direction::Write => self.overlap.put = Some(Pending { channel, spans }),
            Direction::Read => self.overlap.get = Some(Pending { channel, spans }),
        }
    }

    /// Waits for the moves that may be under way.
    pub fn finish_background_moves(&mut self) {
        if self.overlap.put.take().is_some() {
            self.lines.push(Line::default().until("put_is_done"));
        }
        if self.overlap.get.take().is_some() {
            self.lines.push(Line::default().until(self.end_of_stores()));
        }
    }

    /// Waits for a move in the background on `channel`, as a simulation does. Fails if one on another
    /// channel may still have the unit for `direction`.
    pub fn make_way(
        &mut self,
        condition: &Expression,
        channel: usize,
        direction: Direction,
    ) -> Result<(), String> {
        let is_certain = constant(condition).is_some();
        let is_on_channel = |pending: &Option<Pending>| {
            pending.as_ref().is_some_and(|pending| pending.channel == channel)
        };
        if is_on_channel(&self.overlap.put) {
            self.add(condition, Line::default().until("put_is_done"))?;
            self.overlap.put.take_if(|_| is_certain);
        }
        if is_on_channel(&self.overlap.get) {
            self.add(condition, Line::default().until(self.end_of_stores()))?;
            self.overlap.get.take_if(|_| is_certain);
        }
        let (other, need) = match direction {
            Direction::Write => (&self.overlap.put, "this step puts words"),
            Direction::Read => (&self.overlap.get, "this step gets words"),
        };
        match other.as_ref().filter(|other| other.channel != channel) {
            Some(other) => Err(self.conflict(need, other)),
            None => Ok(()),
        }
    }

    /// Makes sure that both the putter and the getter are free.
    pub fn make_way_for_a_copy(&mut self) -> Result<(), String> {
        if self.is_past_the_core {
            self.finish_background_moves();
        }
        match self.overlap.put.as_ref().or(self.overlap.get.as_ref()) {
            Some(other) => Err(self.conflict("this step needs bytes to be copied", other)),
            None => Ok(()),
        }
    }

    /// Waits until the memory has what earlier steps have written to the buffers of `sources`.
    pub fn prepare_to_read(&mut self, sources: &[Span]) -> Result<(), String> {
        self.make_late_copies_to(sources)?;
        check_no_race(self.overlap.get.as_ref(), sources)?;
        let is_unsettled = |span: &Span| matches!(&span.place, Place::Argument(name) if self.overlap.unsettled.contains(name));
        if self.overlap.get.is_none() && sources.iter().any(is_unsettled) {
            self.settle();
        }
        Ok(())
    }

    /// Notes that `targets` are written, after all that earlier steps have for the same buffers.
    pub fn prepare_to_write(
        &mut self,
        targets: &[Span],
        is_background: bool,
    ) -> Result<(), String> {
        self.make_late_copies_to(targets)?;
        self.check_no_put_reads(targets)?;
        if is_background && targets.iter().any(|target| matches!(target.place, Place::Variable(_)))
        {
            return Err(
                "in an adapter, a `get` in the background fills only outputs, and no variable"
                    .into(),
            );
        }
        // No later step can wait for the memory while this get is under way.
        if is_background && !self.overlap.unsettled.is_empty() {
            self.settle();
        }
        for target in targets {
            if let Place::Argument(name) = &target.place {
                self.overlap.changed.insert(name.clone());
                self.overlap.unsettled.insert(name.clone());
            }
        }
        Ok(())
    }

    /// Fails if a put in the background may have yet to read what goes to `targets`.
    pub fn check_no_put_reads(&self, targets: &[Span]) -> Result<(), String> {
        check_no_race(self.overlap.put.as_ref(), targets)
    }

    /// Names the event at which the step after a get may begin. That step may use a variable at once.
    pub fn end_of_get(&self, targets: &[Span]) -> &'static str {
        let is_in_memory = |span: &Span| matches!(span.place, Place::Argument(_));
        if !self.core_has_masters() && !targets.is_empty() && targets.iter().all(is_in_memory) {
            "get_has_arrived"
        } else {
            self.end_of_stores()
        }
    }

    pub fn core_has_masters(&self) -> bool {
        !self.subject.wiring.masters.is_empty()
    }

    /// Names the event after which a get's bytes can be used. The core's own masters may want them too.
    fn end_of_stores(&self) -> &'static str {
        if self.core_has_masters() { "all_is_written" } else { "get_is_stored" }
    }

    fn settle(&mut self) {
        self.lines.push(Line::default().until("all_is_written"));
        self.overlap.unsettled.clear();
    }

    fn conflict(&self, need: &str, other: &Pending) -> String {
        let name = &self.subject.channels[other.channel].0.name;
        format!(
            "{need} while a step in the background may be using `{name}`, and an adapter makes only \
             one put and one get at a time"
        )
    }
}

/// Fails if `spans` have a place in common with `pending`. A buffer may pass through the core in
/// place, since each byte is then read before it is written.
fn check_no_race(pending: Option<&Pending>, spans: &[Span]) -> Result<(), String> {
    let Some(pending) = pending else { return Ok(()) };
    for span in
        spans.iter().filter(|span| pending.spans.iter().any(|other| other.place == span.place))
    {
        match &span.place {
            Place::Argument(_) if pending.spans == spans => {}
            Place::Argument(name) | Place::Variable(name) => {
                return Err(format!(
                    "a step in the background may be using `{name}`, which in an adapter no other step \
                     can then use, unless it names the very same bytes of a buffer"
                ));
            }
            Place::Zeros | Place::Random => {}
        }
    }
    Ok(())
}
