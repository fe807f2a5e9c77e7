//! The lines for a `put`, a `get`, a `poll` and a `copy`. An adapter has one putter and one getter, and
//! a copy needs both.

use pqcha_runtime::spec::ByteOrder;

use super::formula::Reader;
use super::line::Line;
use super::pieces::{Item, Route, Source};
use super::planner::Planner;
use super::simplify::constant;
use crate::cores::manifest::steps::{
    self, Action, Expression, Move, NUMBER_BYTES, Operator, Place, Span,
};
use crate::ports::{Addressing, Direction};

/// The channels on which a move may be under way in the background.
#[derive(Default)]
pub(super) struct Background {
    put: Option<usize>,
    get: Option<usize>,
    pub has_been_used: bool,
}

impl Planner<'_> {
    /// `sets` are the lines that wait for its first word.
    pub fn put(
        &mut self,
        condition: &Expression,
        write: &Move,
        sets: Vec<Line>,
    ) -> Result<(), String> {
        self.make_way(condition, write.channel, Direction::Write)?;
        let (route, items) = self.operands_of(condition, write, Direction::Write)?;
        self.await_writes_to(items.iter().flat_map(Item::spans));
        let start =
            self.tables.add(Direction::Write, &route, &items, &self.comment, &mut self.formulas)?;

        let mut line = Line::doing(start);
        if !sets.is_empty() {
            line.statements.push("holds_put_d = 1'b1;".into());
            self.add(condition, line.until("(put_valid || put_is_done)"))?;
            self.lines.extend(sets);
            line = Line::doing(vec!["holds_put_d = 1'b0;".into()]);
        }
        if write.is_background {
            self.background.put = Some(write.channel);
            self.background.has_been_used = true;
            return self.add(condition, line);
        }
        self.add(condition, line.until("put_is_done"))
    }

    pub fn get(&mut self, condition: &Expression, read: &Move) -> Result<(), String> {
        let (start, items) = self.start_of_get(condition, read)?;
        if read.is_background {
            self.background.get = Some(read.channel);
            self.background.has_been_used = true;
            return self.add(condition, Line::doing(start));
        }
        let targets: Vec<_> = items.iter().flat_map(Item::spans).collect();
        self.add(condition, Line::doing(start).until(end_of_get(&targets)))
    }

    pub fn poll(
        &mut self,
        condition: &Expression,
        read: &Move,
        until: &Expression,
    ) -> Result<(), String> {
        let until = self.loaded(until)?;
        let until = self.formulas.condition(&until, Reader::Schedule)?;
        let (start, _) = self.start_of_get(condition, read)?;
        self.words_read[read.channel] = None;

        let again = format!("if (get_is_stored) begin {} end", start.join(" "));
        let mut line = Line::doing(start).until(format!("get_is_stored && {until}"));
        if let Some(waiting) = &mut line.waiting {
            waiting.meanwhile = Some(again);
        }
        self.add(condition, line)
    }

    pub fn copy(&mut self, condition: &Expression, from: &[Span], to: &Span) -> Result<(), String> {
        let from = self.kept_spans(condition, from)?;
        let to = self.kept_spans(condition, std::slice::from_ref(to))?.remove(0);
        let differ = Span::total_length(&from).join(Operator::Unequal, to.length.clone());
        self.fail_if(condition, differ, "the bytes that are copied do not fill their place")?;
        self.add_copy(condition, &from, &to)
    }

    /// Adds a copy whose bounds are kept and checked.
    pub fn add_copy(
        &mut self,
        condition: &Expression,
        from: &[Span],
        to: &Span,
    ) -> Result<(), String> {
        if self.is_past_the_core {
            self.finish_background_moves();
        }
        if let Some(channel) = self.background.put.or(self.background.get) {
            return Err(self.conflict("this step has to copy bytes", channel));
        }
        self.await_writes_to(from.iter());
        self.note_written(std::iter::once(to));
        let line = self.copying(from, to)?;
        self.add(condition, line)
    }

    /// Makes the line that copies `from` to `to`, while the putter and the getter are free.
    pub fn copying(&mut self, from: &[Span], to: &Span) -> Result<Line, String> {
        let route = Route {
            channel: self.tables.loop_channel,
            word_bits: self.tables.word_bits,
            address: 0.into(),
            address_step: 0,
            ends_packet: false,
        };
        let mut statements = Vec::new();
        for (direction, spans) in
            [(Direction::Write, from), (Direction::Read, std::slice::from_ref(to))]
        {
            let item = Item::plain(spans.iter().cloned().map(Source::Bytes).collect());
            statements.extend(self.tables.add(
                direction,
                &route,
                &[item],
                &self.comment,
                &mut self.formulas,
            )?);
        }
        Ok(Line::doing(statements).until(format!("put_is_done && {}", end_of_get(&[to]))))
    }

    /// Waits for the moves that may be under way.
    pub fn finish_background_moves(&mut self) {
        if self.background.put.take().is_some() {
            self.lines.push(Line::default().until("put_is_done"));
        }
        if self.background.get.take().is_some() {
            self.lines.push(Line::default().until("get_is_stored"));
        }
    }

    fn start_of_get(
        &mut self,
        condition: &Expression,
        read: &Move,
    ) -> Result<(Vec<String>, Vec<Item>), String> {
        self.make_way(condition, read.channel, Direction::Read)?;
        let (route, items) = self.operands_of(condition, read, Direction::Read)?;
        self.note_written(items.iter().flat_map(Item::spans));
        let words = constant(&route.words_of(&items));
        let total = &mut self.words_read[read.channel];
        *total = total.zip(words).map(|(total, words)| total.saturating_add(words));

        // A word may be narrower than the number that it becomes.
        let mut statements = Vec::new();
        for source in items.iter().flat_map(|item| &item.sources) {
            if let Source::Word(variable) = source {
                statements
                    .push(format!("{} = '0;", self.formulas.bytes(variable, Reader::Schedule)?));
            }
        }
        statements.extend(self.tables.add(
            Direction::Read,
            &route,
            &items,
            &self.comment,
            &mut self.formulas,
        )?);
        Ok((statements, items))
    }

    /// Waits for a move in the background on `channel`, as a simulation does. Fails if one on another
    /// channel may still have the unit for `direction`.
    fn make_way(
        &mut self,
        condition: &Expression,
        channel: usize,
        direction: Direction,
    ) -> Result<(), String> {
        let is_certain = constant(condition).is_some();
        if self.background.put == Some(channel) {
            self.add(condition, Line::default().until("put_is_done"))?;
            self.background.put.take_if(|_| is_certain);
        }
        if self.background.get == Some(channel) {
            self.add(condition, Line::default().until("get_is_stored"))?;
            self.background.get.take_if(|_| is_certain);
        }
        let (other, need) = match direction {
            Direction::Write => (self.background.put, "this step puts words"),
            Direction::Read => (self.background.get, "this step gets words"),
        };
        match other.filter(|&other| other != channel) {
            Some(other) => Err(self.conflict(need, other)),
            None => Ok(()),
        }
    }

    fn conflict(&self, need: &str, channel: usize) -> String {
        let name = &self.subject.channels[channel].0.name;
        format!(
            "{need} while a step in the background may be using `{name}`, and an adapter makes only one put and one get at a time"
        )
    }

    /// Returns the way that the words of `written` take, and its items. All their values are kept and checked.
    fn operands_of(
        &mut self,
        condition: &Expression,
        written: &Move,
        direction: Direction,
    ) -> Result<(Route, Vec<Item>), String> {
        let (spec, wiring) = &self.subject.channels[written.channel];
        let word_bits = wiring.word_bits;
        let mut items = Vec::new();
        for item in &written.items {
            items.push(match item {
                steps::Item::Bytes(spans) if direction == Direction::Read && spans.len() > 1 => {
                    return Err(
                        "in an adapter, each item of a `get` goes to one place, with no `++`"
                            .into(),
                    );
                }
                steps::Item::Bytes(spans) => Item {
                    swap_mask: swap_mask(written.order, word_bits, spans)?,
                    pad: written.pad,
                    sources: self
                        .kept_spans(condition, spans)?
                        .into_iter()
                        .map(Source::Bytes)
                        .collect(),
                },
                steps::Item::Number { value, bytes } => {
                    let bits = bytes.map_or(word_bits, |bytes| 8 * bytes as u32);
                    let value = self.kept(value)?;
                    self.check_fits(condition, &value, bits, "its place in the channel")?;
                    Item::plain(vec![Source::Number { value, bits }])
                }
                steps::Item::Word(name) => Item::plain(vec![Source::Word(Span::first(
                    Place::Variable(name.clone()),
                    NUMBER_BYTES,
                ))]),
            });
        }

        let addressing = spec.kind.addressing;
        let word_size = if addressing == Addressing::Bytes { u64::from(word_bits / 8) } else { 1 };
        let route = Route {
            channel: written.channel,
            word_bits,
            address: self.kept(&written.address)?,
            address_step: if addressing == Addressing::None || written.is_fixed {
                0
            } else {
                word_size
            },
            ends_packet: written.ends_packet,
        };
        let words_of_ram = spec.options.get("words").map(|&words| u64::from(words));
        if let Some(end) =
            1u64.checked_shl(wiring.address_bits).into_iter().chain(words_of_ram).min()
        {
            let length = route.words_of(&items).join(Operator::Times, route.address_step);
            let room = Expression::from(end).join(Operator::Minus, route.address.clone());
            let begins_beyond = route.address.clone().join(Operator::AtLeast, end);
            let is_beyond = begins_beyond.join(Operator::Or, length.join(Operator::Greater, room));
            self.fail_if(condition, is_beyond, "the words reach beyond the channel's addresses")?;
        }
        let misalignment = route.address.clone().join(Operator::BitAnd, word_size - 1);
        if word_size > 1 {
            self.fail_if(
                condition,
                misalignment,
                &format!("the address is no multiple of {word_size}"),
            )?;
        }
        Ok((route, items))
    }

    /// Takes back the sets just before `action`, if it puts words into a RAM that stores at every edge.
    /// Such pins choose what is stored, so they must change together with the first word.
    pub fn take_sets_that_wait_for(&mut self, action: &Action) -> Vec<Line> {
        let Action::Put(write) = action else { return Vec::new() };
        let (spec, wiring) = &self.subject.channels[write.channel];
        let has_a_strobe =
            ["write", "enable"].iter().any(|signal| wiring.wires.contains_key(*signal));
        if spec.kind.addressing != Addressing::Words || has_a_strobe {
            return Vec::new();
        }
        let first_set =
            self.lines.iter().rposition(|line| !line.may_wait).map_or(0, |last| last + 1);
        self.lines.split_off(first_set)
    }

    /// Waits until the memory has what earlier steps have written to the buffers of `sources`.
    fn await_writes_to<'s>(&mut self, mut sources: impl Iterator<Item = &'s Span>) {
        let is_written = |span: &Span| matches!(&span.place, Place::Argument(name) if self.written.contains(name));
        if sources.any(is_written) && self.background.get.is_none() {
            self.lines.push(Line::default().until("all_is_written"));
            self.written.clear();
        }
    }

    fn note_written<'s>(&mut self, targets: impl Iterator<Item = &'s Span>) {
        for target in targets {
            if let Place::Argument(name) = &target.place {
                self.written.insert(name.clone());
            }
        }
    }
}

/// Names the event at which the step after a get may begin. It may use a variable at once.
fn end_of_get(targets: &[&Span]) -> &'static str {
    let only_to_memory =
        !targets.is_empty() && targets.iter().all(|span| matches!(span.place, Place::Argument(_)));
    if only_to_memory { "get_has_arrived" } else { "get_is_stored" }
}

/// Returns the mask with which `pqcha_lane_swapper.sv` puts a word of the item `spans` into `order`.
fn swap_mask(order: ByteOrder, word_bits: u32, spans: &[Span]) -> Result<u8, String> {
    let group_bytes = match order {
        ByteOrder::Big(bytes) => Some(bytes.get().into()),
        ByteOrder::Reversed => {
            constant(&Span::total_length(spans)).filter(|bytes| bytes.is_power_of_two())
        }
        _ => Some(1),
    };
    match group_bytes {
        Some(bytes)
            if bytes == 1 || u64::from(word_bits).is_multiple_of(bytes.saturating_mul(8)) =>
        {
            Ok((bytes - 1) as u8)
        }
        _ => Err(format!(
            "an adapter can reverse bytes only within a word, which here has {word_bits} bits"
        )),
    }
}
