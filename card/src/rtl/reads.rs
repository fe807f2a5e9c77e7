//! The memory behind a master's AR and R channels.

use std::collections::VecDeque;

use pqcha_cores::wiring::Bus;
use pqcha_runtime::Breach;

use super::buffers::Buffers;
use super::burst::{Activity, AddressChannel, Burst, OUTSTANDING};
use super::model::{Model, Pin};
use super::stalls::{Random, Stall};
use super::{Fault, fault};

struct Read {
    burst: Burst,
    window: usize,
    /// The cycle of its first beat.
    due: u64,
    sent: u64,
}

pub(super) struct Reads {
    pub port: String,
    addresses: AddressChannel,
    valid: Pin,
    ready: Pin,
    data: Pin,
    last: Pin,
    id: Pin,
    stall: Stall,
    queue: VecDeque<Read>,
    is_offering: bool,
}

impl Reads {
    pub fn new(model: &mut Model, bus: &Bus) -> Self {
        let [valid, ready, data, last, id] =
            ["rvalid", "rready", "rdata", "rlast", "rid"].map(|it| model.signal(bus, it, 0));
        let addresses = AddressChannel::new(model, bus, "AR", (data.bits() / 8).into());
        let (stall, queue) = Default::default();
        Self {
            port: bus.name.clone(),
            addresses,
            valid,
            ready,
            data,
            last,
            id,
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
        self.addresses.drive(self.queue.len() < OUTSTANDING);
        if self.is_offering {
            return;
        }
        if let Some(read) = self.queue.front().filter(|read| read.due <= now) {
            if self.stall.holds() {
                self.stall.pass();
            } else {
                let length = self.data.bits() as usize / 8;
                let word = read.burst.beat(read.sent).start & !(length as u64 - 1);
                buffers.read(read.window, word, length, |bytes| self.data.put(bytes));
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
    ) -> Result<(), Fault> {
        if let Some(read) = self.queue.front_mut().filter(|_| self.ready.is_high()) {
            seen.reading = true;
            if self.is_offering {
                (self.is_offering, seen.any_transfer, seen.data_moved) = (false, true, true);
                self.stall.renew();
                read.sent += 1;
                if read.sent == read.burst.beats {
                    self.next_burst();
                }
            } else {
                seen.waited = true;
            }
        }
        match self.addresses.sample(&self.port, seen)? {
            Some(burst) => self.accept(burst, due, buffers),
            None => Ok(()),
        }
    }

    /// With stalls, a burst may overtake one of another id.
    fn next_burst(&mut self) {
        self.queue.pop_front();
        let has_choice =
            self.queue.get(1).is_some_and(|second| second.burst.id != self.queue[0].burst.id);
        if has_choice && self.stall.coin() {
            self.queue.swap(0, 1);
        }
    }

    fn accept(&mut self, burst: Burst, due: u64, buffers: Option<&Buffers>) -> Result<(), Fault> {
        let buffers = buffers.ok_or_else(|| {
            fault(Breach::Interrupt, &self.port, "it reads while no job is running")
        })?;
        let window = buffers
            .readable(burst.ends())
            .map_err(|place| fault(Breach::Access, &self.port, format!("it reads {place}")))?;
        self.queue.push_back(Read { burst, window, due, sent: 0 });
        Ok(())
    }

    pub fn waiting(&self) -> Option<String> {
        let beats: u64 = self.queue.iter().map(|read| read.burst.beats - read.sent).sum();
        (beats > 0).then(|| format!("R has {beats} beats to give, and RREADY is low"))
    }
}
