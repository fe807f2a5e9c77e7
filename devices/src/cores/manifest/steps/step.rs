//! The steps of a core's functions, with every name looked up.

use std::collections::BTreeSet;
use std::ops::Range;

use pqcha_runtime::RegisterWrite;
use pqcha_runtime::spec::{ByteOrder, Function};
use pqcha_software::functions::HashFunction;

use super::channel::ChannelSpec;
use super::expression::{Expression, PinName, Place, Span};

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
    /// What a user should know before a build. Each sentence begins with a file and a line.
    pub remarks: Vec<String>,
}

impl Script {
    /// Finds the index of the function that a job with `arguments` calls.
    pub fn function_of(&self, arguments: &[RegisterWrite]) -> Option<usize> {
        let selector = arguments.iter().find(|write| write.register == self.selector)?;
        Some(selector.value as usize).filter(|&index| index < self.programs.len())
    }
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
    /// The text of the manifest's own requirement, with a number for each constant of `sets`.
    pub only_if: Option<String>,
    /// The cycles of these are not counted.
    pub before: Vec<Step>,
    pub steps: Vec<Step>,
    /// These run after a refusal too, and their cycles are not counted.
    pub after: Vec<Step>,
    /// The value that a refusal returns.
    pub refusal: i32,
    /// Each place at which its steps name a pin.
    pub pins: Vec<PinUse>,
}

impl Program {
    pub fn all_steps(&self) -> impl Iterator<Item = &Step> {
        self.before.iter().chain(&self.steps).chain(&self.after)
    }

    /// Lists the pins that its steps watch, such as a `done`. A pin that is only returned holds a result.
    pub fn flags(&self) -> BTreeSet<&PinName> {
        let is_returned = |used: &PinUse| {
            let mut steps = self.all_steps();
            steps.any(|step| step.span == used.span && matches!(step.action, Action::Return(_)))
        };
        let watched = self.pins.iter().filter(|used| used.is_number && !used.is_driven);
        watched.filter(|used| !is_returned(used)).map(|used| &used.pin).collect()
    }

    /// Lists the inputs that its steps give bytes, or a number that is made of a buffer of `function`.
    pub fn data_pins(&self, function: &Function) -> Vec<&PinName> {
        let is_of_a_buffer = |value: &Expression| {
            let mut arguments = function.arguments.iter();
            arguments.any(|argument| value.reads(&Place::Argument(argument.name.clone())))
        };
        let mut pins = Vec::new();
        for step in self.all_steps() {
            match &step.action {
                Action::Drive { pin, .. } => pins.push(pin),
                Action::Set(values) => {
                    let of_buffers = values.iter().filter(|(_, value)| is_of_a_buffer(value));
                    pins.extend(of_buffers.map(|(pin, _)| pin));
                }
                _ => {}
            }
        }
        pins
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

impl Step {
    /// Tells whether it uses bytes of `place`.
    pub fn reads(&self, place: &Place) -> bool {
        let mut numbers = vec![&self.condition];
        let mut sources = Vec::new();
        match &self.action {
            Action::Set(values) => numbers.extend(values.iter().map(|(_, value)| value)),
            Action::Reset(value)
            | Action::Wait(value)
            | Action::Until(value)
            | Action::RefuseIf(value)
            | Action::Return(value) => {
                numbers.push(value);
            }
            Action::Poll { read, until } => numbers.extend([&read.address, until]),
            Action::Get(read) => numbers.push(&read.address),
            Action::Put(write) => {
                numbers.push(&write.address);
                for item in &write.items {
                    match item {
                        Item::Bytes(spans) => sources.extend(spans),
                        Item::Number { value, .. } => numbers.push(value),
                        Item::Word(_) => {}
                    }
                }
            }
            Action::Drive { bytes, .. }
            | Action::Copy { from: bytes, .. }
            | Action::Hash { of: bytes, .. } => sources.extend(bytes),
            Action::Xor { of, with, .. } => sources.extend(of.iter().chain(with)),
            Action::Pulse(_) | Action::Capture { .. } => {}
        }
        numbers.iter().any(|number| number.reads(place))
            || sources.iter().any(|span| span.reads(place))
    }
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
    /// Adds two byte strings bit by bit, as a host does that makes or joins shares.
    Xor {
        of: Vec<Span>,
        with: Vec<Span>,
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

impl Item {
    /// Lists the places that it fills in a `get`.
    pub fn places(&self) -> Vec<Place> {
        match self {
            Self::Bytes(spans) => spans.iter().map(|span| span.place.clone()).collect(),
            Self::Word(name) => vec![Place::Variable(name.clone())],
            Self::Number { .. } => Vec::new(),
        }
    }
}

/// Tells how many bytes `targets` can take from a pin of `bits` bits. A variable may be a number, which
/// takes a pin of any smaller width.
pub(crate) fn bytes_of_pin(bits: u32, targets: &[Span]) -> u32 {
    let may_be_number = matches!(targets, [Span { place: Place::Variable(_), .. }]);
    if may_be_number { bits.max(u64::BITS) } else { bits }.div_ceil(8)
}
