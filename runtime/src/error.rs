//! What can go wrong in a call. No error holds the content of a buffer.

use std::time::Duration;

use crate::HardwareFault;

/// An input that a correct PE turns down. It is an answer, not a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// Return value -1.
    #[error("the signature is refused")]
    Signature,
    /// Return value -2.
    #[error("the key is refused")]
    Key,
    /// Return value -1 of an authenticated cipher.
    #[error("the tag is refused")]
    Tag,
}

/// Something that a PE did to a buffer, found by [`Options::guard`](crate::Options::guard).
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Misconduct {
    /// A byte outside the buffer changed.
    #[error("wrote outside")]
    Overrun,
    /// A byte of an input changed.
    #[error("changed its input")]
    ChangedInput,
    /// An output still holds its prefill.
    #[error("left unwritten")]
    Unwritten,
}

/// Why a call gave no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the message of each variant explains it and its fields")]
pub enum Error {
    /// Only from the typed calls. A [`Backend`](crate::Backend) gives a [`Reply`](crate::Reply).
    #[error(transparent)]
    Refused(#[from] Refusal),

    #[error("`{argument}` has {actual} bytes; {of} needs {expected}")]
    Length { of: String, argument: String, expected: usize, actual: usize },

    /// The call does not fit the function that it was made for.
    #[error("{0}")]
    InvalidCall(String),

    /// The request is valid, but the PE's interface cannot express it.
    #[error("{0}")]
    Unsupported(String),

    #[error("the device has no PE `{pe}` (id {id})")]
    MissingPe { pe: String, id: u32 },

    #[error(
        "no instance of `{pe}` came free within {waited:?}; is another program using the card?"
    )]
    Busy { pe: String, waited: Duration },

    #[error(
        "`{pe}` raised no interrupt within {deadline:?}; the instance and its buffers are set aside"
    )]
    Hung { pe: String, deadline: Duration },

    #[error("every instance of `{pe}` has hung; reload the bitstream to use it again")]
    SetAside { pe: String },

    #[error("`{pe}` returned {value}, which its description does not list")]
    UnknownReturn { pe: String, value: i32 },

    #[error("`{pe}` returned {value}: {meaning}")]
    Failed { pe: String, value: i32, meaning: String },

    #[error("`{pe}` says that `{argument}` has {length} bytes, but its buffer holds {capacity}")]
    LengthBeyondBuffer { pe: String, argument: String, length: u64, capacity: usize },

    /// `offset` counts from the buffer's first byte, and is negative before it.
    #[error("`{pe}` {what} `{argument}`, at byte {offset}")]
    Misbehaved { pe: String, what: Misconduct, argument: String, offset: i64 },

    #[error("{0}")]
    Hardware(Box<HardwareFault>),

    #[error("device memory is exhausted: {requested} more bytes do not fit")]
    OutOfMemory { requested: usize },

    /// The device's own words.
    #[error("{0}")]
    Device(String),

    #[error("interrupted")]
    Cancelled,
}
