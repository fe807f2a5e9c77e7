//! The memory's side of an AR or AW channel (ARM IHI 0022, A3.2).

use pqcha_runtime::Breach;

use super::burst::{Burst, BurstType};
use super::signals::Signals;
use crate::cores::manifest::Manifest;
use crate::cores::wiring::Bus;
use crate::ports::Activity;
use crate::ports::{Fault, fault};
use crate::ports::{Pin, Pins};
use crate::ports::{Stall, StallSource};

/// A channel takes this many bursts before it has answered one, unless the manifest gives a number.
const DEFAULT_OUTSTANDING: usize = 64;

/// What the memory allows a core's masters, beyond the rules of AXI4.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// How many bursts a channel takes before it has answered the first.
    outstanding: usize,
    /// Whether FIXED bursts are refused. The SmartConnect before a card's memory answers each with
    /// DECERR.
    refuses_fixed: bool,
}

impl Limits {
    pub fn of(manifest: &Manifest) -> Self {
        Self {
            outstanding: manifest.outstanding.map_or(DEFAULT_OUTSTANDING, |count| count as usize),
            refuses_fixed: manifest.is_for_card(),
        }
    }
}

pub(super) struct AddressChannel {
    /// `AR` or `AW`.
    name: &'static str,
    valid: Pin,
    ready: Pin,
    id: Pin,
    address: Pin,
    length: Pin,
    size: Pin,
    burst_type: Pin,
    /// The width of the data bus that the bursts use.
    bus_bytes: u64,
    limits: Limits,
    stall: Stall,
    /// The burst that the master offered in the last cycle, if it was not taken.
    offered: Option<Burst>,
}

impl AddressChannel {
    /// Connects to the channel `name` of `bus`. A master without the signals for bursts, as on
    /// AXI4-Lite, moves one whole word in each transfer.
    pub fn new(
        pins: &mut Pins,
        bus: &Bus,
        name: &'static str,
        bus_bytes: u64,
        limits: Limits,
    ) -> Self {
        let mut signals = Signals::of(pins, bus, name);
        Self {
            name,
            valid: signals.pin("valid"),
            ready: signals.pin("ready"),
            id: signals.pin("id"),
            address: signals.pin("addr"),
            length: signals.pin("len"),
            size: signals.pin_or("size", bus_bytes.ilog2().into()),
            burst_type: signals.pin_or("burst", BurstType::Incr as u64),
            bus_bytes,
            limits,
            stall: Stall::default(),
            offered: None,
        }
    }

    pub fn set_stalls(&mut self, stalls: &mut StallSource) {
        self.stall = stalls.next_channel();
    }

    #[inline]
    pub fn is_valid(&self, pins: &Pins) -> bool {
        pins.is_high(self.valid)
    }

    /// Tells whether a burst has been offered and not yet taken.
    #[inline]
    pub fn has_offer(&self) -> bool {
        self.offered.is_some()
    }

    /// Drives READY, given how many bursts the memory has taken and not yet answered.
    #[inline]
    pub fn drive(&self, pins: &mut Pins, outstanding: usize) {
        let has_room = outstanding < self.limits.outstanding;
        pins.drive(self.ready, has_room && !self.stall.is_holding());
    }

    /// Returns the burst that is taken in this cycle, if there is one. `port` names the bus in a fault.
    #[inline]
    pub fn sample(
        &mut self,
        pins: &Pins,
        port: &str,
        activity: &mut Activity,
    ) -> Result<Option<Burst>, Fault> {
        if !self.is_valid(pins) && !self.has_offer() {
            return Ok(None);
        }
        self.sample_offer(pins, port, activity)
    }

    fn sample_offer(
        &mut self,
        pins: &Pins,
        port: &str,
        activity: &mut Activity,
    ) -> Result<Option<Burst>, Fault> {
        let name = self.name;
        if !self.is_valid(pins) {
            let message = format!("{name}VALID fell before {name}READY");
            return Err(fault(Breach::Handshake, Some(port), message));
        }
        let burst = self.read_burst(pins);
        if self.offered.take().is_some_and(|earlier| earlier != burst) {
            let message = format!("the {name} channel changed while it waited for {name}READY");
            return Err(fault(Breach::Handshake, Some(port), message));
        }
        if !pins.is_high(self.ready) {
            self.offered = Some(burst);
            self.stall.count_down();
            activity.has_waited = true;
            return Ok(None);
        }
        self.stall.draw_next();
        activity.has_transferred = true;
        if let Err(cause) = self.check(&burst) {
            let Burst { beats, address, .. } = burst;
            let message = format!("the {name} burst of {beats} beats at {address:#x} {cause}");
            return Err(fault(Breach::Burst, Some(port), message));
        }
        Ok(Some(burst))
    }

    fn read_burst(&self, pins: &Pins) -> Burst {
        Burst {
            id: pins.get(self.id),
            address: pins.get(self.address),
            beats: pins.get(self.length).saturating_add(1),
            beat_bytes: 1 << (pins.get(self.size) & 0b111),
            kind: BurstType::decode(pins.get(self.burst_type)),
        }
    }

    /// Checks `burst` against the rules of AXI4 and the memory's limits.
    fn check(&self, burst: &Burst) -> Result<(), String> {
        burst.check(self.bus_bytes)?;
        if burst.kind == BurstType::Fixed && self.limits.refuses_fixed {
            return Err("is FIXED, which a card's interconnect answers with DECERR".into());
        }
        Ok(())
    }
}
