//! The description of a kind of channel, and what its model is made from.

use std::collections::BTreeMap;

use super::pins::Pins;
use super::port::{Channel, Direction};
use super::wire::Wire;

/// One row of the table of kinds.
pub(crate) struct Kind {
    /// The value of `kind` in a manifest.
    pub name: &'static str,
    pub signals: &'static [Signal],
    /// The names of the numbers that a manifest may give it.
    pub options: &'static [&'static str],
    pub addressing: Addressing,
    /// Makes the model of one channel.
    pub connect: fn(Connection<'_>) -> Box<dyn Channel>,
}

/// What the address of a transfer counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Addressing {
    /// There are no addresses.
    None,
    Words,
    /// It counts bytes, and a word may be narrower than the bus.
    Bytes,
}

/// One signal of a kind of channel.
pub(crate) struct Signal {
    /// Its name in a manifest, and then the other names that its port may end in.
    pub names: &'static [&'static str],
    /// Whether it is an input of the core.
    pub is_input: bool,
    pub is_required: bool,
    /// The direction of the script's transfers whose data it carries, if it carries any.
    pub carries: Option<Direction>,
    pub is_address: bool,
    /// The name of the signal without which it means nothing, if there is one.
    pub valid: Option<&'static str>,
}

impl Signal {
    /// Describes an input of the core that a channel must have.
    pub const fn input(names: &'static [&'static str]) -> Self {
        Self {
            names,
            is_input: true,
            is_required: true,
            carries: None,
            is_address: false,
            valid: None,
        }
    }

    /// Describes an output of the core that a channel must have.
    pub const fn output(names: &'static [&'static str]) -> Self {
        Self { is_input: false, ..Self::input(names) }
    }

    pub const fn optional(self) -> Self {
        Self { is_required: false, ..self }
    }

    /// Marks it as data. A script writes what the core takes in, and reads what it gives out.
    pub const fn data(self) -> Self {
        let direction = if self.is_input { Direction::Write } else { Direction::Read };
        Self { carries: Some(direction), ..self }
    }

    pub const fn address(self) -> Self {
        Self { is_address: true, ..self }
    }

    /// Says that it means something only while the signal `valid` is active.
    pub const fn only_with(self, valid: &'static str) -> Self {
        Self { valid: Some(valid), ..self }
    }

    pub fn name(&self) -> &'static str {
        self.names[0]
    }
}

/// The wire of each signal that a core has, by the signal's name.
pub(crate) type Wires = BTreeMap<String, Wire>;

/// The options that a manifest gives a channel, by their names.
pub(crate) type Options = BTreeMap<String, u32>;

/// One channel of one model of a core.
pub(crate) struct Connection<'a> {
    /// What messages call the channel.
    pub name: &'a str,
    pub pins: &'a mut Pins,
    pub wires: &'a Wires,
    pub options: &'a Options,
}

impl Connection<'_> {
    /// Finds the wire of `signal`, if the core has it.
    pub fn optional(&self, signal: &str) -> Option<Wire> {
        self.wires.get(signal).copied()
    }

    /// Finds the wire of `signal`. If the core lacks it, the result is a placeholder that holds `default`.
    pub fn wire_or(&mut self, signal: &str, default: u64) -> Wire {
        let placeholder = || Wire::whole(self.pins.add_placeholder(default), u64::BITS);
        self.wires.get(signal).copied().unwrap_or_else(placeholder)
    }

    /// Finds the wire of `signal`. If the core lacks it, the result is a placeholder that holds 0.
    pub fn wire(&mut self, signal: &str) -> Wire {
        self.wire_or(signal, 0)
    }

    /// Sets the input `signal` to `value` for good, if the core has it.
    pub fn tie(&mut self, signal: &str, value: u64) {
        if let Some(wire) = self.optional(signal) {
            wire.set(self.pins, value);
        }
    }

    pub fn option_or(&self, name: &str, default: u32) -> u32 {
        self.options.get(name).copied().unwrap_or(default)
    }
}
