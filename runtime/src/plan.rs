//! One call, held against its function. Nothing here reaches a device.

use std::ops::Deref;

use crate::call::Value;
use crate::spec::{Buffer, ByteOrder, Function, Kind, PeSpec, Size};
use crate::{Bytes, Call, Error};

/// What a call has for each argument, in the function's order.
pub(crate) struct Plan<'a>(pub Vec<Operand<'a>>);

pub(crate) enum Operand<'a> {
    Number(u64),
    /// A buffer that the caller keeps on the card.
    OnCard {
        address: u64,
        size: usize,
        room: usize,
    },
    Moved(Slot<'a>),
}

/// A buffer that the executor places and transfers.
pub(crate) struct Slot<'a> {
    pub buffer: &'a Buffer,
    /// The content of an input, in the PE's byte order.
    data: Option<Input<'a>>,
    /// As the call sees it.
    pub length: usize,
    /// In device memory.
    pub size: usize,
    pub room: usize,
}

impl Slot<'_> {
    /// `None` for an output.
    pub fn data(&self) -> Option<&[u8]> {
        self.data.as_deref()
    }

    /// The bytes that the PE may touch.
    pub fn reach(&self) -> usize {
        self.size.max(self.room)
    }
}

enum Input<'a> {
    AsGiven(&'a [u8]),
    Swapped(Bytes),
}

impl<'a> Input<'a> {
    fn new(data: &'a [u8], buffer: &Buffer) -> Self {
        let filling = buffer.padded(data.len()) - data.len();
        if buffer.order == ByteOrder::Little && filling == 0 {
            return Self::AsGiven(data);
        }
        let mut swapped = Bytes::concat(&[data, &vec![0; filling]]);
        buffer.order.swap(&mut swapped);
        Self::Swapped(swapped)
    }
}

impl Deref for Input<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::AsGiven(data) => data,
            Self::Swapped(data) => data,
        }
    }
}

impl<'a> Plan<'a> {
    pub fn new(pe: &PeSpec, function: &'a Function, call: &Call<'a>) -> Result<Self, Error> {
        let invalid = |name: &str, why: &str| {
            Error::InvalidCall(format!("`{name}` in a call of `{}` {why}", pe.name))
        };
        if let Some((name, _)) = call.values.iter().find(|(n, _)| function.argument(n).is_none()) {
            return Err(invalid(name, "is not one of its arguments"));
        }
        let scalar = |name: &str| match (&function.argument(name)?.kind, call.get(name)) {
            (Kind::Scalar, Some(Value::Scalar(value))) | (&Kind::Constant(value), None) => {
                Some(value)
            }
            (Kind::Count, None) => Some(1),
            (Kind::SameKey, None) => Some(0),
            _ => None,
        };

        let mut operands = Vec::with_capacity(function.arguments.len());
        for argument in &function.arguments {
            let name = argument.name.as_str();
            let wrong = || invalid(name, "is missing, or of the wrong kind");
            let is_input = matches!(argument.kind, Kind::Input(_) | Kind::InOut(_));
            operands.push(match (argument.kind.buffer(), call.get(name)) {
                (None, _) => Operand::Number(scalar(name).ok_or_else(wrong)?),
                (Some(buffer), Some(Value::OnCard(address))) => {
                    let bytes =
                        |size: &Size| size.resolve(scalar).map_or(0, |it| buffer.padded(it));
                    let (size, room) = (bytes(&buffer.size), buffer.room.as_ref().map_or(0, bytes));
                    Operand::OnCard { address, size, room }
                }
                (Some(buffer), given) => {
                    let data = match given {
                        Some(Value::Host(data)) if is_input => Some(data),
                        None if !is_input => None,
                        _ => return Err(wrong()),
                    };
                    let no_size = || invalid(name, "has a size that is missing or too large");
                    let resolve = |size: &Size| size.resolve(scalar).ok_or_else(no_size);
                    let length = resolve(&buffer.size)?;
                    let room = buffer.room.as_ref().map_or(Ok(0), resolve)?;
                    if let Some(actual) = data.map(<[u8]>::len).filter(|&it| it != length) {
                        let (of, argument) = (pe.name.clone(), name.to_owned());
                        return Err(Error::Length { of, argument, expected: length, actual });
                    }
                    let data = data.map(|data| Input::new(data, buffer));
                    let size = buffer.padded(length);
                    Operand::Moved(Slot { buffer, data, length, size, room })
                }
            });
        }
        Ok(Self(operands))
    }

    pub fn slot(&self, argument: usize) -> Option<&Slot<'a>> {
        match &self.0[argument] {
            Operand::Moved(slot) => Some(slot),
            _ => None,
        }
    }

    /// Whether one start can stand for both: their registers differ only in where the buffers lie.
    pub fn goes_with(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|pair| match pair {
            (Operand::Number(a), Operand::Number(b)) => a == b,
            (Operand::Moved(_), Operand::Moved(_)) => true,
            _ => false,
        })
    }
}
