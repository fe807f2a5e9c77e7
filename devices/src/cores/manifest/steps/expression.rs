//! The numbers and the byte strings that a step names. All arithmetic is unsigned, in 64 bits.

use std::fmt;

/// A number that is worked out when a step runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Expression {
    Constant(u64),
    /// The numeric argument with this name.
    Scalar(String),
    Pin(PinName),
    /// The address at which the core's masters find the argument with this name.
    Address(String),
    /// At most 8 bytes, the lowest first.
    Value(Box<Span>),
    /// It is 1 if the two have the same bytes, and otherwise 0.
    Same(Box<[Span; 2]>),
    Binary(Operator, Box<[Expression; 2]>),
    /// The second if the first is not 0, and otherwise the third.
    Choice(Box<[Expression; 3]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    BitOr,
    BitXor,
    BitAnd,
    ShiftLeft,
    ShiftRight,
    Plus,
    Minus,
    Times,
    Quotient,
    Remainder,
}

impl Operator {
    /// Gives `None` for a division by 0.
    pub fn apply(self, left: u64, right: u64) -> Option<u64> {
        let shift = u32::try_from(right).unwrap_or(u32::MAX);
        Some(match self {
            Self::Or => u64::from(left != 0 || right != 0),
            Self::And => u64::from(left != 0 && right != 0),
            Self::Equal => u64::from(left == right),
            Self::Unequal => u64::from(left != right),
            Self::Less => u64::from(left < right),
            Self::AtMost => u64::from(left <= right),
            Self::Greater => u64::from(left > right),
            Self::AtLeast => u64::from(left >= right),
            Self::BitOr => left | right,
            Self::BitXor => left ^ right,
            Self::BitAnd => left & right,
            Self::ShiftLeft => left.checked_shl(shift).unwrap_or(0),
            Self::ShiftRight => left.checked_shr(shift).unwrap_or(0),
            Self::Plus => left.wrapping_add(right),
            Self::Minus => left.wrapping_sub(right),
            Self::Times => left.wrapping_mul(right),
            Self::Quotient => left.checked_div(right)?,
            Self::Remainder => left.checked_rem(right)?,
        })
    }

    /// Returns the result if the left operand alone decides it. The right one is then not worked out.
    pub fn shortcut(self, left: u64) -> Option<u64> {
        match self {
            Self::Or if left != 0 => Some(1),
            Self::And if left == 0 => Some(0),
            _ => None,
        }
    }
}

impl Expression {
    /// Joins it with `right`. Two constants give a constant.
    pub fn join(self, operator: Operator, right: impl Into<Self>) -> Self {
        let right = right.into();
        if let (Some(left), Some(right)) = (self.constant(), right.constant())
            && let Some(value) = operator.apply(left, right)
        {
            return Self::Constant(value);
        }
        Self::Binary(operator, Box::new([self, right]))
    }

    /// Tells whether it uses bytes of `place`.
    pub fn reads(&self, place: &Place) -> bool {
        match self {
            Self::Constant(_) | Self::Scalar(_) | Self::Pin(_) | Self::Address(_) => false,
            Self::Value(span) => span.reads(place),
            Self::Same(spans) => spans.iter().any(|span| span.reads(place)),
            Self::Binary(_, operands) => operands.iter().any(|operand| operand.reads(place)),
            Self::Choice(parts) => parts.iter().any(|part| part.reads(place)),
        }
    }

    pub fn constant(&self) -> Option<u64> {
        match self {
            Self::Constant(value) => Some(*value),
            _ => None,
        }
    }
}

impl From<u64> for Expression {
    fn from(value: u64) -> Self {
        Self::Constant(value)
    }
}

/// A stretch of bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub place: Place,
    pub offset: Expression,
    pub length: Expression,
}

impl Span {
    /// Takes the first `length` bytes of `place`.
    pub fn first(place: Place, length: impl Into<Expression>) -> Self {
        Self { place, offset: 0.into(), length: length.into() }
    }

    /// Tells whether it lies in `place`, or has bounds that come from there.
    pub fn reads(&self, place: &Place) -> bool {
        self.place == *place || self.offset.reads(place) || self.length.reads(place)
    }

    pub fn total_length(spans: &[Self]) -> Expression {
        spans.iter().fold(0.into(), |sum, span| sum.join(Operator::Plus, span.length.clone()))
    }

    /// Takes `length` of its bytes, from `offset` on.
    pub fn part(self, offset: impl Into<Expression>, length: impl Into<Expression>) -> Self {
        Self { offset: self.offset.join(Operator::Plus, offset), length: length.into(), ..self }
    }
}

/// Where a [`Span`] lies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// In the buffer of the argument with this name.
    Argument(String),
    /// In what an earlier step has kept under this name.
    Variable(String),
    Zeros,
    /// In bytes on which no result may depend, such as a masked core's entropy.
    Random,
}

/// A port of the top module, or some of its bits.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PinName {
    pub port: String,
    /// The highest and the lowest bit, counted from 0 at the port's right end.
    pub bits: Option<(u32, u32)>,
    /// It is active low.
    pub is_inverted: bool,
}

impl PinName {
    /// Reads `name`, `name[3]` or `name[7:4]`, each perhaps after a `!`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let malformed = || format!("`{text}` is no pin like `start`, `!full` or `control[3:0]`");
        let name = text.trim().trim_start_matches('!').trim_start();
        let is_inverted = text.trim().starts_with('!');
        let Some((port, range)) = name.split_once('[') else {
            return Ok(Self { port: name.into(), bits: None, is_inverted });
        };
        let range = range.strip_suffix(']').ok_or_else(malformed)?;
        let (high, low) = range.split_once(':').unwrap_or((range, range));
        match (high.trim().parse(), low.trim().parse()) {
            (Ok(high), Ok(low)) if high >= low => {
                Ok(Self { port: port.trim().into(), bits: Some((high, low)), is_inverted })
            }
            _ => Err(malformed()),
        }
    }
}

impl fmt::Display for PinName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.port)?;
        match self.bits {
            None => Ok(()),
            Some((high, low)) if high == low => write!(f, "[{high}]"),
            Some((high, low)) => write!(f, "[{high}:{low}]"),
        }
    }
}
