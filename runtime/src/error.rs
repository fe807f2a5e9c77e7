//! What can go wrong in a call. No error holds the content of a buffer.

use std::time::Duration;

use crate::HardwareFault;

/// An input that a correct PE turns down. It is an answer, not a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The signature is not valid. A built-in PE returns -1 for this.
    #[error("the signature is refused")]
    Signature,
    /// The key is not valid. A built-in PE returns -2 for this.
    #[error("the key is refused")]
    Key,
    /// The tag of an authenticated cipher is not valid. A built-in PE returns -1 for this.
    #[error("the tag is refused")]
    Tag,
}

/// A PE's misuse of a buffer, which [`Options::guard`](crate::Options::guard) has found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Misconduct {
    /// The PE changed a byte outside the buffer.
    #[error("wrote outside")]
    Overrun,
    /// The PE changed a byte of an input.
    #[error("changed its input")]
    ChangedInput,
    /// The end of an output still holds the pattern that was put there before the start.
    #[error("left unwritten")]
    Unwritten,
}

/// Why a call gave no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the message of each variant explains its fields")]
pub enum Error {
    /// The PE turned the input down. Only the typed calls report this as an error: a
    /// [`Backend`](crate::Backend) gives [`Reply::Refused`](crate::Reply::Refused).
    #[error(transparent)]
    Refused(#[from] Refusal),

    /// An input has the wrong length. `of` is the scheme or the PE that needs another length.
    #[error("`{argument}` has {actual} bytes; {of} needs {expected}")]
    Length { of: String, argument: String, expected: usize, actual: usize },

    /// The call does not fit the function that it was made for.
    #[error("{0}")]
    InvalidCall(String),

    /// The request is valid, but the PE's interface cannot express it.
    #[error("{0}")]
    Unsupported(String),

    /// The device holds no instance of the PE.
    #[error("the device has no PE `{pe}` (id {id})")]
    MissingPe { pe: String, id: u32 },

    /// Every instance of the PE stayed in use elsewhere.
    #[error(
        "no instance of `{pe}` came free within {waited:?}; is another program using the card?"
    )]
    Busy { pe: String, waited: Duration },

    /// The PE was started, and did not end before its deadline.
    #[error(
        "`{pe}` raised no interrupt within {deadline:?}; the instance and its buffers are set aside"
    )]
    Hung { pe: String, deadline: Duration },

    /// No instance of the PE is left, because all of them have hung.
    #[error("every instance of `{pe}` has hung; reload the bitstream to use it again")]
    SetAside { pe: String },

    /// The return value is not among the [`returns`](crate::spec::Function::returns) of the function.
    #[error("`{pe}` returned {value}, which its description does not list")]
    UnknownReturn { pe: String, value: i32 },

    /// The return value says that the PE has given up.
    #[error("`{pe}` returned {value}: {meaning}")]
    Failed { pe: String, value: i32, meaning: String },

    /// The PE reports an output that is longer than its buffer.
    #[error("`{pe}` says that `{argument}` has {length} bytes, but its buffer holds {capacity}")]
    LengthBeyondBuffer { pe: String, argument: String, length: u64, capacity: usize },

    /// The guard bytes show that the PE has misused the buffer `argument`. `offset` counts from
    /// the buffer's first byte, and is negative before it.
    #[error("`{pe}` {what} `{argument}`, at byte {offset}")]
    Misbehaved { pe: String, what: Misconduct, argument: String, offset: i64 },

    /// A simulation has caught the PE breaking a rule.
    #[error("{0}")]
    Hardware(Box<HardwareFault>),

    /// An allocation of `requested` bytes does not fit in device memory.
    #[error("device memory is exhausted: {requested} more bytes do not fit")]
    OutOfMemory { requested: usize },

    /// The device has failed, and this is its own message.
    #[error("{0}")]
    Device(String),

    /// The executor was stopped through its [`Cancel`](crate::Cancel).
    #[error("interrupted")]
    Cancelled,
}
