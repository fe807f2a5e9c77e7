//! Where a simulation stops at a step that cannot be done, an adapter ends the call with an error.

use super::line::{Line, as_comment};
use super::planner::{Exit, Planner, leaving};
use super::simplify::{constant, is_steady};
use crate::cores::manifest::BAD_ARGUMENT;
use crate::cores::manifest::steps::{Expression, Operator, Place, Span, length_of};

impl Planner<'_> {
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

    /// Makes the call fail if `span` reaches beyond its buffer or its variable.
    pub fn check_bounds(&mut self, condition: &Expression, span: &Span) -> Result<(), String> {
        let is_beyond = self.is_beyond_its_place(span)?;
        self.fail_if(condition, is_beyond, "the step names bytes beyond the end of a string")
    }

    /// Makes the call fail if both `condition` and `failure` hold. Where the arguments tell that, it
    /// fails before the core sees any of the call. It is an error if every call would fail.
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
        // A call that has been turned down by now does not come to this step. But once a move is in
        // the background, a failure might leave it waiting for ever.
        let is_reached = match &self.has_left {
            Some(has_left) => Some(has_left.clone().join(Operator::Equal, 0)),
            None => self.overlap.has_background_move().then(|| 1.into()),
        };
        let Some(is_reached) = is_reached.filter(|_| is_steady(&fails)) else {
            return self.add(&fails, commented(self.exit));
        };
        if let Some(line) =
            self.under(&is_reached.join(Operator::And, fails), commented(Exit::PastEnding))?
            && self.checks.iter().all(|earlier| earlier.condition != line.condition)
        {
            self.checks.push(line);
        }
        Ok(())
    }

    /// Notes that the call is refused at the present step if `condition` holds.
    pub fn note_refusal(&mut self, condition: &Expression) {
        let earlier = self.has_left.take().filter(|_| is_steady(condition));
        self.has_left = earlier.map(|earlier| earlier.join(Operator::Or, condition.clone()));
    }

    pub fn is_beyond_its_place(&mut self, span: &Span) -> Result<Expression, String> {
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
