//! Writes the expressions of one function as Verilog. The bytes that they take of a buffer must have
//! been loaded into variables.

use pqcha_runtime::spec::Function;

use super::locals::Locals;
use super::simplify::{constant, gives_truth, simplified};
use crate::cores::adapter::nets::Nets;
use crate::cores::adapter::subject::Subject;
use crate::cores::manifest::has_register;
use crate::cores::manifest::steps::{Expression, Operator, PinName, Place, Span};

/// Where a formula stands, which decides from which signal it reads a variable.
#[derive(Clone, Copy)]
pub(super) enum Reader {
    /// It sees what earlier lines have done in the same cycle.
    Schedule,
    Table,
}

pub(super) struct Formulas<'a> {
    pub subject: &'a Subject<'a>,
    pub nets: &'a Nets,
    pub function: &'a Function,
    pub locals: Locals,
}

impl Formulas<'_> {
    /// Writes the lowest `bits` bits of `expression`.
    pub fn number(
        &mut self,
        expression: &Expression,
        bits: u32,
        reader: Reader,
    ) -> Result<String, String> {
        Ok(match simplified(expression) {
            Expression::Constant(value) => literal(value, bits),
            other if bits == u64::BITS => self.operand(&other, reader)?,
            other => format!("{bits}'({})", self.operand(&other, reader)?),
        })
    }

    /// Writes the one bit that says whether `expression` is not 0.
    pub fn condition(&mut self, expression: &Expression, reader: Reader) -> Result<String, String> {
        self.truth(&simplified(expression), reader)
    }

    /// Writes the bits of `span`, which lies in a variable or in zeros, and has a fixed length.
    pub fn bytes(&mut self, span: &Span, reader: Reader) -> Result<String, String> {
        let bits = 8 * fixed_length(span)?;
        let name = match &span.place {
            Place::Variable(name) if bits > 0 => name,
            _ => return Ok(format!("{}'d0", bits.max(1))),
        };
        let first_byte =
            span.offset.clone().join(Operator::Plus, self.locals.bytes_of(name)?.start);
        let first_bit = match constant(&first_byte) {
            Some(byte) => byte.wrapping_mul(8).to_string(),
            None => format!("8 * {}", self.number(&first_byte, u32::BITS, reader)?),
        };
        let locals = match reader {
            Reader::Schedule => "locals_d",
            Reader::Table => "locals_q",
        };
        Ok(format!("{locals}[{first_bit}+:{bits}]"))
    }

    /// Writes the value of `pin`, which for one that is active low is the inverse of its level.
    pub fn pin(&self, pin: &PinName) -> String {
        let bits = self.nets.in_step(self.subject.pins[pin]);
        if pin.is_inverted { format!("!{bits}") } else { bits }
    }

    /// Writes `expression` with 64 bits, in a form that needs no further brackets.
    fn operand(&mut self, expression: &Expression, reader: Reader) -> Result<String, String> {
        Ok(match expression {
            Expression::Constant(value) => literal(*value, u64::BITS),
            Expression::Scalar(name) | Expression::Address(name) => self.argument(name)?,
            Expression::Pin(pin) => format!("64'({})", self.pin(pin)),
            Expression::Value(span) => format!("64'({})", self.bytes(span, reader)?),
            Expression::Binary(Operator::Quotient | Operator::Remainder, operands)
                if operands[1].constant().is_none_or(|divisor| divisor == 0) =>
            {
                return Err("an adapter divides only by a constant other than 0".into());
            }
            Expression::Binary(operator, operands) if !gives_truth(*operator) => {
                self.binary(*operator, operands, reader, Self::operand)?
            }
            Expression::Binary(..) | Expression::Same(_) => {
                format!("64'{}", self.truth(expression, reader)?)
            }
            Expression::Choice(parts) => {
                let condition = self.truth(&parts[0], reader)?;
                let if_true = self.operand(&parts[1], reader)?;
                format!("({condition} ? {if_true} : {})", self.operand(&parts[2], reader)?)
            }
        })
    }

    /// Writes whether `expression` is not 0, in brackets unless it is a constant.
    fn truth(&mut self, expression: &Expression, reader: Reader) -> Result<String, String> {
        match expression {
            Expression::Constant(value) => Ok(literal((*value != 0).into(), 1)),
            Expression::Binary(operator @ (Operator::And | Operator::Or), operands) => {
                self.binary(*operator, operands, reader, Self::truth)
            }
            Expression::Binary(operator, operands) if gives_truth(*operator) => {
                self.binary(*operator, operands, reader, Self::operand)
            }
            Expression::Same(spans) if fixed_length(&spans[0])? != fixed_length(&spans[1])? => {
                Ok("(1'b0)".into())
            }
            Expression::Same(spans) => {
                let first = self.bytes(&spans[0], reader)?;
                Ok(format!("({first} == {})", self.bytes(&spans[1], reader)?))
            }
            _ => Ok(format!("({} != 0)", self.operand(expression, reader)?)),
        }
    }

    fn binary(
        &mut self,
        operator: Operator,
        [left, right]: &[Expression; 2],
        reader: Reader,
        write: fn(&mut Self, &Expression, Reader) -> Result<String, String>,
    ) -> Result<String, String> {
        let left = write(self, left, reader)?;
        let right = write(self, right, reader)?;
        Ok(format!("({left} {} {right})", operator.symbol()))
    }

    fn argument(&self, name: &str) -> Result<String, String> {
        let mut arguments =
            self.function.arguments.iter().filter(|argument| has_register(argument));
        match arguments.position(|argument| argument.name == name) {
            Some(index) => Ok(format!("arguments[{index}]")),
            None => Err(format!("the call has no `{name}`")),
        }
    }
}

/// Returns the length of a string that an adapter keeps in registers.
pub(super) fn fixed_length(span: &Span) -> Result<u64, String> {
    constant(&span.length)
        .ok_or_else(|| "in an adapter, the bytes within an expression need a fixed length".into())
}

/// Writes the lowest `bits` bits of `value`.
fn literal(value: u64, bits: u32) -> String {
    let value = value & (u64::MAX >> u64::BITS.saturating_sub(bits));
    if value > u16::MAX.into() { format!("{bits}'h{value:x}") } else { format!("{bits}'d{value}") }
}
