//! Checks one call against its function, and works out the sizes of its buffers. Nothing here
//! touches a device.

use super::call::Value;
use crate::spec::{Argument, Buffer, ByteOrder, Function, Kind, PeSpec, Size};
use crate::{Bytes, Call, Error};

/// A call that fits its function.
#[derive(Clone, Copy)]
pub(super) struct Plan<'a> {
    /// An operand for each of the function's arguments, in their order.
    pub operands: &'a [Operand<'a>],
}

/// What a call has for one argument.
pub(super) enum Operand<'a> {
    /// A number that goes into the register as it is.
    Number(u64),
    /// A buffer that the caller keeps on the card. `size` and `room` are as in a [`Slot`].
    OnCard { address: u64, size: usize, room: usize },
    /// A buffer that the executor places in device memory and transfers.
    Transferred(Slot<'a>),
}

/// One buffer of one call, which the executor places in device memory and transfers.
pub(super) struct Slot<'a> {
    pub buffer: &'a Buffer,
    content: Content<'a>,
    /// The length of the buffer as the caller gives or gets it.
    pub length: usize,
    /// The length of the buffer in device memory, where it may be padded to whole words.
    pub size: usize,
    /// How many bytes from the buffer's start the PE may use as scratch.
    pub room: usize,
}

impl Slot<'_> {
    /// Returns the content of an input in the PE's byte order. It is empty for an output.
    pub fn input(&self) -> &[u8] {
        match &self.content {
            Content::Output => &[],
            Content::AsGiven(bytes) => bytes,
            Content::Converted(bytes) => bytes,
        }
    }

    /// Returns how many bytes the PE may touch.
    pub fn reach(&self) -> usize {
        self.size.max(self.room)
    }
}

/// What a buffer holds before the PE starts.
enum Content<'a> {
    /// The buffer is an output, and holds nothing yet.
    Output,
    /// The caller's bytes are already as the PE wants them.
    AsGiven(&'a [u8]),
    /// A copy of the caller's bytes, padded and in the PE's byte order.
    Converted(Bytes),
}

impl<'a> Content<'a> {
    fn of_input(input: &'a [u8], buffer: &Buffer) -> Self {
        let padding = buffer.padded(input.len()) - input.len();
        if buffer.order == ByteOrder::Little && padding == 0 {
            return Self::AsGiven(input);
        }
        let mut converted = Bytes::concat(&[input, &vec![0; padding]]);
        buffer.order.swap(&mut converted);
        Self::Converted(converted)
    }
}

/// The plans of several calls of one function. Their operands share one allocation.
pub(super) struct Plans<'a> {
    pe: &'a PeSpec,
    function: &'a Function,
    /// The operands of the first call, then those of the second, and so on.
    operands: Vec<Operand<'a>>,
    count: usize,
}

impl<'a> Plans<'a> {
    /// Makes room for the plans of so many `calls`.
    pub fn with_capacity(pe: &'a PeSpec, function: &'a Function, calls: usize) -> Self {
        let operands = Vec::with_capacity(calls * function.arguments.len());
        Self { pe, function, operands, count: 0 }
    }

    /// Adds the plan of `call`, or says why it does not fit the function.
    pub fn add(&mut self, call: &Call<'a>) -> Result<(), Error> {
        let function = self.function;
        let planner = Planner { pe: self.pe, function, call };
        for name in call.names() {
            if function.argument(name).is_none() {
                return Err(planner.invalid(name, "is not one of its arguments"));
            }
        }
        let first_operand = self.operands.len();
        for argument in &function.arguments {
            match planner.operand(argument) {
                Ok(operand) => self.operands.push(operand),
                Err(error) => {
                    self.operands.truncate(first_operand);
                    return Err(error);
                }
            }
        }
        self.count += 1;
        Ok(())
    }

    /// Lists the plans in the order in which they were added.
    pub fn list(&self) -> Vec<Plan<'_>> {
        let arguments = self.function.arguments.len();
        let plan = |call: usize| Plan { operands: &self.operands[call * arguments..][..arguments] };
        (0..self.count).map(plan).collect()
    }
}

