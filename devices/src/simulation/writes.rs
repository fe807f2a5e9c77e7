//! The memory behind a master's AW, W and B channels.
//!
//! A write takes effect with its response, as AXI allows, so a read that does not wait for that may
//! find the old bytes.

use std::collections::VecDeque;

use crate::cores::wiring::Bus;
use pqcha_runtime::Breach;

use super::buffers::{Buffers, Store};
use super::burst::{Activity, AddressChannel, Burst, Rules, SLVERR, Traffic};
use super::model::{Model, Pin};
use super::stalls::{Random, Stall};
use super::{Fault, fault};

/// Beats that are taken before their address.
const EARLY_BEATS: usize = 512;

struct Beat {
    data: [u8; 64],
    strobes: u64,
    last: bool,
    cycle: u64,
}

impl Beat {
    /// Lanes without a strobe may change.
    fn is_same(&self, other: &Self) -> bool {
        let mut lanes = (0..64).filter(|lane| self.strobes >> lane & 1 == 1);
        (self.strobes, self.last) == (other.strobes, other.last)
            && lanes.all(|lane| self.data[lane] == other.data[lane])
    }
}

struct Response {
    id: u64,
    due: u64,
    stores: usize,
    fails: bool,
}

pub(super) struct Writes {
    pub port: String,
    /// Its place among the masters that write.
    index: usize,
    addresses: AddressChannel,
    valid: Pin,
    ready: Pin,
    data: Pin,
    strobes: Pin,
    last: Option<Pin>,
    response_valid: Pin,
    response_ready: Pin,
    response_id: Pin,
    response: Pin,
    data_stall: Stall,
    response_stall: Stall,
    /// On offer, and not yet taken.
    offered: Option<Beat>,
    /// Addresses that wait for data, and data that waits for its address.
    bursts: VecDeque<Burst>,
    beats: VecDeque<Beat>,
    /// Of the first of `bursts`: its beats so far, and how many of them write a byte.
    received: u64,
    kept: usize,
    stores: VecDeque<Store>,
    responses: VecDeque<Response>,
    is_answering: bool,
}

impl Writes {
    pub fn new(model: &mut Model, bus: &Bus, index: usize, rules: Rules) -> Self {
        let [valid, ready, data, response_valid, response_id, response] =
            ["wvalid", "wready", "wdata", "bvalid", "bid", "bresp"]
                .map(|it| model.signal(bus, it, 0));
        let bytes = data.bits() / 8;
        Self {
            port: bus.name.clone(),
            index,
            addresses: AddressChannel::new(model, bus, "AW", bytes.into(), rules),
            valid,
            ready,
            data,
            strobes: model.signal(bus, "wstrb", u64::MAX >> (64 - bytes)),
            last: bus.signals.get("wlast").map(|&port| model.pin(port)),
            response_valid,
            response_ready: model.signal(bus, "bready", 1),
            response_id,
            response,
            data_stall: Stall::default(),
            response_stall: Stall::default(),
            offered: None,
            bursts: VecDeque::new(),
            beats: VecDeque::new(),
            received: 0,
            kept: 0,
            stores: VecDeque::new(),
            responses: VecDeque::new(),
            is_answering: false,
        }
    }

    pub fn begin_job(&mut self, mut random: Option<&mut Random>) {
        for stall in [&mut self.addresses.stall, &mut self.data_stall, &mut self.response_stall] {
            *stall = Stall::new(random.as_deref_mut());
        }
    }

    #[inline]
    pub fn drive(&mut self, now: u64, buffers: &mut Buffers) {
        self.addresses.drive(self.bursts.len() + self.responses.len());
        // Like an interconnect, a memory that stalls takes no data before its address. The masters of
        // Vivado HLS 2019 deadlock if it does.
        let has_room = if self.data_stall.is_on() {
            !self.bursts.is_empty()
        } else {
            self.beats.len() < EARLY_BEATS
        };
        self.ready.drive(has_room && !self.data_stall.holds());
        if let Some(response) =
            self.responses.front().filter(|it| it.due <= now && !self.is_answering)
        {
            if self.response_stall.holds() {
                self.response_stall.pass();
            } else {
                let stores = self.stores.drain(..response.stores).filter(|_| !response.fails);
                stores.for_each(|store| buffers.write(&store, self.index));
                self.response.set(if response.fails { SLVERR } else { 0 });
                self.response_id.set(response.id);
                self.is_answering = true;
            }
        }
        self.response_valid.drive(self.is_answering);
    }

