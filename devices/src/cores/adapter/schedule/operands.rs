//! Brings the values of a step into the adapter's registers, and checks that they fit. Where a
//! simulation stops at a step that cannot be done, an adapter ends the call with an error.

use pqcha_runtime::spec::Kind;

use super::formula::{Reader, fixed_length};
use super::line::{Line, as_comment};
use super::planner::{Exit, Planner, leaving};
use super::simplify::{constant, has_steady_bounds, is_steady};
use crate::cores::manifest::BAD_ARGUMENT;
use crate::cores::manifest::steps::{Expression, NUMBER_BYTES, Operator, Place, Span, length_of};

impl Planner<'_> {
    /// Returns `expression` with a variable in place of each string that it takes from a buffer.
    pub fn loaded(&mut self, expression: &Expression) -> Result<Expression, String> {
        Ok(match expression {
            Expression::Value(span) if fixed_length(span)? > NUMBER_BYTES => {
                return Err(format!("a number has at most {NUMBER_BYTES} bytes"));
            }
            Expression::Value(span) => Expression::Value(self.loaded_span(span)?.into()),
            Expression::Same(spans) => Expression::Same(
                [self.loaded_span(&spans[0])?, self.loaded_span(&spans[1])?].into(),
            ),
            Expression::Binary(operator, operands) => {
                self.loaded(&operands[0])?.join(*operator, self.loaded(&operands[1])?)
            }
            Expression::Choice(parts) => Expression::Choice(
                [self.loaded(&parts[0])?, self.loaded(&parts[1])?, self.loaded(&parts[2])?].into(),
            ),
            _ => expression.clone(),
        })
    }

    /// Returns an expression that keeps the value which `expression` has at this step.
    pub fn kept(&mut self, expression: &Expression) -> Result<Expression, String> {
        if is_steady(expression) {
            return Ok(expression.clone());
        }
        let value = self.loaded(expression)?;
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
            let span = Span {
                place: span.place.clone(),
                offset: self.kept(&span.offset)?,
                length: self.kept(&span.length)?,
            };
            let is_beyond = self.is_beyond_its_place(&span)?;
            self.fail_if(condition, is_beyond, "the step names bytes beyond the end of a string")?;
            kept.push(span);
        }
        Ok(kept)
    }

    /// Copies `spans` to the start of a new variable of `bytes` bytes, unless one is out of bounds. Inputs
    /// are fetched before the core starts, so that the step has no delay.
    pub fn load(&mut self, spans: &[Span], bytes: u64) -> Result<Span, String> {
        let variable = self.formulas.locals.temporary(bytes);
        let target = Span { length: Span::total_length(spans), ..variable.clone() };
        let mut is_beyond = target.length.clone().join(Operator::Greater, bytes);
        for span in spans {
            is_beyond = is_beyond.join(Operator::Or, self.is_beyond_its_place(span)?);
        }
        let is_within = is_beyond.join(Operator::Equal, 0);

        if spans.iter().all(|span| self.is_known_at_the_start(span)) {
            let line = self.copying(spans, &target)?;
            let line = Line { comment: Some(format!("Fetched early. {}", self.comment)), ..line };
            let line = self.under(&is_within, line)?;
            self.loads.extend(line);
        } else {
            self.add_copy(&is_within, spans, &target)?;
        }
        Ok(variable)
    }

    /// Makes the call fail if `value` does not fit the `bits` bits of `place`.
    pub fn check_fits(
        &mut self,
        condition: &Expression,
        value: &Expression,
        bits: u32,
        place: &str,
    ) -> Result<(), String> {
        if bits >= u64::BITS {
            return Ok(());
        }
        let excess = value.clone().join(Operator::ShiftRight, u64::from(bits));
        self.fail_if(
            condition,
            excess,
            &format!("the value does not fit the {bits} bits of {place}"),
        )
    }

    /// Makes the call fail if both `condition` and `failure` hold: where that can be told from the
    /// arguments, before the core sees any of the call. It is an error if every call would fail.
    pub fn fail_if(
        &mut self,
        condition: &Expression,
        failure: Expression,
        cause: &str,
    ) -> Result<(), String> {
        let fails = condition.clone().join(Operator::And, failure);
        if constant(&fails) == Some(1) {
            return Err(cause.into());
        }
        let commented = |exit| Line {
            comment: Some(as_comment(&format!("The call fails if {cause}."))),
            ..leaving(BAD_ARGUMENT, exit)
        };
        if !is_steady(&fails) {
            return self.add(&fails, commented(self.exit));
        }
        if let Some(line) = self.under(&fails, commented(Exit::PastEnding))?
            && self.checks.iter().all(|earlier| earlier.condition != line.condition)
        {
            self.checks.push(line);
        }
        Ok(())
    }

    fn loaded_span(&mut self, span: &Span) -> Result<Span, String> {
        let bytes = fixed_length(span)?;
        if matches!(span.place, Place::Variable(_) | Place::Zeros) {
            return Ok(Span { offset: self.loaded(&span.offset)?, ..span.clone() });
        }
        let span = Span { offset: self.kept(&span.offset)?, ..span.clone() };
        self.load(&[span], bytes)
    }

    fn is_known_at_the_start(&self, span: &Span) -> bool {
        let is_unchanging = match &span.place {
            Place::Argument(name) => self
                .formulas
                .function
                .argument(name)
                .is_some_and(|argument| matches!(argument.kind, Kind::Input(_))),
            Place::Variable(_) => false,
            Place::Zeros | Place::Random => true,
        };
        is_unchanging && has_steady_bounds(span)
    }

    fn is_beyond_its_place(&mut self, span: &Span) -> Result<Expression, String> {
        let whole = match &span.place {
            Place::Argument(name) => {
                let buffer = self
                    .formulas
                    .function
                    .argument(name)
                    .and_then(|argument| argument.kind.buffer());
                length_of(buffer.ok_or_else(|| format!("the call has no `{name}`"))?)
            }
            Place::Variable(name) => {
                let bytes = self.formulas.locals.bytes_of(name)?;
                (bytes.end - bytes.start).into()
            }
            Place::Zeros | Place::Random => u64::from(u32::MAX).into(),
        };
        let begins_beyond = span.offset.clone().join(Operator::Greater, whole.clone());
        let room = whole.join(Operator::Minus, span.offset.clone());
        Ok(begins_beyond.join(Operator::Or, span.length.clone().join(Operator::Greater, room)))
    }
}
