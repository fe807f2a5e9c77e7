//! The steps of a core's functions, with every name looked up.

use std::ops::Range;

use pqcha_runtime::spec::ByteOrder;
use pqcha_software::functions::HashFunction;

use super::channel::ChannelSpec;
use super::expression::{Expression, PinName, Span};

/// All that a manifest says of how its core is driven, if it has steps.
#[derive(Clone)]
pub(crate) struct Script {
    pub channels: Vec<ChannelSpec>,
    /// The steps of each function, in the order of the PE's functions.
    pub programs: Vec<Program>,
    /// The register that holds the index of the function.
    pub selector: u32,
    /// Each place at which a step names a pin.
    pub pins: Vec<PinUse>,
}

#[derive(Clone)]
pub(crate) struct PinUse {
    pub pin: PinName,
    /// Whether the step sets it, so that it must be an input.
    pub is_driven: bool,
    /// Whether the step takes it as one number, so that it may have at most 64 bits.
    pub is_number: bool,
    /// Where the step stands in the text.
    pub span: Range<usize>,
}

/// The steps of one function.
#[derive(Clone, Default)]
pub(crate) struct Program {
    /// What a call must meet to run at all, each with the value that is returned if it does not.
    pub requirements: Vec<(Expression, i32)>,
    /// The cycles of these are not counted.
    pub before: Vec<Step>,
    pub steps: Vec<Step>,
    /// These run after a refusal too, and their cycles are not counted.
    pub after: Vec<Step>,
    /// The value that a refusal returns.
    pub refusal: i32,
}

impl Program {
    pub fn all_steps(&self) -> impl Iterator<Item = &Step> {
        self.before.iter().chain(&self.steps).chain(&self.after)
    }
}

#[derive(Clone)]
pub(crate) struct Step {
    pub action: Action,
    /// The step is left out if this is 0.
    pub condition: Expression,
    /// Where it stands in the text.
    pub span: Range<usize>,
}

#[derive(Clone)]
pub(crate) enum Action {
    /// Gives inputs their values, which they keep.
    Set(Vec<(PinName, Expression)>),
    /// Makes an input active for one cycle.
    Pulse(PinName),
    /// Holds the reset for this many cycles.
    Reset(Expression),
    Wait(Expression),
    /// Lets one cycle pass, and more until this is not 0.
    Until(Expression),
    /// Repeats `read` until `until` is not 0.
    Poll {
        read: Move,
        until: Expression,
    },
    Put(Move),
    Get(Move),
    /// Sets an input to bytes.
    Drive {
        pin: PinName,
        bytes: Vec<Span>,
        order: ByteOrder,
    },
    /// Takes bytes from an output.
    Capture {
        pin: PinName,
        bytes: Vec<Span>,
        order: ByteOrder,
    },
    /// The host copies bytes.
    Copy {
        from: Vec<Span>,
        to: Span,
    },
    /// The host hashes bytes.
    Hash {
        function: HashFunction,
        of: Vec<Span>,
        to: Span,
    },
    RefuseIf(Expression),
    Return(Expression),
}

/// Words that go to a channel, or come from it.
#[derive(Clone)]
pub(crate) struct Move {
    /// The index of the channel.
    pub channel: usize,
    /// Each begins a new word.
    pub items: Vec<Item>,
    pub address: Expression,
    /// All words have the same address.
    pub is_fixed: bool,
    pub order: ByteOrder,
    /// The byte that fills up the last word of an item.
    pub pad: u8,
    /// Its last word ends a packet.
    pub ends_packet: bool,
    /// The next step begins at once.
    pub is_background: bool,
}

impl Move {
    /// Moves `items` from address 0 on, with no option set.
    pub fn plain(channel: usize, items: Vec<Item>) -> Self {
        Self {
            channel,
            items,
            address: 0.into(),
            is_fixed: false,
            order: ByteOrder::Little,
            pad: 0,
            ends_packet: true,
            is_background: false,
        }
    }
}

#[derive(Clone)]
pub(crate) enum Item {
    /// Byte strings, with no gap between them.
    Bytes(Vec<Span>),
    /// A number to put, in one word or in this many bytes.
    Number { value: Expression, bytes: Option<u64> },
    /// One word to get, which the variable with this name keeps as a number.
    Word(String),
}
