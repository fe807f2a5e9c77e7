//! The memory behind a master's AR and R channels.

use std::collections::VecDeque;

use pqcha_runtime::Breach;

use super::address::{AddressChannel, Limits};
use super::burst::{Burst, align_down};
use super::signals::{OKAY, SLVERR, Signals};
use super::traffic::Time;
use super::traffic::Traffic;
use crate::cores::wiring::Bus;
use crate::ports::{Activity, Waiting};
use crate::ports::{Fault, fault};
use crate::ports::{MAX_BUS_BYTES, Pin, Pins};
use crate::ports::{Stall, StallSource};
use crate::simulation::buffers::Buffers;

/// A burst that the memory has accepted, and has not yet sent completely.
struct PendingRead {
    burst: Burst,
    /// The window of the job's buffers that it reads. It is `None` once that job is over.
    window: Option<usize>,
    /// The earliest cycle for its first beat.
    due: u64,
    beats_sent: u64,
    /// Whether it is answered with an error.
    fails: bool,
}

/// The pins of the R channel.
struct DataPins {
    valid: Pin,
    ready: Pin,
    data: Pin,
    last: Pin,
    id: Pin,
    response: Pin,
}

/// The read half of one master.
pub(super) struct ReadPort {
    /// The name of the bus.
    name: String,
    bus_bytes: u64,
    addresses: AddressChannel,
    channel: DataPins,
    data_stall: Stall,
    /// The accepted bursts. The next beat comes from the first.
    pending: VecDeque<PendingRead>,
    /// Whether RVALID is high.
    is_offering: bool,
    /// Whether nothing is under way and the pins show that. A cycle then needs only a look at ARVALID.
    is_asleep: bool,
}

impl ReadPort {
    pub fn new(pins: &mut Pins, bus: &Bus, limits: Limits) -> Self {
        let mut signals = Signals::of(pins, bus, "R");
        let channel = DataPins {
            valid: signals.pin("valid"),
            ready: signals.pin("ready"),
            data: signals.pin("data"),
            last: signals.pin("last"),
            id: signals.pin("id"),
            response: signals.pin("resp"),
        };
        let bus_bytes = signals.bytes_of(channel.data);
        Self {
            name: bus.name.clone(),
            bus_bytes,
            addresses: AddressChannel::new(pins, bus, "AR", bus_bytes, limits),
            channel,
            data_stall: Stall::default(),
            pending: VecDeque::new(),
            is_offering: false,
            is_asleep: false,
        }
    }

    pub fn begin_job(&mut self, stalls: &mut StallSource) {
        self.addresses.set_stalls(stalls);
        self.data_stall = stalls.next_channel();
        self.is_asleep = false;
        // What the last job has left unread belongs to no buffer of this one.
        for read in &mut self.pending {
            read.window = None;
        }
    }

    #[inline]
    pub fn drive(&mut self, pins: &mut Pins, now: u64, buffers: &Buffers) {
        if self.is_asleep {
            return;
        }
        self.is_asleep = self.pending.is_empty() && !self.addresses.has_offer();
        self.addresses.drive(pins, self.pending.len());
        if self.is_offering {
            return;
        }
        if let Some(read) = self.pending.front()
            && read.due <= now
        {
            if self.data_stall.is_holding() {
                self.data_stall.count_down();
            } else {
                self.drive_next_beat(pins, read, buffers);
                self.is_offering = true;
            }
        }
        pins.drive(self.channel.valid, self.is_offering);
        // A core that looks at the data without RVALID should not find the last beat there.
        if !self.is_offering && self.data_stall.is_enabled() {
            self.drive_filler(pins, buffers);
        }
    }

    #[inline]
    fn drive_next_beat(&self, pins: &mut Pins, read: &PendingRead, buffers: &Buffers) {
        let channel = &self.channel;
        if read.fails {
            self.drive_filler(pins, buffers);
        } else {
            let word_address = align_down(read.burst.beat(read.beats_sent).start, self.bus_bytes);
            let length = self.bus_bytes as usize;
            buffers
                .read(read.window, word_address, length, |word| pins.set_bytes(channel.data, word));
        }
        pins.set(channel.response, if read.fails { SLVERR } else { OKAY });
        pins.drive(channel.last, read.beats_sent + 1 == read.burst.beats);
        pins.set(channel.id, read.burst.id);
    }

    #[inline]
    fn drive_filler(&self, pins: &mut Pins, buffers: &Buffers) {
        pins.set_bytes(self.channel.data, &[buffers.filler; MAX_BUS_BYTES]);
    }

    /// Samples both channels. `buffers` is `None` while no job is running.
    #[inline]
    pub fn sample(
        &mut self,
        pins: &Pins,
        time: Time,
        buffers: Option<&Buffers>,
        activity: &mut Activity,
        traffic: &mut Traffic,
    ) -> Result<(), Fault> {
        if self.is_asleep && !self.addresses.is_valid(pins) {
            return Ok(());
        }
        self.is_asleep = false;
        traffic.used.cycles += u64::from(self.is_offering);
        self.sample_data(pins, activity);
        match self.addresses.sample(pins, &self.name, activity)? {
            Some(burst) => self.accept(burst, time, buffers, traffic),
            None => Ok(()),
        }
    }

    #[inline]
    fn sample_data(&mut self, pins: &Pins, activity: &mut Activity) {
        let Some(read) = self.pending.front_mut() else { return };
        if !pins.is_high(self.channel.ready) {
            return;
        }
        activity.is_reading = true;
        if !self.is_offering {
            activity.has_waited = true;
            return;
        }
        activity.has_transferred = true;
        activity.has_moved_data = true;
        self.is_offering = false;
        self.data_stall.draw_next();
        read.beats_sent += 1;
        if read.beats_sent == read.burst.beats {
            self.pending.pop_front();
        }
        self.reorder();
    }

    /// Checks a new burst against the job's buffers, and queues it.
    fn accept(
        &mut self,
        burst: Burst,
        time: Time,
        buffers: Option<&Buffers>,
        traffic: &mut Traffic,
    ) -> Result<(), Fault> {
        let port = Some(self.name.as_str());
        let Some(buffers) = buffers else {
            return Err(fault(Breach::Interrupt, port, "it reads while no job is running"));
        };
        let window = buffers
            .check_read(burst.lowest_beat(), burst.highest_beat())
            .map_err(|place| fault(Breach::Access, port, format!("it reads {place}")))?;
        self.pending.push_back(PendingRead {
            burst,
            window: Some(window),
            due: time.answer_due,
            beats_sent: 0,
            fails: traffic.count_burst(),
        });
        self.reorder();
        Ok(())
    }

    /// May move a burst with another id to the front, even in the middle of the first burst. AXI
    /// allows that, and the memory does it only with stalls.
    #[inline]
    fn reorder(&mut self) {
        if !self.data_stall.is_enabled() || self.is_offering {
            return;
        }
        let Some(first) = self.pending.front() else { return };
        let other_id = self.pending.iter().position(|read| read.burst.id != first.burst.id);
        if let Some(overtaker) = other_id
            && self.data_stall.draw_overtaking()
        {
            self.pending.make_contiguous()[..=overtaker].rotate_right(1);
        }
    }

    /// Says what is unfinished, if anything is.
    pub fn waiting(&self) -> Option<Waiting<'_>> {
        let beats: u64 = self.pending.iter().map(|read| read.burst.beats - read.beats_sent).sum();
        if beats == 0 {
            return None;
        }
        let state = format!("R has {beats} beats to give, and RREADY is low");
        Some(Waiting { port: &self.name, state })
    }
}
