//! The memory's side of a W channel.

use pqcha_runtime::Breach;

use super::signals::Signals;
use crate::cores::wiring::Bus;
use crate::ports::Activity;
use crate::ports::{Fault, fault};
use crate::ports::{MAX_BUS_BYTES, Pin, Pins};
use crate::ports::{Stall, StallSource};
use crate::simulation::buffers::BeatData;

/// What a master sends in one transfer on W.
pub(super) struct Beat {
    pub data: BeatData,
    pub strobes: u64,
    /// The level of WLAST, if the master has that signal.
    pub last: Option<bool>,
    /// The cycle in which it was sampled, counted from power-up.
    pub cycle: u64,
}

impl Beat {
    /// Tells whether `other` writes the same. A byte lane without its strobe may differ.
    fn writes_same_as(&self, other: &Self) -> bool {
        let mut strobed_lanes = (0..MAX_BUS_BYTES).filter(|lane| self.strobes >> lane & 1 == 1);
        self.strobes == other.strobes
            && self.last == other.last
            && strobed_lanes.all(|lane| self.data[lane] == other.data[lane])
    }
}

pub(super) struct WriteDataChannel {
    pub bus_bytes: u64,
    valid: Pin,
    ready: Pin,
    data: Pin,
    strobes: Pin,
    last: Option<Pin>,
    stall: Stall,
    /// The beat that the master offered in the last cycle, if it was not taken.
    offered: Option<Beat>,
}

impl WriteDataChannel {
    /// Connects to the W channel of `bus`. A master without WSTRB writes every byte lane.
    pub fn new(pins: &mut Pins, bus: &Bus) -> Self {
        let mut signals = Signals::of(pins, bus, "W");
        let data = signals.pin("data");
        let bus_bytes = signals.bytes_of(data);
        let all_lanes = u64::MAX >> (MAX_BUS_BYTES as u64 - bus_bytes);
        Self {
            bus_bytes,
            valid: signals.pin("valid"),
            ready: signals.pin("ready"),
            data,
            strobes: signals.pin_or("strb", all_lanes),
            last: signals.optional("last"),
            stall: Stall::default(),
            offered: None,
        }
    }

    pub fn set_stalls(&mut self, stalls: &mut StallSource) {
        self.stall = stalls.next_channel();
    }

    #[inline]
    pub fn has_stalls(&self) -> bool {
        self.stall.is_enabled()
    }

    #[inline]
    pub fn is_valid(&self, pins: &Pins) -> bool {
        pins.is_high(self.valid)
    }

    /// Tells whether a beat is taken in this cycle.
    #[inline]
    pub fn is_transferring(&self, pins: &Pins) -> bool {
        self.is_valid(pins) && pins.is_high(self.ready)
    }

    /// Tells whether a beat has been offered and not yet taken.
    #[inline]
    pub fn has_offer(&self) -> bool {
        self.offered.is_some()
    }

    /// Drives WREADY, given whether the memory has room for a beat.
    #[inline]
    pub fn drive(&self, pins: &mut Pins, has_room: bool) {
        pins.drive(self.ready, has_room && !self.stall.is_holding());
    }

    /// Returns the beat that is taken in the cycle `now`, if there is one. `port` names the bus in a
    /// fault.
    #[inline]
    pub fn sample(
        &mut self,
        pins: &Pins,
        now: u64,
        port: &str,
        activity: &mut Activity,
    ) -> Result<Option<Beat>, Fault> {
        if !self.is_valid(pins) {
            if self.has_offer() {
                return Err(fault(Breach::Handshake, Some(port), "WVALID fell before WREADY"));
            }
            return Ok(None);
        }
        let beat = Beat {
            data: Box::new(pins.get_bytes(self.data).into()),
            strobes: pins.get(self.strobes),
            last: self.last.map(|pin| pins.is_high(pin)),
            cycle: now,
        };
        if self.offered.as_ref().is_some_and(|earlier| !earlier.writes_same_as(&beat)) {
            let message = "the W channel changed while it waited for WREADY";
            return Err(fault(Breach::Handshake, Some(port), message));
        }
        activity.is_writing = true;
        if !pins.is_high(self.ready) {
            self.offered = Some(beat);
            self.stall.count_down();
            activity.has_waited = true;
            return Ok(None);
        }
        self.offered = None;
        self.stall.draw_next();
        activity.has_transferred = true;
        activity.has_moved_data = true;
        Ok(Some(beat))
    }
}
