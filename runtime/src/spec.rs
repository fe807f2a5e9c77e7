//! A PE's interface as data. The [`Executor`](crate::Executor) needs nothing else to call it.

use std::num::{NonZeroU8, NonZeroU16};

use crate::{Refusal, Scheme};

/// The offset at which TaPaSCo puts argument `index`.
pub const fn register(index: usize) -> u32 {
    0x20 + 0x10 * index as u32
}

/// One kind of PE.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PeSpec {
    /// The kernel's name, such as `kyber2_enc`.
    pub name: String,
    /// The id in the bitstream's status core.
    pub id: u32,
    /// What the PE can be asked to do.
    pub functions: Vec<Function>,
}

impl PeSpec {
    /// Describes a PE.
    pub fn new(name: impl Into<String>, id: u32, functions: Vec<Function>) -> Self {
        Self { name: name.into(), id, functions }
    }
}

/// One thing that a PE does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Function {
    /// Any name. A NIST call has that of its [`Op`](crate::Op).
    pub name: String,
    /// The parameter set, for a NIST call.
    pub scheme: Option<Scheme>,
    /// The arguments, in the order in which they are written.
    pub arguments: Vec<Argument>,
    /// What the low 32 bits of the return register mean. Any other value is an error, unless the list
    /// is empty: then the register is no status.
    pub returns: Vec<(i32, Meaning)>,
    /// With a [count](Kind::Count), each buffer is an array. Its items lie this many bytes apart, or the
    /// least multiple of it that holds one with its room. The default is 64.
    pub alignment: NonZeroU16,
}

impl Function {
    /// A function with its arguments in TaPaSCo's registers, which returns 0 when it is done.
    pub fn new<'a>(name: &str, arguments: impl IntoIterator<Item = (&'a str, Kind)>) -> Self {
        let place = |(index, (name, kind)): (usize, (&str, Kind))| Argument {
            name: name.to_owned(),
            register: register(index),
            kind,
        };
        Self {
            name: name.to_owned(),
            scheme: None,
            arguments: arguments.into_iter().enumerate().map(place).collect(),
            returns: vec![(0, Meaning::Done)],
            alignment: const { NonZeroU16::new(64).unwrap() },
        }
    }

    /// Adds an argument at any register.
    pub fn with(mut self, name: &str, register: u32, kind: Kind) -> Self {
        self.arguments.push(Argument { name: name.to_owned(), register, kind });
        self
    }

    /// Whether one start can stand for many calls.
    pub fn has_count(&self) -> bool {
        self.arguments.iter().any(|argument| argument.kind == Kind::Count)
    }

    /// The argument called `name`.
    pub fn argument(&self, name: &str) -> Option<&Argument> {
        self.arguments.iter().find(|argument| argument.name == name)
    }
}

/// What a return value says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Meaning {
    /// The outputs are ready.
    Done,
    /// The input is turned down, and there are no outputs.
    Refused(Refusal),
    /// The PE gave up, for this reason.
    Failed(String),
}

/// One register of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Argument {
    /// The name by which a [`Call`](crate::Call) gives it, or gets it back.
    pub name: String,
    /// The register's offset in the control port.
    pub register: u32,
    /// What the register holds.
    pub kind: Kind,
}

/// What an argument's register holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// The address of a buffer that the PE reads.
    Input(Buffer),
    /// The address of a buffer that the PE writes.
    Output(Buffer),
    /// The address of a buffer that the PE reads and then overwrites.
    InOut(Buffer),
    /// The address of 8 bytes, to which the PE writes how much of the named output it filled.
    LengthOf(String),
    /// A number from the call.
    Scalar,
    /// The same number in every call.
    Constant(u64),
    /// How many operations one start stands for. The executor fills it in.
    Count,
    /// The address of 4 bytes for each of those operations, with no gaps, to which the PE writes their own
    /// return values. They count only if the return register says done.
    Statuses,
    /// 1 if all of those operations have the same [key](Buffer::key), whose array then has one item; else 0.
    SameKey,
}

impl Kind {
    /// The buffer that the register points to, if it holds an address.
    pub fn buffer(&self) -> Option<&Buffer> {
        static LENGTH: Buffer = Buffer::new(Size::fixed(8));
        static STATUS: Buffer = Buffer::new(Size::fixed(4));
        match self {
            Self::Input(buffer) | Self::Output(buffer) | Self::InOut(buffer) => Some(buffer),
            Self::LengthOf(_) => Some(&LENGTH),
            Self::Statuses => Some(&STATUS),
            Self::Scalar | Self::Constant(_) | Self::Count | Self::SameKey => None,
        }
    }
}

