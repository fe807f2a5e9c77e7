//! Brings the values of a step into the adapter's registers. Each method takes the condition under
//! which the step needs the value, since only then can it fail for it.

use pqcha_runtime::spec::Kind;

use super::formula::{Reader, fixed_length};
use super::line::Line;
use super::planner::Planner;
use super::simplify::{constant, has_steady_bounds, is_steady};
use crate::cores::manifest::steps::{Expression, NUMBER_BYTES, Operator, Place, Span};

impl Planner<'_> {
    /// Returns `expression` with a variable in place of each string that it takes from a buffer.
    pub fn loaded(
        &mut self,
        condition: &Expression,
        expression: &Expression,
    ) -> Result<Expression, String> {
        let if_true = |value: &Expression| condition.clone().join(Operator::And, value.clone());
        let if_false = |value: &Expression| if_true(&value.clone().join(Operator::Equal, 0));
        Ok(match expression {
            Expression::Value(span) if fixed_length(span)? > NUMBER_BYTES => {
                return Err(format!("a number has at most {NUMBER_BYTES} bytes"));
            }
            Expression::Value(span) => Expression::Value(self.loaded_span(condition, span)?.into()),
            Expression::Same(spans) => {
                let first = self.loaded_span(condition, &spans[0])?;
                Expression::Same([first, self.loaded_span(condition, &spans[1])?].into())
            }
            Expression::Binary(operator, operands) => {
                let left = self.loaded(condition, &operands[0])?;
                let needs_right = match operator {
                    Operator::And => if_true(&left),
                    Operator::Or => if_false(&left),
                    _ => condition.clone(),
                };
                left.join(*operator, self.loaded(&needs_right, &operands[1])?)
            }
            Expression::Choice(parts) => {
                let choice = self.loaded(condition, &parts[0])?;
                let first = self.loaded(&if_true(&choice), &parts[1])?;
                let second = self.loaded(&if_false(&choice), &parts[2])?;
                Expression::Choice([choice, first, second].into())
            }
            _ => expression.clone(),
        })
    }

    /// Returns an expression that keeps the value which `expression` has at this step.
    pub fn kept(
        &mut self,
        condition: &Expression,
        expression: &Expression,
    ) -> Result<Expression, String> {
        if is_steady(expression) {
            return Ok(expression.clone());
        }
        let value = self.loaded(condition, expression)?;
        let value = self.formulas.number(&value, u64::BITS, Reader::Schedule)?;
        let variable = self.formulas.locals.temporary(NUMBER_BYTES);
        let target = self.formulas.bytes(&variable, Reader::Schedule)?;
        self.lines.push(Line::doing(vec![format!("{target} = {value};")]));
        Ok(Expression::Value(variable.into()))
    }

    /// Returns `spans` with the bounds that they have at this step, and checks those.
    pub fn kept_spans(
        &mut self,
        condition: &Expression,
        spans: &[Span],
    ) -> Result<Vec<Span>, String> {
        let mut kept = Vec::new();
        for span in spans {
            let offset = self.kept(condition, &span.offset)?;
            let length = self.kept(condition, &span.length)?;
            let span = Span { place: span.place.clone(), offset, length };
            self.check_bounds(condition, &span)?;
            kept.push(span);
        }
        Ok(kept)
    }

    /// Copies `spans`, whose bounds are kept, to the start of a new variable of `bytes` bytes. That
    /// delays the step only if they lie in a buffer that has changed during the call.
    pub fn load(&mut self, spans: &[Span], bytes: u64) -> Result<Span, String> {
        let variable = self.formulas.locals.temporary(bytes);
        let mut offset = Expression::from(0);
        for span in spans {
            let target = variable.clone().part(offset.clone(), span.length.clone());
            offset = offset.join(Operator::Plus, span.length.clone());
            // A check may come later than the fetch, which must stay within its bounds all the same.
            let is_too_long = offset.clone().join(Operator::Greater, bytes);
            let is_beyond = is_too_long.join(Operator::Or, self.is_beyond_its_place(span)?);
            self.load_part(&is_beyond.join(Operator::Equal, 0), span, &target)?;
        }
        Ok(variable)
    }

    fn load_part(
        &mut self,
        is_within: &Expression,
        span: &Span,
        target: &Span,
    ) -> Result<(), String> {
        let length = constant(&span.length);
        if span.place == Place::Zeros || length == Some(0) {
            return Ok(());
        }
        if matches!(span.place, Place::Variable(_)) && length.is_some() {
            let source = self.formulas.bytes(span, Reader::Schedule)?;
            let statement =
                format!("{} = {source};", self.formulas.bytes(target, Reader::Schedule)?);
            return self.add(is_within, Line { may_wait: true, ..Line::doing(vec![statement]) });
        }
        let sources = std::slice::from_ref(span);
        if self.is_known_at_the_start(span) && is_steady(&target.offset) {
            let line = self.copying(sources, target)?;
            let line = Line { comment: Some(format!("Fetched early. {}", self.comment)), ..line };
            let line = self.under(is_within, line)?;
            self.loads.extend(line);
            return Ok(());
        }
        // The pins that are set just before change together with those that need these bytes.
        let sets = self.take_last_sets();
        self.add_copy(is_within, sources, target)?;
        self.lines.extend(sets);
        Ok(())
    }

    fn loaded_span(&mut self, condition: &Expression, span: &Span) -> Result<Span, String> {
        let bytes = fixed_length(span)?;
        let is_in_registers = matches!(span.place, Place::Variable(_) | Place::Zeros);
        let offset = if is_in_registers {
            self.loaded(condition, &span.offset)?
        } else {
            self.kept(condition, &span.offset)?
        };
        let span = Span { place: span.place.clone(), offset, length: bytes.into() };
        self.check_bounds(condition, &span)?;
        if is_in_registers { Ok(span) } else { self.load(&[span], bytes) }
    }

    fn is_known_at_the_start(&self, span: &Span) -> bool {
        let Place::Argument(name) = &span.place else { return false };
        let is_unchanged =
            match self.formulas.function.argument(name).map(|argument| &argument.kind) {
                Some(Kind::Input(_)) => true,
                Some(Kind::InOut(_)) => {
                    !self.core_has_masters()
                        && !self.overlap.has_changed(name)
                        && !self.has_late_copy_to(span)
                }
                _ => false,
            };
        is_unchanged && has_steady_bounds(span)
    }
}
