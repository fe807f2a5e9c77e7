//! The memory behind a master's AW, W and B channels.
//!
//! A write takes effect only with its response, as AXI allows. So a read that does not wait for the
//! response may find the old bytes.

use std::collections::VecDeque;

use pqcha_runtime::Breach;

use super::address::{AddressChannel, Limits};
use super::burst::{Burst, align_down};
use super::signals::{OKAY, SLVERR, Signals};
use super::traffic::Time;
use super::traffic::Traffic;
use super::write_data::{Beat, WriteDataChannel};
use crate::cores::wiring::Bus;
use crate::ports::{Activity, Waiting};
use crate::ports::{Fault, fault};
use crate::ports::{Pin, Pins};
use crate::ports::{Stall, StallSource};
use crate::simulation::buffers::{Buffers, Store, strobed_lanes};

/// Without stalls, the memory takes this many beats ahead of their address.
const MAX_EARLY_BEATS: usize = 512;

/// The response to a burst whose beats have all arrived.
struct Response {
    id: u64,
    /// The earliest cycle in which it is offered.
    due: u64,
    /// How many of the queued stores belong to its burst.
    stores: usize,
    /// Whether it is an error. The stores are then dropped.
    fails: bool,
}

/// The pins of the B channel.
struct ResponsePins {
    valid: Pin,
    ready: Pin,
    id: Pin,
    response: Pin,
}

/// The write half of one master.
pub(super) struct WritePort {
    /// The name of the bus.
    pub name: String,
    /// The index of this master among those that write.
    index: usize,
    addresses: AddressChannel,
    data: WriteDataChannel,
    response_pins: ResponsePins,
    response_stall: Stall,
    /// The bursts that wait for data.
    bursts: VecDeque<Burst>,
    /// The beats that wait for their address.
    early_beats: VecDeque<Beat>,
    /// How many beats the first of `bursts` has received.
    beats_received: u64,
    /// How many stores the first of `bursts` has queued. A beat without strobes queues none.
    stores_queued: usize,
    /// The checked beats that wait for their response, in the order of `responses`.
    stores: VecDeque<Store>,
    /// The responses that the master has yet to take.
    responses: VecDeque<Response>,
    /// Whether BVALID is high.
    is_responding: bool,
    /// Whether nothing is under way and the pins show that. A cycle then needs only a look at
    /// AWVALID and WVALID.
    is_asleep: bool,
}

impl WritePort {
    /// Connects to `bus`. A master without BREADY takes every response at once.
    pub fn new(pins: &mut Pins, bus: &Bus, index: usize, limits: Limits) -> Self {
        let data = WriteDataChannel::new(pins, bus);
        let addresses = AddressChannel::new(pins, bus, "AW", data.bus_bytes, limits);
        let mut signals = Signals::of(pins, bus, "B");
        let response_pins = ResponsePins {
            valid: signals.pin("valid"),
            ready: signals.pin_or("ready", 1),
            id: signals.pin("id"),
            response: signals.pin("resp"),
        };
        Self {
            name: bus.name.clone(),
            index,
            addresses,
            data,
            response_pins,
            response_stall: Stall::default(),
            bursts: VecDeque::new(),
            early_beats: VecDeque::new(),
            beats_received: 0,
            stores_queued: 0,
            stores: VecDeque::new(),
            responses: VecDeque::new(),
            is_responding: false,
            is_asleep: false,
        }
    }

    pub fn begin_job(&mut self, stalls: &mut StallSource) {
        self.addresses.set_stalls(stalls);
        self.data.set_stalls(stalls);
        self.response_stall = stalls.next_channel();
        self.is_asleep = false;
    }

    #[inline]
    pub fn drive(&mut self, pins: &mut Pins, now: u64, buffers: &mut Buffers) {
        if self.is_asleep {
            return;
        }
        self.is_asleep = self.is_idle();
        self.addresses.drive(pins, self.bursts.len() + self.responses.len());
        // Like an interconnect, a memory that stalls takes no data before its address. The masters of
        // Vivado HLS 2019 deadlock if it does.
        let has_room = if self.data.has_stalls() {
            !self.bursts.is_empty()
        } else {
            self.early_beats.len() < MAX_EARLY_BEATS
        };
        self.data.drive(pins, has_room);
        if !self.is_responding {
            self.offer_response(pins, now, buffers);
        }
        pins.drive(self.response_pins.valid, self.is_responding);
    }

    /// Offers the next response if it is due, and carries out the stores of its burst.
    #[inline]
    fn offer_response(&mut self, pins: &mut Pins, now: u64, buffers: &mut Buffers) {
        let Some(response) = self.responses.front() else { return };
        if response.due > now {
            return;
        }
        if self.response_stall.is_holding() {
            self.response_stall.count_down();
            return;
        }
        for store in self.stores.drain(..response.stores) {
            if !response.fails {
                buffers.write(&store, self.index);
            }
        }
        pins.set(self.response_pins.response, if response.fails { SLVERR } else { OKAY });
        pins.set(self.response_pins.id, response.id);
        self.is_responding = true;
    }