/// A buffer in device memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Buffer {
    /// The bytes that are transferred.
    pub size: Size,
    /// Bytes that the PE may use as scratch: of an input always, of an output when it refuses.
    pub room: Option<Size>,
    /// Whether the device memory is cleared before it is given back.
    pub secret: bool,
    /// An input that is often the same as in the call before. Packed calls then leave it on the card.
    pub key: bool,
    /// How the PE wants its bytes.
    pub order: ByteOrder,
    /// The PE moves whole 64-bit words, so the last is filled up in device memory.
    pub whole_words: bool,
}

/// How a buffer's bytes lie in device memory. Calls give and get them in the standards' order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ByteOrder {
    /// As they are.
    #[default]
    Little,
    /// Reversed within each word of this many bytes. Zeros fill the last word.
    Big(NonZeroU8),
    /// Reversed as a whole.
    Reversed,
}

impl ByteOrder {
    /// How much device memory `bytes` take.
    fn padded(self, bytes: usize) -> usize {
        match self {
            Self::Big(word) => bytes.next_multiple_of(word.get().into()),
            _ => bytes,
        }
    }

    /// Turns padded `bytes` from one order into the other, either way.
    pub(crate) fn swap(self, bytes: &mut [u8]) {
        match self {
            Self::Little => {}
            Self::Big(word) => bytes.chunks_mut(word.get().into()).for_each(<[u8]>::reverse),
            Self::Reversed => bytes.reverse(),
        }
    }
}

impl Buffer {
    /// A public buffer with no scratch.
    pub const fn new(size: Size) -> Self {
        Self {
            size,
            room: None,
            secret: false,
            key: false,
            order: ByteOrder::Little,
            whole_words: false,
        }
    }

    /// How much device memory `bytes` of it take.
    pub fn padded(&self, bytes: usize) -> usize {
        self.order.padded(if self.whole_words { bytes.next_multiple_of(8) } else { bytes })
    }

    /// Sets [`secret`](Self::secret).
    pub fn secret(self) -> Self {
        Self { secret: true, ..self }
    }

    /// Sets [`key`](Self::key).
    pub fn key(self) -> Self {
        Self { key: true, ..self }
    }

    /// Sets [`room`](Self::room).
    pub fn with_room(self, room: Size) -> Self {
        Self { room: Some(room), ..self }
    }
}

/// A number of bytes: a constant, or a multiple of a scalar argument plus a constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Size {
    scalar: Option<String>,
    factor: u32,
    constant: i64,
}

impl Size {
    /// Always `bytes`.
    pub const fn fixed(bytes: usize) -> Self {
        Self { scalar: None, factor: 1, constant: bytes as i64 }
    }

    /// The value of the argument `scalar`, plus `constant`, and at least 0.
    pub fn of(scalar: &str, constant: i64) -> Self {
        Self::times(1, scalar, constant)
    }

    /// Like [`of`](Self::of), for a scalar that counts in units of `factor` bytes.
    pub fn times(factor: u32, scalar: &str, constant: i64) -> Self {
        Self { scalar: Some(scalar.to_owned()), factor, constant }
    }

    /// The scalar that it depends on, if any, and the value of that for which it is `bytes`, if any.
    pub fn solve(&self, bytes: usize) -> Option<(&str, Option<u64>)> {
        let multiple = u64::try_from(bytes as i128 - i128::from(self.constant)).ok();
        let exact = multiple.filter(|it| it.checked_rem(self.factor.into()) == Some(0));
        Some((self.scalar.as_deref()?, exact.map(|it| it / u64::from(self.factor))))
    }

    /// The size in a call whose scalars `value_of` knows. `None` if it lacks one, or on overflow.
    pub fn resolve(&self, value_of: impl FnOnce(&str) -> Option<u64>) -> Option<usize> {
        let scalar = self.scalar.as_deref().map_or(Some(0), value_of)?;
        let bytes =
            (i128::from(scalar) * i128::from(self.factor) + i128::from(self.constant)).max(0);
        // Half the address space is more than any card has, and leaves sums of sizes in range.
        isize::try_from(bytes).ok().map(isize::unsigned_abs)
    }
}
