//! Describes a PE's interface as data. The [`Executor`](crate::Executor) needs nothing else to call the PE.
//!
//! `convention` and `limits` hold what only the tests of a function need to know of it.

mod convention;
mod limits;

use std::num::{NonZeroU8, NonZeroU16, NonZeroUsize};

pub use convention::{Convention, Layout, Order};
pub use limits::{Lengths, Limits};

use crate::{Refusal, Scheme};

const FIRST_ARGUMENT_REGISTER: u32 = 0x20;
const ARGUMENT_REGISTER_STRIDE: u32 = 0x10;

const DEFAULT_ALIGNMENT: NonZeroU16 = NonZeroU16::new(64).unwrap();

/// The size of the number in which a PE reports the length of an output.
pub(crate) const LENGTH_BYTES: usize = 8;

/// The size of the status that a PE writes for each operation.
const STATUS_BYTES: usize = 4;

/// The size of a word, for a PE that moves only [whole words](Buffer::whole_words).
const WORD_BYTES: usize = 8;

/// Returns the offset of the register in which TaPaSCo puts argument `index`.
pub const fn register(index: usize) -> u32 {
    FIRST_ARGUMENT_REGISTER + ARGUMENT_REGISTER_STRIDE * index as u32
}

/// One kind of PE.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PeSpec {
    /// The kernel's name, such as `kyber2_enc`.
    pub name: String,
    /// The PE's id in the bitstream's status core.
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
    /// The function's name. A NIST call must have the name of its [`Op`](crate::Op); any other name is free.
    pub name: String,
    /// The parameter set, if the function is a NIST call.
    pub scheme: Option<Scheme>,
    /// The arguments, in the order in which they are written.
    pub arguments: Vec<Argument>,
    /// What the low 32 bits of the return register mean. A value that is not listed is an error. If the
    /// list is empty, the register is not a status, and every value counts as done.
    pub returns: Vec<(i32, Meaning)>,
    /// The alignment of the items in an array, in bytes. The default is 64.
    ///
    /// If the function has a [count](Kind::Count), each buffer is an array with an item for each call.
    /// The distance between two items is the smallest multiple of the alignment that holds an item and
    /// its [room](Buffer::room).
    pub alignment: NonZeroU16,
    /// The greatest [count](Kind::Count) that the PE takes. A longer batch is cut into several starts.
    /// By default there is no limit.
    pub most_calls: NonZeroUsize,
    /// The lengths that the PE takes. It answers any other with [`Meaning::Unsupported`].
    pub limits: Limits,
    /// The convention of the function, if it is a lone block such as an NTT.
    pub convention: Option<Convention>,
}

impl Function {
    /// Describes a function that takes `arguments` in TaPaSCo's registers, and returns 0 when it is done.
    pub fn new<'a>(name: &str, arguments: impl IntoIterator<Item = (&'a str, Kind)>) -> Self {
        let mut function = Self {
            name: name.to_owned(),
            scheme: None,
            arguments: Vec::new(),
            returns: vec![(0, Meaning::Done)],
            alignment: DEFAULT_ALIGNMENT,
            most_calls: NonZeroUsize::MAX,
            limits: Limits::default(),
            convention: None,
        };
        for (index, (name, kind)) in arguments.into_iter().enumerate() {
            function = function.with(name, register(index), kind);
        }
        function
    }

    /// Adds an argument at `register`, which need not be one of TaPaSCo's.
    pub fn with(mut self, name: &str, register: u32, kind: Kind) -> Self {
        self.arguments.push(Argument { name: name.to_owned(), register, kind });
        self
    }

    /// Says whether the function has a [count](Kind::Count), so that one start can stand for many calls.
    pub fn has_count(&self) -> bool {
        self.arguments.iter().any(|argument| argument.kind == Kind::Count)
    }

    /// Returns the argument called `name`.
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
    /// The call is valid, but the PE does not take it. This ends a sentence that begins with the PE.
    Unsupported(String),
}

/// One register of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Argument {
    /// The name by which a [`Call`](crate::Call) gives the argument, or gets it back as an output.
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
    /// A number that the call gives.
    Scalar,
    /// A number that is the same in every call.
    Constant(u64),
    /// The number of operations that one start stands for. The executor fills it in.
    Count,
    /// The address of an array to which the PE writes a return value for each operation of the start.
    /// The values have 4 bytes each, and lie without gaps. They count only if the return register says done.
    Statuses,
    /// A flag that the executor fills in. It is 1 if all operations of the start have the same
    /// [key](Buffer::key), and the array of keys then has only one item. Otherwise it is 0.
    SameKey,
}

impl Kind {
    /// Returns the buffer that the register points to, if it holds an address.
    pub fn buffer(&self) -> Option<&Buffer> {
        static LENGTH: Buffer = Buffer::new(Size::fixed(LENGTH_BYTES));
        static STATUS: Buffer = Buffer::new(Size::fixed(STATUS_BYTES));
        match self {
            Self::Input(buffer) | Self::Output(buffer) | Self::InOut(buffer) => Some(buffer),
            Self::LengthOf(_) => Some(&LENGTH),
            Self::Statuses => Some(&STATUS),
            Self::Scalar | Self::Constant(_) | Self::Count | Self::SameKey => None,
        }
    }