    /// Samples all three channels. `buffers` is `None` while no job is running.
    #[inline]
    pub fn sample(
        &mut self,
        pins: &Pins,
        time: Time,
        buffers: Option<&Buffers>,
        activity: &mut Activity,
        traffic: &mut Traffic,
    ) -> Result<(), Fault> {
        let is_data_valid = self.data.is_valid(pins);
        if self.is_asleep && !is_data_valid && !self.addresses.is_valid(pins) {
            return Ok(());
        }
        self.is_asleep = false;
        // From a burst's address to its last beat, an interconnect takes no other master's data.
        let occupies_bus = !self.bursts.is_empty() || self.data.is_transferring(pins);
        traffic.used.cycles += u64::from(occupies_bus);
        self.sample_response(pins, activity);

        let new_burst = self.addresses.sample(pins, &self.name, activity)?;
        if new_burst.is_none() && !is_data_valid && !self.data.has_offer() {
            return Ok(());
        }
        let Some(buffers) = buffers else {
            return Err(self.fault(Breach::Interrupt, "it writes while no job is running".into()));
        };
        if let Some(burst) = new_burst {
            self.bursts.push_back(burst);
        }
        if let Some(beat) = self.data.sample(pins, time.now, &self.name, activity)? {
            self.early_beats.push_back(beat);
        }
        self.match_beats_to_bursts(time, buffers, traffic)
    }

    #[inline]
    fn sample_response(&mut self, pins: &Pins, activity: &mut Activity) {
        if self.responses.is_empty() || !pins.is_high(self.response_pins.ready) {
            return;
        }
        activity.is_writing = true;
        if !self.is_responding {
            activity.has_waited = true;
            return;
        }
        activity.has_transferred = true;
        self.is_responding = false;
        self.response_stall.draw_next();
        self.responses.pop_front();
        self.reorder();
    }

    /// Gives each beat its address, once both have arrived. A burst's last beat queues its response.
    fn match_beats_to_bursts(
        &mut self,
        time: Time,
        buffers: &Buffers,
        traffic: &mut Traffic,
    ) -> Result<(), Fault> {
        while let Some(&burst) = self.bursts.front()
            && let Some(beat) = self.early_beats.pop_front()
        {
            self.receive_beat(&burst, beat, buffers)?;
            if self.beats_received < burst.beats {
                continue;
            }
            self.responses.push_back(Response {
                id: burst.id,
                due: time.answer_due,
                stores: self.stores_queued,
                fails: traffic.count_burst(),
            });
            self.reorder();
            self.bursts.pop_front();
            self.beats_received = 0;
            self.stores_queued = 0;
        }
        Ok(())
    }

    /// Checks the next beat of `burst`, and queues its store.
    #[inline]
    fn receive_beat(&mut self, burst: &Burst, beat: Beat, buffers: &Buffers) -> Result<(), Fault> {
        let carried = burst.beat(self.beats_received);
        self.beats_received += 1;
        let number = self.beats_received;

        if let Some(last) = beat.last
            && last != (number == burst.beats)
        {
            let level = if last { "high" } else { "low" };
            let message = format!("WLAST is {level} in beat {number} of {}", burst.beats);
            return Err(self.fault(Breach::Burst, message));
        }
        let strobes = beat.strobes;
        if strobes == 0 {
            return Ok(());
        }
        let word_address = align_down(carried.start, self.data.bus_bytes);
        let lanes = strobed_lanes(strobes);
        let written = word_address + lanes.start as u64..word_address + lanes.end as u64;
        if written.start < carried.start || written.end > carried.end {
            let message =
                format!("WSTRB is {strobes:#x} in beat {number}, which carries only {carried:#x?}");
            return Err(self.fault(Breach::Burst, message));
        }
        let window = buffers
            .check_write(written)
            .map_err(|place| self.fault(Breach::Access, format!("it writes {place}")))?;

        let store = Store { window, word_address, strobes, data: beat.data, cycle: beat.cycle };
        self.stores.push_back(store);
        self.stores_queued += 1;
        Ok(())
    }

    /// May move a response with another id to the front, together with its stores. AXI allows that,
    /// and the memory does it only with stalls.
    fn reorder(&mut self) {
        if !self.response_stall.is_enabled() || self.is_responding {
            return;
        }
        let Some(first) = self.responses.front() else { return };
        let other_id = self.responses.iter().position(|response| response.id != first.id);
        if let Some(overtaker) = other_id
            && self.response_stall.draw_overtaking()
        {
            let responses = &mut self.responses.make_contiguous()[..=overtaker];
            let store_count = responses.iter().map(|response| response.stores).sum();
            let stores = &mut self.stores.make_contiguous()[..store_count];
            stores.rotate_right(responses[overtaker].stores);
            responses.rotate_right(1);
        }
    }

    /// Says what is unfinished, if anything is.
    pub fn waiting(&self) -> Option<Waiting<'_>> {
        if self.is_idle() {
            return None;
        }
        let mut states = Vec::new();
        let beats_announced: u64 = self.bursts.iter().map(|burst| burst.beats).sum();
        let beats_owed = beats_announced - self.beats_received;
        if beats_owed > 0 {
            states.push(format!("W owes {beats_owed} beats"));
        }
        if !self.early_beats.is_empty() {
            states.push(format!("AW owes the address of {} beats", self.early_beats.len()));
        }
        if self.has_offer() {
            states.push("a write is on offer".into());
        }
        if self.is_responding {
            states.push("B has a response, and BREADY is low".into());
        } else if !self.responses.is_empty() {
            states.push("B has yet to answer".into());
        }
        Some(Waiting { port: &self.name, state: states.join(", ") })
    }

    #[inline]
    fn is_idle(&self) -> bool {
        self.bursts.is_empty()
            && self.responses.is_empty()
            && self.early_beats.is_empty()
            && !self.has_offer()
    }

    #[inline]
    fn has_offer(&self) -> bool {
        self.addresses.has_offer() || self.data.has_offer()
    }

    fn fault(&self, breach: Breach, message: String) -> Fault {
        fault(breach, Some(&self.name), message)
    }
}
