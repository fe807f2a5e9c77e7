//! The lines that move bytes to a pin or from one. The bytes pass through a variable, so that the pin is
//! set or sampled in the same cycle as in a simulation.

use std::mem;

use pqcha_runtime::spec::ByteOrder;

use super::formula::Reader;
use super::line::Line;
use super::planner::Planner;
use super::simplify::constant;
use crate::cores::manifest::steps::{Expression, Operator, PinName, Place, Span, bytes_of_pin};

/// Bytes that have been taken from a pin. They go to memory as late as they can, so that no step waits for them.
pub(super) struct LateCopy {
    condition: Expression,
    from: Span,
    to: Span,
}

impl Planner<'_> {
    pub fn drive(
        &mut self,
        condition: &Expression,
        pin: &PinName,
        spans: &[Span],
        order: ByteOrder,
    ) -> Result<(), String> {
        let wire = self.subject.pins[pin];
        let spans = self.kept_spans(condition, spans)?;
        let bytes = self.bytes_on_pin(condition, pin, wire.bits / 8, &spans, order)?;
        let variable = self.load(&spans, bytes)?;
        let variable = self.formulas.bytes(&variable, Reader::Schedule)?;

        let mut statements = Vec::from_iter(swap(&variable, order));
        statements.push(format!(
            "{} = {}'({variable});",
            self.formulas.nets.in_step(wire),
            wire.bits
        ));
        self.add(condition, Line { may_wait: true, ..Line::doing(statements) })
    }

    pub fn capture(
        &mut self,
        condition: &Expression,
        pin: &PinName,
        targets: &[Span],
        order: ByteOrder,
    ) -> Result<(), String> {
        let most_bytes = bytes_of_pin(self.subject.pins[pin].bits, targets);
        let targets = self.kept_spans(condition, targets)?;
        let bytes = self.bytes_on_pin(condition, pin, most_bytes, &targets, order)?;
        let sample = self.formulas.locals.temporary(bytes);
        let variable = self.formulas.bytes(&sample, Reader::Schedule)?;
        let mut statements =
            vec![format!("{variable} = {}'({});", 8 * bytes, self.formulas.pin(pin))];
        statements.extend(swap(&variable, order));

        let mut offset = Expression::from(0);
        for to in targets.into_iter().filter(|to| constant(&to.length) != Some(0)) {
            let from = sample.clone().part(offset.clone(), to.length.clone());
            offset = offset.join(Operator::Plus, to.length.clone());
            if matches!(to.place, Place::Variable(_)) {
                self.check_no_put_reads(std::slice::from_ref(&to))?;
                let from = self.formulas.bytes(&from, Reader::Schedule)?;
                statements
                    .push(format!("{} = {from};", self.formulas.bytes(&to, Reader::Schedule)?));
            } else {
                self.late_copies.push(LateCopy { condition: condition.clone(), from, to });
            }
        }
        self.add(condition, Line::doing(statements))
    }

    pub fn has_late_copy_to(&self, span: &Span) -> bool {
        self.late_copies.iter().any(|copy| copy.to.place == span.place)
    }

    /// Makes the late copies now, if one of them goes to a buffer of `spans`.
    pub fn make_late_copies_to(&mut self, spans: &[Span]) -> Result<(), String> {
        if spans.iter().any(|span| self.has_late_copy_to(span)) {
            self.make_late_copies()?;
        }
        Ok(())
    }

    pub fn make_late_copies(&mut self) -> Result<(), String> {
        for LateCopy { condition, from, to } in mem::take(&mut self.late_copies) {
            self.add_copy(&condition, &[from], &to)?;
        }
        Ok(())
    }

    /// Returns the size of the variable between `spans` and `pin`, which has room for `most_bytes`.
    fn bytes_on_pin(
        &mut self,
        condition: &Expression,
        pin: &PinName,
        most_bytes: u32,
        spans: &[Span],
        order: ByteOrder,
    ) -> Result<u64, String> {
        let group_bytes = order.padded(1) as u64;
        let room = u64::from(most_bytes) / group_bytes * group_bytes;
        let length = Span::total_length(spans);
        let is_too_long = length.clone().join(Operator::Greater, room);
        self.fail_if(condition, is_too_long, &format!("the bytes do not fit `{pin}`"))?;
        let bytes = match constant(&length) {
            Some(length) => length.min(room).next_multiple_of(group_bytes),
            None if order == ByteOrder::Reversed => {
                return Err("an adapter can reverse only a fixed number of bytes".into());
            }
            None => room,
        };
        Ok(bytes.max(group_bytes))
    }
}

/// Writes the statement that converts `variable` to `order`, or back.
fn swap(variable: &str, order: ByteOrder) -> Option<String> {
    let swapped = match order {
        ByteOrder::Big(bytes) => {
            format!("{{<<8{{{{<<{}{{{variable}}}}}}}}}", 8 * u32::from(bytes.get()))
        }
        ByteOrder::Reversed => format!("{{<<8{{{variable}}}}}"),
        _ => return None,
    };
    Some(format!("{variable} = {swapped};"))
}
