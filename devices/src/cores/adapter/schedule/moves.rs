//! The lines for a `put`, a `get`, a `poll` and a `copy`. An adapter has one putter and one getter, and
//! a copy needs both.

use super::formula::Reader;
use super::line::Line;
use super::pieces::{Item, Route, Source};
use super::planner::Planner;
use super::simplify::constant;
use crate::cores::manifest::steps::{Action, Expression, Move, Operator, Span, Step};
use crate::ports::{Addressing, Direction};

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
        let sources = spans_of(&items);
        self.prepare_to_read(&sources)?;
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
            self.leave_in_background(Direction::Write, write.channel, sources);
            return self.add(condition, line);
        }
        self.add(condition, line.until("put_is_done"))
    }

    pub fn get(&mut self, condition: &Expression, read: &Move) -> Result<(), String> {
        let (start, targets) = self.start_of_get(condition, read)?;
        if read.is_background {
            self.leave_in_background(Direction::Read, read.channel, targets);
            return self.add(condition, Line::doing(start));
        }
        self.add(condition, Line::doing(start).until(self.end_of_get(&targets)))
    }

    pub fn poll(
        &mut self,
        condition: &Expression,
        read: &Move,
        until: &Expression,
    ) -> Result<(), String> {
        let until = self.loaded(condition, until)?;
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
        self.make_way_for_a_copy()?;
        self.prepare_to_read(from)?;
        self.prepare_to_write(std::slice::from_ref(to), false)?;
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
        Ok(Line::doing(statements)
            .until(format!("put_is_done && {}", self.end_of_get(std::slice::from_ref(to)))))
    }

    /// Returns the statements that start `read`, and the places that it fills.
    fn start_of_get(
        &mut self,
        condition: &Expression,
        read: &Move,
    ) -> Result<(Vec<String>, Vec<Span>), String> {
        self.make_way(condition, read.channel, Direction::Read)?;
        let (route, items) = self.operands_of(condition, read, Direction::Read)?;
        let targets = spans_of(&items);
        self.prepare_to_write(&targets, read.is_background)?;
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
        Ok((statements, targets))
    }

    /// Takes back the sets just before `step`, if it puts words into a RAM that stores at every edge.
    /// Such pins choose what is stored, so they must change together with the first word.
    pub fn take_sets_that_wait_for(&mut self, step: &Step) -> Result<Vec<Line>, String> {
        let Action::Put(write) = &step.action else { return Ok(Vec::new()) };
        let subject = self.subject;
        let (spec, wiring) = &subject.channels[write.channel];
        let has_a_strobe =
            ["write", "enable"].iter().any(|signal| wiring.wires.contains_key(*signal));
        if spec.kind.addressing != Addressing::Words || has_a_strobe {
            return Ok(Vec::new());
        }
        let sets = self.take_last_sets();
        let mut named = subject.manifest.script.iter().flat_map(|script| &script.pins);
        let input = named.find(|used| {
            used.span == step.span && subject.ports[subject.pins[&used.pin].pin.port()].is_input
        });
        match input {
            Some(used) if !sets.is_empty() => Err(format!(
                "in an adapter, the `set` before this step waits for its first word, so name the value of `{}` itself",
                used.pin
            )),
            _ => Ok(sets),
        }
    }

    /// Takes back the lines at the end that only set pins.
    pub fn take_last_sets(&mut self) -> Vec<Line> {
        let last_other = self.lines.iter().rposition(|line| !line.may_wait);
        self.lines.split_off(last_other.map_or(0, |last| last + 1))
    }
}

fn spans_of(items: &[Item]) -> Vec<Span> {
    items.iter().flat_map(Item::spans).cloned().collect()
}
