//! The manager of an AHB-Lite bus (ARM IHI 0033), on which the core is the only subordinate. It makes
//! single transfers, and the address phase of each overlaps the data phase of the one before.

use pqcha_runtime::Breach;

use super::fault::{Fault, fault};
use super::kind::{Addressing, Connection, Kind, Signal};
use super::pins::{MAX_BUS_BYTES, Pins};
use super::port::{Activity, Channel, Direction, Port, Transfer, Waiting, Word};
use super::stalls::{Stall, StallSource};
use super::wire::Wire;

pub(super) const KIND: Kind = Kind {
    name: "ahb-lite",
    signals: &[
        Signal::input(&["haddr"]).address(),
        Signal::input(&["hwdata"]).data(),
        Signal::output(&["hrdata"]).data(),
        Signal::input(&["hwrite"]),
        Signal::input(&["htrans"]),
        Signal::output(&["hreadyout", "hready"]),
        Signal::input(&["hready", "hreadyin"]).optional(),
        Signal::input(&["hsel"]).optional(),
        Signal::input(&["hsize"]).optional(),
        Signal::input(&["hburst"]).optional(),
        Signal::input(&["hprot"]).optional(),
        Signal::input(&["hmastlock"]).optional(),
        Signal::output(&["hresp"]).optional(),
    ],
    options: &[],
    addressing: Addressing::Bytes,
    connect: |connection| Box::new(AhbLite::new(connection)),
};

// The values of HTRANS.
const IDLE: u64 = 0;
const NONSEQ: u64 = 2;

/// The value of HPROT for a privileged access to data.
const PRIVILEGED_DATA: u64 = 0b0011;

struct AhbLite {
    name: String,
    address: Wire,
    write_data: Wire,
    read_data: Wire,
    write: Wire,
    transfer_type: Wire,
    size: Wire,
    ready_out: Wire,
    ready_in: Wire,
    response: Wire,
    stall: Stall,
    address_phase: Option<Transfer>,
    data_phase: Option<Transfer>,
    word: Option<Word>,
}

impl AhbLite {
    fn new(mut connection: Connection<'_>) -> Self {
        connection.tie("hsel", 1);
        connection.tie("hready", 1);
        connection.tie("hprot", PRIVILEGED_DATA);
        Self {
            name: connection.name.into(),
            address: connection.wire("haddr"),
            write_data: connection.wire("hwdata"),
            read_data: connection.wire("hrdata"),
            write: connection.wire("hwrite"),
            transfer_type: connection.wire("htrans"),
            size: connection.wire("hsize"),
            ready_out: connection.wire("hreadyout"),
            ready_in: connection.wire("hready"),
            response: connection.wire("hresp"),
            stall: Stall::default(),
            address_phase: None,
            data_phase: None,
            word: None,
        }
    }

    fn fault(&self, message: impl Into<String>) -> Fault {
        fault(Breach::Handshake, Some(&self.name), message)
    }
}

/// Returns the part of the data bus `bus` that `transfer` uses.
fn lanes(bus: Wire, transfer: &Transfer) -> Wire {
    bus.lanes(transfer.first_lane(bus.bits), transfer.bits)
}

impl Port for AhbLite {
    fn drive(&mut self, pins: &mut Pins, _now: u64) {
        let offered = self.address_phase.as_ref().filter(|_| !self.stall.is_holding());
        self.transfer_type.set(pins, if offered.is_some() { NONSEQ } else { IDLE });
        if let Some(transfer) = offered {
            self.address.set(pins, transfer.address);
            self.write.drive(pins, transfer.direction == Direction::Write);
            self.size.set(pins, (transfer.bits / 8).ilog2().into());
        }
        match &self.data_phase {
            Some(transfer) => {
                self.write_data.write(pins, &[0; MAX_BUS_BYTES]);
                lanes(self.write_data, transfer).write(pins, &transfer.data);
            }
            None => self.ready_in.drive(pins, true),
        }
    }

    /// The interconnect gives the core its own HREADYOUT as HREADY.
    fn needs_feedback(&self) -> bool {
        self.data_phase.is_some()
    }

    fn feed_back(&mut self, pins: &mut Pins) {
        self.ready_in.drive(pins, self.ready_out.is_high(pins));
    }

    fn sample(&mut self, pins: &Pins, _now: u64, activity: &mut Activity) -> Result<(), Fault> {
        let is_ready = self.ready_out.is_high(pins);
        let is_error = self.response.is_high(pins);
        match &self.data_phase {
            None if !is_ready => return Err(self.fault("HREADYOUT is low, and the bus is idle")),
            None if is_error => return Err(self.fault("HRESP is ERROR, and the bus is idle")),
            None => {}
            Some(transfer) if is_error => {
                return Err(self.fault(format!("it answers {transfer} with ERROR")));
            }
            Some(transfer) if !is_ready => activity.note_busy(transfer.direction),
            Some(transfer) => {
                activity.note_word(transfer.direction);
                if transfer.direction == Direction::Read {
                    self.word = Some(lanes(self.read_data, transfer).read_word(pins));
                }
                self.data_phase = None;
            }
        }
        let Some(transfer) = &self.address_phase else { return Ok(()) };
        if self.stall.is_holding() {
            self.stall.count_down();
            activity.note_stall(transfer.direction);
        } else if is_ready {
            activity.note_busy(transfer.direction);
            self.data_phase = self.address_phase.take();
            self.stall.draw_next();
        }
        Ok(())
    }
}

impl Channel for AhbLite {
    fn begin_job(&mut self, stalls: &mut StallSource) {
        self.stall = stalls.next_channel();
    }

    fn can_begin(&self) -> bool {
        self.address_phase.is_none()
    }

    fn begin(&mut self, _pins: &mut Pins, transfer: Transfer) -> Result<(), Fault> {
        self.address_phase = Some(transfer);
        Ok(())
    }

    fn take_word(&mut self) -> Option<Word> {
        self.word.take()
    }

    fn waiting(&self) -> Option<Waiting<'_>> {
        let state = format!("{} waits for HREADYOUT", self.data_phase.as_ref()?);
        Some(Waiting { port: &self.name, state })
    }

    fn is_busy(&self) -> bool {
        self.address_phase.is_some() || self.data_phase.is_some()
    }
}
