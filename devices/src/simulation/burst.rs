//! AXI4's address channels, and the addresses of a burst (ARM IHI 0022, A3.2 and A3.4).

use std::ops::Range;

use crate::cores::manifest::Manifest;
use crate::cores::wiring::Bus;
use pqcha_runtime::{Breach, ChannelUse};

use super::model::{Model, Pin};
use super::stalls::Stall;
use super::{Fault, fault};

const FIXED: u64 = 0;
const INCR: u64 = 1;
const WRAP: u64 = 2;

/// The response to an access that the memory refuses.
pub(super) const SLVERR: u64 = 2;

/// What the memory allows a core's masters.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    /// Bursts that a channel takes before it has answered the first.
    pub outstanding: usize,
    /// The SmartConnect before a card's memory answers every FIXED burst with DECERR.
    pub refuses_fixed: bool,
}

impl Rules {
    pub fn of(manifest: &Manifest) -> Self {
        Self {
            outstanding: manifest.outstanding.map_or(64, |count| count as usize),
            refuses_fixed: manifest.is_for_card(),
        }
    }
}

/// One direction of all masters in one job.
#[derive(Clone, Copy, Default)]
pub(super) struct Traffic {
    pub used: ChannelUse,
    /// The number of the burst that is answered with an error.
    pub failing: Option<u64>,
}

impl Traffic {
    /// Counts a burst, and tells whether it fails.
    pub fn begin_burst(&mut self) -> bool {
        self.used.bursts += 1;
        self.failing == Some(self.used.bursts)
    }
}

/// What the masters did in one cycle.
#[derive(Clone, Copy, Default)]
pub(super) struct Activity {
    pub any_transfer: bool,
    pub data_moved: bool,
    /// The core was ready for something that the memory had not yet done.
    pub waited: bool,
    /// Data moved or was waited for, in that direction.
    pub reading: bool,
    pub writing: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Burst {
    pub id: u64,
    pub address: u64,
    pub beats: u64,
    /// Bytes of a beat.
    size: u64,
    kind: u64,
}

impl Burst {
    /// The bytes that beat `index` carries. Only a first beat can be unaligned.
    #[inline]
    pub fn beat(&self, index: u64) -> Range<u64> {
        let aligned = self.address & !(self.size - 1);
        let start = match self.kind {
            INCR if index > 0 => aligned + index * self.size,
            WRAP => {
                let mask = self.beats * self.size - 1;
                aligned & !mask | (aligned + index * self.size) & mask
            }
            _ => self.address,
        };
        start..(start & !(self.size - 1)) + self.size
    }

    /// Its lowest and its highest beat.
    pub fn ends(&self) -> [Range<u64>; 2] {
        let lowest = if self.kind == WRAP {
            self.address & !(self.beats * self.size - 1)
        } else {
            self.address
        };
        let straight = Self { address: lowest, ..*self };
        [straight.beat(0), straight.beat(self.beats - 1)]
    }

    /// Why AXI4 forbids it on a bus of `bus` bytes.
    fn objection(&self, bus: u64) -> Option<String> {
        Some(match self.kind {
            _ if self.size > bus => format!("has beats of {} bytes on a bus of {bus}", self.size),
            FIXED if self.beats > 16 => "is FIXED, and longer than 16 beats".into(),
            WRAP if ![2, 4, 8, 16].contains(&self.beats) => {
                "is WRAP, and not 2, 4, 8 or 16 beats long".into()
            }
            WRAP if !self.address.is_multiple_of(self.size) => "is WRAP, and not aligned".into(),
            3 => "has the reserved type 3".into(),
            _ if self.beats > 256 => "is longer than 256 beats".into(),
            _ if self.address > u64::MAX - (1 << 16) => {
                "is at the very end of the address space".into()
            }
            INCR if (self.ends()[1].end - 1) >> 12 != self.address >> 12 => {
                "crosses a 4 KiB boundary".into()
            }
            _ => return None,
        })
    }
}

/// AR or AW, from the memory's side.
pub(super) struct AddressChannel {
    name: &'static str,
    valid: Pin,
    ready: Pin,
    /// The id, address, length, size and type.
    fields: [Pin; 5],
    bus_bytes: u64,
    rules: Rules,
    pub stall: Stall,
    /// On offer, and not yet taken.
    offered: Option<Burst>,
}

impl AddressChannel {
    /// A master without bursts, as on AXI4-Lite, moves one whole word each time.
    pub fn new(
        model: &mut Model,
        bus: &Bus,
        name: &'static str,
        bus_bytes: u64,
        rules: Rules,
    ) -> Self {
        let mut pin =
            |field: &str, default| model.signal(bus, &(name.to_lowercase() + field), default);
        let defaults = [
            ("id", 0),
            ("addr", 0),
            ("len", 0),
            ("size", bus_bytes.ilog2().into()),
            ("burst", INCR),
        ];
        let fields = defaults.map(|(field, default)| pin(field, default));
        let (valid, ready) = (pin("valid", 0), pin("ready", 0));
        Self {
            name,
            valid,
            ready,
            fields,
            bus_bytes,
            rules,
            stall: Stall::default(),
            offered: None,
        }
    }