impl<'a> Plan<'a> {
    /// Returns the buffer of the argument at `position`, if the executor transfers it.
    pub fn slot(&self, position: usize) -> Option<&'a Slot<'a>> {
        match &self.operands[position] {
            Operand::Transferred(slot) => Some(slot),
            _ => None,
        }
    }

    /// Says whether one start can stand for both calls. It can if their registers differ only in the
    /// addresses of buffers that the executor places.
    pub fn can_share_start_with(&self, other: &Self) -> bool {
        self.operands.iter().zip(other.operands).all(|operands| match operands {
            (Operand::Number(ours), Operand::Number(theirs)) => ours == theirs,
            (Operand::Transferred(_), Operand::Transferred(_)) => true,
            _ => false,
        })
    }
}

/// Turns the values of one call into operands.
struct Planner<'a, 'b> {
    pe: &'b PeSpec,
    function: &'a Function,
    call: &'b Call<'a>,
}

impl<'a> Planner<'a, '_> {
    fn operand(&self, argument: &'a Argument) -> Result<Operand<'a>, Error> {
        let name = argument.name.as_str();
        let wrong_kind = || self.invalid(name, "is missing, or of the wrong kind");
        let Some(buffer) = argument.kind.buffer() else {
            return self.number(name).map(Operand::Number).ok_or_else(wrong_kind);
        };
        let is_input = matches!(argument.kind, Kind::Input(_) | Kind::InOut(_));
        match self.call.get(name) {
            Some(Value::OnCard(address)) => Ok(self.on_card(address, buffer)),
            Some(Value::Host(input)) if is_input => self.transferred(name, buffer, Some(input)),
            None if !is_input => self.transferred(name, buffer, None),
            _ => Err(wrong_kind()),
        }
    }

    /// Returns the value of the argument `name` if it is a number, as it would be for this call alone.
    fn number(&self, name: &str) -> Option<u64> {
        let argument = self.function.argument(name)?;
        match (&argument.kind, self.call.get(name)) {
            (Kind::Scalar, Some(Value::Scalar(value))) => Some(value),
            (Kind::Constant(value), None) => Some(*value),
            (Kind::Count, None) => Some(1),
            (Kind::SameKey, None) => Some(0),
            _ => None,
        }
    }

    fn resolve(&self, size: &Size) -> Option<usize> {
        size.resolve(|name| self.number(name))
    }

    /// Describes a buffer that the caller keeps on the card. A size that is unknown counts as 0.
    fn on_card(&self, address: u64, buffer: &Buffer) -> Operand<'a> {
        let padded = |size: &Size| self.resolve(size).map_or(0, |bytes| buffer.padded(bytes));
        let size = padded(&buffer.size);
        let room = buffer.room.as_ref().map_or(0, padded);
        Operand::OnCard { address, size, room }
    }

    /// Describes a buffer that the executor transfers. `input` is `None` for an output.
    fn transferred(
        &self,
        name: &str,
        buffer: &'a Buffer,
        input: Option<&'a [u8]>,
    ) -> Result<Operand<'a>, Error> {
        let no_size = || self.invalid(name, "has a size that is missing or too large");
        let length = self.resolve(&buffer.size).ok_or_else(no_size)?;
        let room = match &buffer.room {
            Some(room) => self.resolve(room).ok_or_else(no_size)?,
            None => 0,
        };
        let content = match input {
            None => Content::Output,
            Some(input) if input.len() == length => Content::of_input(input, buffer),
            Some(input) => {
                return Err(Error::Length {
                    of: self.pe.name.clone(),
                    argument: name.to_owned(),
                    expected: length,
                    actual: input.len(),
                });
            }
        };
        let size = buffer.padded(length);
        Ok(Operand::Transferred(Slot { buffer, content, length, size, room }))
    }

    fn invalid(&self, name: &str, problem: &str) -> Error {
        Error::InvalidCall(format!("`{name}` in a call of `{}` {problem}", self.pe.name))
    }
}
