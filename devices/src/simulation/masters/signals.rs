//! Finds the pins of an AXI channel, and names the values of AXI's response signals.

use crate::cores::wiring::Bus;
use crate::ports::{Pin, Pins};

/// The response to an access that has succeeded.
pub(super) const OKAY: u64 = 0;

/// The response to an access that the slave refuses.
pub(super) const SLVERR: u64 = 2;

/// The signals of one channel of a bus.
pub(super) struct Signals<'a> {
    pins: &'a mut Pins,
    bus: &'a Bus,
    /// The start of each signal's name, such as `ar`.
    prefix: String,
}

impl<'a> Signals<'a> {
    /// Looks at `channel` of `bus`, which is `AR`, `R`, `AW`, `W` or `B`.
    pub fn of(pins: &'a mut Pins, bus: &'a Bus, channel: &str) -> Self {
        Self { pins, bus, prefix: channel.to_lowercase() }
    }

    /// Finds the pin of `field`, such as `valid`, if the core has it.
    pub fn optional(&self, field: &str) -> Option<Pin> {
        let port = self.bus.signals.get(&format!("{}{field}", self.prefix))?;
        Some(Pin::of_port(*port))
    }

    /// Finds the pin of `field`. If the core lacks it, the result is a placeholder that holds `default`.
    pub fn pin_or(&mut self, field: &str, default: u64) -> Pin {
        self.optional(field).unwrap_or_else(|| self.pins.add_placeholder(default))
    }

    /// Finds the pin of `field`. If the core lacks it, the result is a placeholder that holds 0.
    pub fn pin(&mut self, field: &str) -> Pin {
        self.pin_or(field, 0)
    }

    /// Counts the bytes of the data bus `data`.
    pub fn bytes_of(&self, data: Pin) -> u64 {
        u64::from(self.pins.bits(data) / 8)
    }
}