    pub fn is_offering(&self) -> bool {
        self.offered.is_some()
    }

    #[inline]
    pub fn drive(&self, unanswered: usize) {
        self.ready.drive(unanswered < self.rules.outstanding && !self.stall.holds());
    }

    /// The burst that is taken in this cycle.
    #[inline]
    pub fn sample(&mut self, port: &str, seen: &mut Activity) -> Result<Option<Burst>, Fault> {
        if self.valid.is_high() || self.offered.is_some() {
            self.sample_offer(port, seen)
        } else {
            Ok(None)
        }
    }

    fn sample_offer(&mut self, port: &str, seen: &mut Activity) -> Result<Option<Burst>, Fault> {
        let name = self.name;
        if !self.valid.is_high() {
            return Err(fault(
                Breach::Handshake,
                port,
                format!("{name}VALID fell before {name}READY"),
            ));
        }
        let [id, address, len, size, kind] = self.fields.map(Pin::get);
        let burst = Burst {
            id,
            address,
            beats: len.saturating_add(1),
            size: 1 << (size & 7),
            kind: kind & 3,
        };
        if self.offered.take().is_some_and(|before| before != burst) {
            let message = format!("the {name} channel changed while it waited for {name}READY");
            return Err(fault(Breach::Handshake, port, message));
        } else if !self.ready.is_high() {
            (self.offered, seen.waited) = (Some(burst), true);
            self.stall.pass();
            return Ok(None);
        }
        self.stall.renew();
        seen.any_transfer = true;
        let on_card = (burst.kind == FIXED && self.rules.refuses_fixed)
            .then(|| "is FIXED, which a card's interconnect answers with DECERR".into());
        burst.objection(self.bus_bytes).or(on_card).map_or(Ok(Some(burst)), |objection| {
            let message =
                format!("the {name} burst of {} beats at {address:#x} {objection}", burst.beats);
            Err(fault(Breach::Burst, port, message))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn burst(kind: u64, address: u64, beats: u64, size: u64) -> Burst {
        Burst { id: 0, address, beats, size, kind }
    }

    #[test]
    fn beats_have_the_addresses_of_the_specification() {
        let beats = |it: Burst| (0..it.beats).map(|index| it.beat(index)).collect::<Vec<_>>();
        assert_eq!(beats(burst(INCR, 7, 3, 4)), [7..8, 8..12, 12..16]);
        assert_eq!(
            beats(burst(WRAP, 0x24, 4, 4)),
            [0x24..0x28, 0x28..0x2c, 0x2c..0x30, 0x20..0x24]
        );
        assert_eq!(beats(burst(FIXED, 5, 2, 4)), [5..8, 5..8]);
        assert_eq!(burst(WRAP, 0x24, 4, 4).ends(), [0x20..0x24, 0x2c..0x30]);
    }

    #[test]
    fn a_burst_may_end_at_a_page_and_not_cross_one() {
        for legal in [
            burst(INCR, 0xf00, 32, 8),
            burst(INCR, 0xfff, 1, 8),
            burst(FIXED, 0xff8, 16, 8),
            burst(WRAP, 0xff8, 16, 8),
        ] {
            assert_eq!(legal.objection(8), None);
        }
        for illegal in [
            burst(INCR, 0xf00, 33, 8),
            burst(INCR, 0xfff, 2, 1),
            burst(INCR, 0, 1, 16),
            burst(FIXED, 0, 17, 8),
            burst(WRAP, 0, 3, 8),
            burst(WRAP, 4, 4, 8),
            burst(3, 0, 1, 8),
            burst(INCR, u64::MAX, 2, 8),
        ] {
            assert!(illegal.objection(8).is_some());
        }
    }
}
