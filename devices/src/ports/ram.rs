//! A core that is written and read like a RAM. The testbench gives an address, and the data of a
//! read comes `latency` cycles later. Each access lasts `hold` cycles.
//!
//! A stall leaves the address and the data as they are, so it is safe for a core that has no write
//! pin and stores its input at every edge.

use std::collections::VecDeque;

use pqcha_runtime::Breach;

use super::fault::{Fault, fault};
use super::kind::{Addressing, Connection, Kind, Signal};
use super::pins::Pins;
use super::port::{Activity, Channel, Direction, Port, Transfer, Waiting, Word};
use super::stalls::{Stall, StallSource};
use super::wire::Wire;

pub(super) const KIND: Kind = Kind {
    name: "ram",
    signals: &[
        Signal::input(&["address", "addr", "add"]).address(),
        Signal::input(&["write_data", "wdata", "din", "data_in"]).data().optional(),
        Signal::output(&["read_data", "rdata", "dout", "data_out"]).data().optional(),
        Signal::input(&["write", "we", "wen"]).optional(),
        Signal::input(&["read", "re", "ren"]).optional(),
        Signal::input(&["enable", "en", "ce", "cs"]).optional(),
    ],
    options: &["latency", "hold"],
    addressing: Addressing::Words,
    connect: |connection| Box::new(Ram::new(connection)),
};

/// The transfer that is on the pins.
struct Access {
    transfer: Transfer,
    /// The cycles for which it has been there.
    age: u32,
}

struct Ram {
    name: String,
    address: Wire,
    write_data: Wire,
    read_data: Wire,
    write: Wire,
    read: Wire,
    enable: Wire,
    /// The core cannot tell a read from a pause, so its data must stay as long as the address does.
    reads_always: bool,
    latency: u32,
    hold: u32,
    stall: Stall,
    access: Option<Access>,
    /// The cycle in which the data of each read under way is due.
    due: VecDeque<u64>,
    words: VecDeque<Word>,
    /// The data of the latest read that has ended.
    last_word: Option<Word>,
}

impl Ram {
    fn new(mut connection: Connection<'_>) -> Self {
        Self {
            name: connection.name.into(),
            reads_always: connection.optional("read").or(connection.optional("enable")).is_none(),
            address: connection.wire("address"),
            write_data: connection.wire("write_data"),
            read_data: connection.wire("read_data"),
            write: connection.wire("write"),
            read: connection.wire("read"),
            enable: connection.wire("enable"),
            latency: connection.option_or("latency", 1),
            hold: connection.option_or("hold", 1).max(1),
            stall: Stall::default(),
            access: None,
            due: VecDeque::new(),
            words: VecDeque::new(),
            last_word: None,
        }
    }

    /// Fails if the data of a read that is still on the pins differs from what was taken for it.
    fn check_data_stays(&self, pins: &Pins, access: &Access) -> Result<(), Fault> {
        let has_ended = access.transfer.direction == Direction::Read && access.age > self.latency;
        if self.reads_always && has_ended && self.last_word != Some(self.read_data.read_word(pins))
        {
            let message = format!(
                "the data of {} changes {} cycles after its address, and `latency` is {}",
                access.transfer, access.age, self.latency
            );
            return Err(fault(Breach::Handshake, Some(&self.name), message));
        }
        Ok(())
    }
}

impl Port for Ram {
    fn drive(&mut self, pins: &mut Pins, _now: u64) {
        let active = self.access.as_ref().filter(|access| access.age < self.hold);
        let direction = active.map(|access| access.transfer.direction);
        // A write pin may have a bit for each byte.
        let all_bytes = u64::MAX >> u64::BITS.saturating_sub(self.write.bits);
        self.write.set(pins, if direction == Some(Direction::Write) { all_bytes } else { 0 });
        self.read.drive(pins, direction == Some(Direction::Read));
        self.enable.drive(pins, direction.is_some());
    }

    fn sample(&mut self, pins: &Pins, now: u64, activity: &mut Activity) -> Result<(), Fault> {
        if let Some(mut access) = self.access.take() {
            let direction = access.transfer.direction;
            self.check_data_stays(pins, &access)?;
            if access.age == 0 && direction == Direction::Read {
                self.due.push_back(now + u64::from(self.latency));
            }
            if access.age < self.hold {
                activity.note_word(direction);
            } else {
                self.stall.count_down();
                activity.note_stall(direction);
            }
            access.age += 1;
            if access.age < self.hold || self.stall.is_holding() {
                self.access = Some(access);
            } else {
                self.stall.draw_next();
            }
        }
        if !self.due.is_empty() {
            activity.note_word(Direction::Read);
        }
        if self.due.front() == Some(&now) {
            self.due.pop_front();
            self.last_word = Some(self.read_data.read_word(pins));
            self.words.extend(self.last_word);
        }
        Ok(())
    }
}

impl Channel for Ram {
    fn begin_job(&mut self, stalls: &mut StallSource) {
        self.stall = stalls.next_channel();
    }

    fn can_begin(&self) -> bool {
        self.access.is_none()
    }

    fn begin(&mut self, pins: &mut Pins, transfer: Transfer) -> Result<(), Fault> {
        self.address.set(pins, transfer.address);
        if transfer.direction == Direction::Write {
            self.write_data.write(pins, &transfer.data);
        }
        self.access = Some(Access { transfer, age: 0 });
        Ok(())
    }

    fn take_word(&mut self) -> Option<Word> {
        self.words.pop_front()
    }

    /// The core has no way to hold a transfer up.
    fn waiting(&self) -> Option<Waiting<'_>> {
        None
    }

    fn is_busy(&self) -> bool {
        self.access.is_some() || !self.due.is_empty()
    }
}