    /// Without `buffers`, no job is running. `due` is when a write that ends now is answered.
    #[inline]
    pub fn sample(
        &mut self,
        (now, due): (u64, u64),
        buffers: Option<&Buffers>,
        seen: &mut Activity,
        traffic: &mut Traffic,
    ) -> Result<(), Fault> {
        // From a burst's address to its last beat, an interconnect takes no other master's data.
        let is_beat = self.valid.is_high() && self.ready.is_high();
        traffic.used.cycles += u64::from(is_beat || !self.bursts.is_empty());
        if !self.responses.is_empty() && self.response_ready.is_high() {
            seen.writing = true;
            if self.is_answering {
                (self.is_answering, seen.any_transfer) = (false, true);
                self.response_stall.renew();
                self.responses.pop_front();
                self.reorder();
            } else {
                seen.waited = true;
            }
        }
        let burst = self.addresses.sample(&self.port, seen)?;
        if burst.is_none() && !self.valid.is_high() && self.offered.is_none() {
            return Ok(());
        }
        let buffers = buffers.ok_or_else(|| {
            fault(Breach::Interrupt, &self.port, "it writes while no job is running")
        })?;
        self.bursts.extend(burst);
        self.sample_data(now, seen)?;
        self.pair(due, buffers, traffic)
    }

    /// With stalls, a response may overtake those of another id.
    fn reorder(&mut self) {
        if !self.response_stall.is_on() || self.is_answering {
            return;
        }
        let first_id = self.responses.front().map(|response| response.id);
        let other = self.responses.iter().position(|response| Some(response.id) != first_id);
        if let Some(other) = other.filter(|_| self.response_stall.lets_overtake()) {
            let responses = &mut self.responses.make_contiguous()[..=other];
            let stores = responses.iter().map(|response| response.stores).sum();
            self.stores.make_contiguous()[..stores].rotate_right(responses[other].stores);
            responses.rotate_right(1);
        }
    }

    fn sample_data(&mut self, cycle: u64, seen: &mut Activity) -> Result<(), Fault> {
        let before = self.offered.take();
        if !self.valid.is_high() {
            return before.map_or(Ok(()), |_| {
                Err(fault(Breach::Handshake, &self.port, "WVALID fell before WREADY"))
            });
        }
        let beat = Beat {
            data: self.data.take(),
            strobes: self.strobes.get(),
            last: self.last.is_some_and(Pin::is_high),
            cycle,
        };
        if before.is_some_and(|before| !before.is_same(&beat)) {
            return Err(fault(
                Breach::Handshake,
                &self.port,
                "the W channel changed while it waited for WREADY",
            ));
        } else if self.ready.is_high() {
            (seen.any_transfer, seen.data_moved, seen.writing) = (true, true, true);
            self.data_stall.renew();
            self.beats.push_back(beat);
        } else {
            (self.offered, seen.waited, seen.writing) = (Some(beat), true, true);
            self.data_stall.pass();
        }
        Ok(())
    }

    /// Gives each beat its address, once both are there.
    fn pair(&mut self, due: u64, buffers: &Buffers, traffic: &mut Traffic) -> Result<(), Fault> {
        while let Some(&burst) = self.bursts.front()
            && let Some(Beat { data, strobes, last, cycle }) = self.beats.pop_front()
        {
            let bytes = burst.beat(self.received);
            self.received += 1;
            let (number, beats) = (self.received, burst.beats);
            if self.last.is_some() && last != (number == beats) {
                let level = if last { "high" } else { "low" };
                return Err(fault(
                    Breach::Burst,
                    &self.port,
                    format!("WLAST is {level} in beat {number} of {beats}"),
                ));
            }
            if strobes != 0 {
                let word = bytes.start & !(u64::from(self.data.bits() / 8) - 1);
                let strobed = word + u64::from(strobes.trailing_zeros())
                    ..word + u64::from(64 - strobes.leading_zeros());
                if strobed.start < bytes.start || strobed.end > bytes.end {
                    let message = format!(
                        "WSTRB is {strobes:#x} in beat {number}, which carries only {bytes:#x?}"
                    );
                    return Err(fault(Breach::Burst, &self.port, message));
                }
                let outside =
                    |place| fault(Breach::Access, &self.port, format!("it writes {place}"));
                let window = buffers.writable(strobed).map_err(outside)?;
                self.stores.push_back(Store { window, word, strobes, data, cycle });
                self.kept += 1;
            }
            if number == beats {
                let fails = traffic.begin_burst();
                self.responses.push_back(Response { id: burst.id, due, stores: self.kept, fails });
                self.reorder();
                self.bursts.pop_front();
                (self.received, self.kept) = (0, 0);
            }
        }
        Ok(())
    }

    /// What is unfinished, if anything is.
    pub fn waiting(&self) -> Option<String> {
        let owed = self.bursts.iter().map(|burst| burst.beats).sum::<u64>() - self.received;
        let states = [
            (owed > 0, format!("W owes {owed} beats")),
            (!self.beats.is_empty(), format!("AW owes the address of {} beats", self.beats.len())),
            (self.addresses.is_offering() || self.offered.is_some(), "a write is on offer".into()),
            (self.is_answering, "B has a response, and BREADY is low".into()),
            (!self.is_answering && !self.responses.is_empty(), "B has yet to answer".into()),
        ];
        let states: Vec<_> = states.into_iter().filter(|it| it.0).map(|it| it.1).collect();
        (!states.is_empty()).then(|| states.join(", "))
    }

    pub fn is_idle(&self) -> bool {
        let is_offering = self.addresses.is_offering() || self.offered.is_some();
        !is_offering && self.bursts.is_empty() && self.beats.is_empty() && self.responses.is_empty()
    }
}
