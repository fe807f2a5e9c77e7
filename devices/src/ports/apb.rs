//! The requester of an APB bus (ARM IHI 0024). A transfer has one cycle of setup, and then an access
//! that lasts until PREADY.

use pqcha_runtime::Breach;

use super::fault::{Fault, fault};
use super::kind::{Addressing, Connection, Kind, Signal};
use super::pins::Pins;
use super::port::{Activity, Channel, Direction, Port, Transfer, Waiting, Word};
use super::stalls::{Stall, StallSource};
use super::wire::Wire;

pub(super) const KIND: Kind = Kind {
    name: "apb",
    signals: &[
        Signal::input(&["paddr"]).address(),
        Signal::input(&["pwdata"]).data(),
        Signal::output(&["prdata"]).data(),
        Signal::input(&["pwrite"]),
        Signal::input(&["psel"]),
        Signal::input(&["penable"]),
        Signal::input(&["pstrb"]).optional(),
        Signal::input(&["pprot"]).optional(),
        Signal::output(&["pready"]).optional(),
        Signal::output(&["pslverr"]).optional(),
    ],
    options: &[],
    addressing: Addressing::Bytes,
    connect: |connection| Box::new(Apb::new(connection)),
};

struct Apb {
    name: String,
    address: Wire,
    write_data: Wire,
    read_data: Wire,
    write: Wire,
    select: Wire,
    enable: Wire,
    strobes: Wire,
    ready: Wire,
    error: Wire,
    stall: Stall,
    transfer: Option<Transfer>,
    /// The transfer has had its cycle of setup.
    is_set_up: bool,
    word: Option<Word>,
}

impl Apb {
    fn new(mut connection: Connection<'_>) -> Self {
        Self {
            name: connection.name.into(),
            address: connection.wire("paddr"),
            write_data: connection.wire("pwdata"),
            read_data: connection.wire("prdata"),
            write: connection.wire("pwrite"),
            select: connection.wire("psel"),
            enable: connection.wire("penable"),
            strobes: connection.wire("pstrb"),
            ready: connection.wire_or("pready", 1),
            error: connection.wire("pslverr"),
            stall: Stall::default(),
            transfer: None,
            is_set_up: false,
            word: None,
        }
    }
}

impl Port for Apb {
    fn drive(&mut self, pins: &mut Pins, _now: u64) {
        self.select.drive(pins, self.transfer.is_some() && !self.stall.is_holding());
        self.enable.drive(pins, self.is_set_up);
    }

    fn sample(&mut self, pins: &Pins, _now: u64, activity: &mut Activity) -> Result<(), Fault> {
        let Some(transfer) = &self.transfer else { return Ok(()) };
        activity.note_busy(transfer.direction);
        if self.stall.is_holding() {
            self.stall.count_down();
            activity.note_stall(transfer.direction);
        } else if !self.is_set_up {
            self.is_set_up = true;
        } else if self.ready.is_high(pins) {
            if self.error.is_high(pins) {
                let message = format!("it answers {transfer} with PSLVERR");
                return Err(fault(Breach::Handshake, Some(&self.name), message));
            }
            if transfer.direction == Direction::Read {
                let lane = transfer.first_lane(self.read_data.bits);
                self.word = Some(self.read_data.lanes(lane, transfer.bits).read_word(pins));
            }
            activity.note_word(transfer.direction);
            self.transfer = None;
            self.is_set_up = false;
            self.stall.draw_next();
        }
        Ok(())
    }
}

impl Channel for Apb {
    fn begin_job(&mut self, stalls: &mut StallSource) {
        self.stall = stalls.next_channel();
    }

    fn can_begin(&self) -> bool {
        self.transfer.is_none()
    }

    fn begin(&mut self, pins: &mut Pins, transfer: Transfer) -> Result<(), Fault> {
        let is_write = transfer.direction == Direction::Write;
        let lane = transfer.first_lane(self.write_data.bits);
        let strobes = u64::MAX >> (u64::BITS - transfer.bits / 8);
        self.address.set(pins, transfer.address);
        self.write.drive(pins, is_write);
        self.write_data.lanes(lane, transfer.bits).write(pins, &transfer.data);
        self.strobes.set(pins, if is_write { strobes << lane } else { 0 });
        self.transfer = Some(transfer);
        Ok(())
    }

    fn take_word(&mut self) -> Option<Word> {
        self.word.take()
    }

    fn waiting(&self) -> Option<Waiting<'_>> {
        let state = format!("{} waits for PREADY", self.transfer.as_ref()?);
        Some(Waiting { port: &self.name, state })
    }

    fn is_busy(&self) -> bool {
        self.transfer.is_some()
    }
}