    /// Says whether this is the argument in which the PE reports the length of `output`.
    pub(crate) fn is_length_of(&self, output: &str) -> bool {
        matches!(self, Self::LengthOf(name) if name == output)
    }
}

/// A buffer in device memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Buffer {
    /// How many bytes are transferred.
    pub size: Size,
    /// How many bytes from the buffer's start the PE may use as scratch. It may always use the room of
    /// an input, and the room of an output only when it refuses the call.
    pub room: Option<Size>,
    /// Whether the device memory is cleared before it is given back.
    pub secret: bool,
    /// Whether this is an input that is often the same as in the previous call. Packed calls leave an
    /// unchanged key on the card.
    pub key: bool,
    /// The order in which the PE expects the buffer's bytes.
    pub order: ByteOrder,
    /// Whether the PE moves only whole 64-bit words. The last word is then padded in device memory.
    pub whole_words: bool,
}

/// How a buffer's bytes lie in device memory. Calls give and get them in the standards' order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ByteOrder {
    /// The bytes lie in the standards' order.
    #[default]
    Little,
    /// The bytes are reversed within each word of this many bytes. Zeros pad the last word.
    Big(NonZeroU8),
    /// The whole buffer is reversed.
    Reversed,
}

impl ByteOrder {
    /// Returns how much device memory a buffer of `bytes` takes in this order.
    pub fn padded(self, bytes: usize) -> usize {
        match self {
            Self::Big(word_bytes) => bytes.next_multiple_of(word_bytes.get().into()),
            _ => bytes,
        }
    }

    /// Converts padded `bytes` from the standards' order to this one, or back.
    pub fn swap(self, bytes: &mut [u8]) {
        match self {
            Self::Little => {}
            Self::Big(word_bytes) => {
                for word in bytes.chunks_mut(word_bytes.get().into()) {
                    word.reverse();
                }
            }
            Self::Reversed => bytes.reverse(),
        }
    }
}

impl Buffer {
    /// Describes a buffer that is not secret, is not a key, and has no scratch room.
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

    /// Returns how much device memory the buffer takes, with its padding, when it holds `bytes`.
    pub fn padded(&self, bytes: usize) -> usize {
        let bytes = if self.whole_words { bytes.next_multiple_of(WORD_BYTES) } else { bytes };
        self.order.padded(bytes)
    }

    /// Marks the buffer as [`secret`](field@Self::secret).
    pub fn secret(self) -> Self {
        Self { secret: true, ..self }
    }

    /// Marks the buffer as a [`key`](field@Self::key).
    pub fn key(self) -> Self {
        Self { key: true, ..self }
    }

    /// Gives the buffer scratch [`room`](Self::room).
    pub fn with_room(self, room: Size) -> Self {
        Self { room: Some(room), ..self }
    }
}

/// A number of bytes: a constant, or a multiple of a scalar argument plus a constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Size {
    /// The name of the scalar argument, or `None` for a fixed size.
    scalar: Option<String>,
    factor: u32,
    constant: i64,
}

impl Size {
    /// Makes a size that is always `bytes`.
    pub const fn fixed(bytes: usize) -> Self {
        Self { scalar: None, factor: 1, constant: bytes as i64 }
    }

    /// Makes a size that is the value of the argument `scalar` plus `constant`. A negative sum counts as 0.
    pub fn of(scalar: &str, constant: i64) -> Self {
        Self::times(1, scalar, constant)
    }

    /// Works like [`of`](Self::of), for a scalar that counts in units of `factor` bytes.
    pub fn times(factor: u32, scalar: &str, constant: i64) -> Self {
        Self { scalar: Some(scalar.to_owned()), factor, constant }
    }

    /// Returns the factor and the name of its scalar, if it has one, and then its constant.
    pub fn terms(&self) -> (Option<(u32, &str)>, i64) {
        (self.scalar.as_deref().map(|scalar| (self.factor, scalar)), self.constant)
    }

    /// Works out which value of the scalar makes this size equal to `bytes`.
    ///
    /// Returns `None` for a fixed size. Otherwise it returns the scalar's name and that value, or `None`
    /// in place of the value if no value gives exactly `bytes`.
    pub fn solve(&self, bytes: usize) -> Option<(&str, Option<u64>)> {
        let name = self.scalar.as_deref()?;
        let factor = u64::from(self.factor);
        let value = match u64::try_from(bytes as i128 - i128::from(self.constant)) {
            Ok(product) if product.checked_rem(factor) == Some(0) => Some(product / factor),
            _ => None,
        };
        Some((name, value))
    }

    /// Returns the size in one call, whose scalars `value_of` looks up by name. Returns `None` if the
    /// call lacks the scalar, or if the size overflows.
    pub fn resolve(&self, value_of: impl FnOnce(&str) -> Option<u64>) -> Option<usize> {
        let value = match &self.scalar {
            Some(name) => value_of(name)?,
            None => 0,
        };
        let bytes = i128::from(value) * i128::from(self.factor) + i128::from(self.constant);
        // Half the address space is more than any card has, and keeps sums of sizes in range.
        let bytes = isize::try_from(bytes.max(0)).ok()?;
        Some(bytes.unsigned_abs())
    }
}
