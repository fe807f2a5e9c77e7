//! The memory behind a master's AR and R channels.

use std::collections::VecDeque;

use crate::cores::wiring::Bus;
use pqcha_runtime::Breach;

use super::buffers::Buffers;
use super::burst::{Activity, AddressChannel, Burst, Rules, SLVERR, Traffic};
use super::model::{Model, Pin};
use super::stalls::{Random, Stall};
use super::{Fault, fault};

struct Read {
    burst: Burst,
    window: usize,
    /// The cycle of its first beat.
    due: u64,
    sent: u64,
    fails: bool,
}

pub(super) struct Reads {
    pub port: String,
    addresses: AddressChannel,
    valid: Pin,
    ready: Pin,
    data: Pin,
    last: Pin,
    id: Pin,
    response: Pin,
    stall: Stall,
    queue: VecDeque<Read>,
    is_offering: bool,
}

impl Reads {
    pub fn new(model: &mut Model, bus: &Bus, rules: Rules) -> Self {
        let [valid, ready, data, last, id, response] =
            ["rvalid", "rready", "rdata", "rlast", "rid", "rresp"]
                .map(|it| model.signal(bus, it, 0));
        let addresses = AddressChannel::new(model, bus, "AR", (data.bits() / 8).into(), rules);
        let (stall, queue) = Default::default();
        Self {
            port: bus.name.clone(),
            addresses,
            valid,
            ready,
            data,
            last,
            id,
            response,
            stall,
            queue,
            is_offering: false,
        }
    }

    /// What the last job has left unread belongs to no buffer of this one.
    pub fn begin_job(&mut self, mut random: Option<&mut Random>) {
        self.addresses.stall = Stall::new(random.as_deref_mut());
        self.stall = Stall::new(random);
        self.queue.iter_mut().for_each(|read| read.window = usize::MAX);
    }

    #[inline]
    pub fn drive(&mut self, now: u64, buffers: &Buffers) {
        self.addresses.drive(self.queue.len());
        if self.is_offering {
            return;
        }
        if let Some(read) = self.queue.front().filter(|read| read.due <= now) {
            if self.stall.holds() {
                self.stall.pass();
            } else {
                let length = self.data.bits() as usize / 8;
                let word = read.burst.beat(read.sent).start & !(length as u64 - 1);
                if read.fails {
                    self.data.put(&[buffers.filler; 64]);
                } else {
                    buffers.read(read.window, word, length, |bytes| self.data.put(bytes));
                }
                self.response.set(if read.fails { SLVERR } else { 0 });
                self.last.drive(read.sent + 1 == read.burst.beats);
                self.id.set(read.burst.id);
                self.is_offering = true;
            }
        }
        self.valid.drive(self.is_offering);
        // A core that looks at the data without RVALID should not find the last beat there.
        if !self.is_offering && self.stall.is_on() {
            self.data.put(&[buffers.filler; 64]);
        }
    }

    /// Without `buffers`, no job is running. `due` is when a read that is taken now has its first beat.
    #[inline]
    pub fn sample(
        &mut self,
        due: u64,
        buffers: Option<&Buffers>,
        seen: &mut Activity,
        traffic: &mut Traffic,
    ) -> Result<(), Fault> {
        traffic.used.cycles += u64::from(self.is_offering);
        if let Some(read) = self.queue.front_mut().filter(|_| self.ready.is_high()) {
            seen.reading = true;
            if self.is_offering {
                (self.is_offering, seen.any_transfer, seen.data_moved) = (false, true, true);
                self.stall.renew();
                read.sent += 1;
                if read.sent == read.burst.beats {
                    self.queue.pop_front();
                }
                self.reorder();
            } else {
                seen.waited = true;
            }
        }
        match self.addresses.sample(&self.port, seen)? {
            Some(burst) => self.accept(burst, due, buffers, traffic.begin_burst()),
            None => Ok(()),
        }
    }

    /// With stalls, the next beat may be of another id than the last, even within a burst.
    #[inline]
    fn reorder(&mut self) {
        if !self.stall.is_on() || self.is_offering {
            return;
        }
        let first_id = self.queue.front().map(|read| read.burst.id);
        if let Some(other) = self.queue.iter().position(|read| Some(read.burst.id) != first_id)
            && self.stall.lets_overtake()
        {
            self.queue.make_contiguous()[..=other].rotate_right(1);
        }
    }

    fn accept(
        &mut self,
        burst: Burst,
        due: u64,
        buffers: Option<&Buffers>,
        fails: bool,
    ) -> Result<(), Fault> {
        let buffers = buffers.ok_or_else(|| {
            fault(Breach::Interrupt, &self.port, "it reads while no job is running")
        })?;
        let window = buffers
            .readable(burst.ends())
            .map_err(|place| fault(Breach::Access, &self.port, format!("it reads {place}")))?;
        self.queue.push_back(Read { burst, window, due, sent: 0, fails });
        self.reorder();
        Ok(())
    }

    pub fn waiting(&self) -> Option<String> {
        let beats: u64 = self.queue.iter().map(|read| read.burst.beats - read.sent).sum();
        (beats > 0).then(|| format!("R has {beats} beats to give, and RREADY is low"))
    }
}
