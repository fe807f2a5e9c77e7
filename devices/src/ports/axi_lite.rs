//! The host's side of an AXI4-Lite slave (ARM IHI 0022). It makes one transfer at a time.

use std::fmt::Display;

use pqcha_runtime::Breach;

use super::fault::{Fault, fault};
use super::kind::{Addressing, Connection, Kind, Signal};
use super::pins::{MAX_BUS_BYTES, Pins};
use super::port::{Activity, Channel, Direction, Port, Transfer, Waiting, Word};
use super::stalls::{Stall, StallSource};
use super::wire::Wire;

pub(crate) const KIND: Kind = Kind {
    name: "axi-lite",
    signals: &[
        Signal::input(&["awaddr"]).address(),
        Signal::input(&["awvalid"]),
        Signal::output(&["awready"]),
        Signal::input(&["wdata"]).data(),
        Signal::input(&["wstrb"]).optional(),
        Signal::input(&["wvalid"]),
        Signal::output(&["wready"]),
        Signal::output(&["bresp"]).optional(),
        Signal::output(&["bvalid"]),
        Signal::input(&["bready"]).optional(),
        Signal::input(&["araddr"]).address(),
        Signal::input(&["arvalid"]),
        Signal::output(&["arready"]),
        Signal::output(&["rdata"]).data(),
        Signal::output(&["rresp"]).optional(),
        Signal::output(&["rvalid"]),
        Signal::input(&["rready"]),
        Signal::input(&["awprot"]).optional(),
        Signal::input(&["arprot"]).optional(),
        // A full AXI4 slave has these too.
        Signal::input(&["wlast"]).optional(),
        Signal::input(&["awsize"]).optional(),
        Signal::input(&["arsize"]).optional(),
        Signal::input(&["awburst"]).optional(),
        Signal::input(&["arburst"]).optional(),
    ],
    options: &[],
    addressing: Addressing::Bytes,
    connect: |connection| Box::new(AxiLiteChannel { bus: AxiLite::new(connection), word: None }),
};

// The responses to an access that has succeeded.
const OKAY: u64 = 0;
const EXOKAY: u64 = 1;

/// The value of AxBURST for rising addresses.
const INCR: u64 = 1;

/// Finds the wire of `field` in `channel`, such as `AW`.
fn wire_of(connection: &mut Connection<'_>, channel: &str, field: &str) -> Wire {
    connection.wire(&format!("{}{field}", channel.to_lowercase()))
}

/// A channel from the host to the core: AW, W or AR.
struct RequestChannel {
    name: &'static str,
    valid: Wire,
    ready: Wire,
    /// The address or the data that it carries.
    payload: Wire,
    /// Whether the core has yet to take the payload.
    is_pending: bool,
    stall: Stall,
}

impl RequestChannel {
    fn new(connection: &mut Connection<'_>, name: &'static str, payload: &str) -> Self {
        Self {
            name,
            valid: wire_of(connection, name, "valid"),
            ready: wire_of(connection, name, "ready"),
            payload: wire_of(connection, name, payload),
            is_pending: false,
            stall: Stall::default(),
        }
    }

    fn send(&mut self, pins: &mut Pins, payload: u64) {
        self.payload.set(pins, payload);
        self.is_pending = true;
    }

    fn drive(&self, pins: &mut Pins) {
        self.valid.drive(pins, self.is_pending && !self.stall.is_holding());
    }

    fn sample(&mut self, pins: &Pins) {
        if !self.is_pending {
            return;
        }
        if self.stall.is_holding() {
            self.stall.count_down();
        } else if self.ready.is_high(pins) {
            self.is_pending = false;
            self.stall.draw_next();
        }
    }
}

/// A channel from the core to the host: B or R.
struct ResponseChannel {
    name: &'static str,
    valid: Wire,
    ready: Wire,
    code: Wire,
    /// RDATA. On B it is a placeholder that stays 0.
    data: Wire,
}

impl ResponseChannel {
    fn new(connection: &mut Connection<'_>, name: &'static str) -> Self {
        Self {
            name,
            valid: wire_of(connection, name, "valid"),
            ready: wire_of(connection, name, "ready"),
            code: wire_of(connection, name, "resp"),
            data: wire_of(connection, name, "data"),
        }
    }
}

/// What the core answers to a transfer.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Response {
    /// BRESP or RRESP.
    code: u64,
    data: u64,
}

/// A read or a write of one register.
#[derive(Clone, Copy)]
struct Access {
    direction: Direction,
    offset: u64,
}

pub(crate) struct AxiLite {
    /// The name of the bus.
    name: String,
    /// The width of the data bus, which is 32 or 64.
    data_bits: u32,
    /// The width of ARADDR.
    read_address_bits: u32,
    write_address: RequestChannel,
    write_data: RequestChannel,
    write_strobes: Wire,
    write_response: ResponseChannel,
    read_address: RequestChannel,
    read_data: ResponseChannel,
    /// The stalls of BREADY and RREADY.
    response_stall: Stall,
    /// The transfer that is under way.
    transfer: Option<Access>,
    /// The response that the core offered in the last cycle, if it was not taken.
    offered: Option<Response>,
    /// The response to the last transfer that has ended.
    last_response: Response,
    /// Whether no transfer is under way and the pins show that, so that there is nothing to drive.
    is_asleep: bool,
}

impl AxiLite {
    pub fn new(mut connection: Connection<'_>) -> Self {
        let write_data = RequestChannel::new(&mut connection, "W", "data");
        let read_address = RequestChannel::new(&mut connection, "AR", "addr");
        let data_bits = write_data.payload.bits;

        // A full AXI4 slave gets bursts of one word.
        connection.tie("wlast", 1);
        for channel in ["aw", "ar"] {
            connection.tie(&format!("{channel}size"), (data_bits / 8).ilog2().into());
            connection.tie(&format!("{channel}burst"), INCR);
        }
        Self {
            name: connection.name.into(),
            data_bits,
            read_address_bits: read_address.payload.bits,
            write_address: RequestChannel::new(&mut connection, "AW", "addr"),
            write_data,
            write_strobes: connection.wire("wstrb"),
            write_response: ResponseChannel::new(&mut connection, "B"),
            read_address,
            read_data: ResponseChannel::new(&mut connection, "R"),
            response_stall: Stall::default(),
            transfer: None,
            offered: None,
            last_response: Response::default(),
            is_asleep: true,
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn set_stalls(&mut self, stalls: &mut StallSource) {
        self.write_address.stall = stalls.next_channel();
        self.write_data.stall = stalls.next_channel();
        self.read_address.stall = stalls.next_channel();
        self.response_stall = stalls.next_channel();
    }

    /// Tells whether one transfer carries all 64 bits of the register at `offset`.
    pub fn carries_64_bits_at(&self, offset: u64) -> bool {
        self.data_bits == 64 && offset.is_multiple_of(8)
    }

    /// Tells whether the read address is wide enough for `offset`.
    pub fn can_read(&self, offset: u64) -> bool {
        offset.checked_shr(self.read_address_bits).unwrap_or(0) == 0
    }

    /// Returns the bit of the data bus at which the register at `offset` begins.
    fn first_bit(&self, offset: u64) -> u32 {
        8 * (offset % u64::from(self.data_bits / 8)) as u32
    }

    /// Begins to write the lowest `bytes` bytes of `value` to the register at `offset`.
    pub fn begin_write(&mut self, pins: &mut Pins, offset: u64, value: u64, bytes: u32) {
        let first_bit = self.first_bit(offset);
        let strobes = (1 << bytes) - 1;
        self.write_address.send(pins, offset);
        self.write_data.send(pins, value << first_bit);
        self.write_strobes.set(pins, strobes << (first_bit / 8));
        self.transfer = Some(Access { direction: Direction::Write, offset });
        self.is_asleep = false;
    }

    /// Begins to read the register at `offset`.
    pub fn begin_read(&mut self, pins: &mut Pins, offset: u64) {
        self.read_address.send(pins, offset);
        self.transfer = Some(Access { direction: Direction::Read, offset });
        self.is_asleep = false;
    }

    /// Tells whether a transfer is under way.
    #[inline]
    pub fn is_busy(&self) -> bool {
        self.transfer.is_some()
    }

    /// Tells whether the core has taken all that the host sends in this transfer.
    pub fn is_request_taken(&self) -> bool {
        self.requests().iter().all(|channel| !channel.is_pending)
    }

    /// Returns the value that the last transfer has read, which was from the register at `offset`.
    pub fn value_read(&self, offset: u64) -> u64 {
        self.last_response.data >> self.first_bit(offset)
    }

    /// Fails if the core has refused the last transfer. `transfer` describes it for the message.
    pub fn check_response(&self, transfer: impl Display) -> Result<(), Fault> {
        match self.last_response.code {
            OKAY | EXOKAY => Ok(()),
            code => Err(self.fault(format!("it refuses {transfer} with the response {code}"))),
        }
    }

    #[inline]
    pub fn drive(&mut self, pins: &mut Pins) {
        if !self.is_asleep {
            self.drive_channels(pins);
        }
    }

    fn drive_channels(&mut self, pins: &mut Pins) {
        self.is_asleep = !self.is_busy();
        for channel in self.requests() {
            channel.drive(pins);
        }
        let direction = self.transfer.map(|transfer| transfer.direction);
        let is_ready = !self.response_stall.is_holding();
        self.write_response.ready.drive(pins, is_ready && direction == Some(Direction::Write));
        self.read_data.ready.drive(pins, is_ready && direction == Some(Direction::Read));
    }

    #[inline]
    pub fn sample(&mut self, pins: &Pins) -> Result<(), Fault> {
        match self.transfer {
            Some(transfer) => self.sample_channels(pins, transfer.direction),
            None => Ok(()),
        }
    }

    fn sample_channels(&mut self, pins: &Pins, direction: Direction) -> Result<(), Fault> {
        self.write_address.sample(pins);
        self.write_data.sample(pins);
        self.read_address.sample(pins);
        self.check_no_unasked_response(pins, direction)?;

        let channel = self.response_channel(direction);
        let name = channel.name;
        if !channel.valid.is_high(pins) {
            if self.offered.is_some() {
                return Err(self.fault(format!("{name}VALID fell before {name}READY")));
            }
            return Ok(());
        }
        let response = Response { code: channel.code.get(pins), data: channel.data.get(pins) };
        if self.offered.is_some_and(|earlier| earlier != response) {
            let message = format!("the {name} channel changed while it waited for {name}READY");
            return Err(self.fault(message));
        }
        if channel.ready.is_high(pins) {
            self.last_response = response;
            self.offered = None;
            self.transfer = None;
            self.response_stall.draw_next();
        } else {
            self.offered = Some(response);
            self.response_stall.count_down();
        }
        Ok(())
    }

    /// Fails if the core responds in the wrong direction, or before it has taken the whole request.
    fn check_no_unasked_response(&self, pins: &Pins, asked: Direction) -> Result<(), Fault> {
        for direction in [Direction::Write, Direction::Read] {
            let channel = self.response_channel(direction);
            if channel.valid.is_high(pins) && (direction != asked || !self.is_request_taken()) {
                let message = format!("{}VALID is high, and no transfer asks for it", channel.name);
                return Err(self.fault(message));
            }
        }
        Ok(())
    }

    /// Says what the transfer waits for, if one is under way.
    pub fn waiting(&self) -> Option<Waiting<'_>> {
        let Access { direction, offset } = self.transfer?;
        let mut signals = Vec::new();
        for channel in self.requests() {
            if channel.is_pending {
                signals.push(format!("{}READY", channel.name));
            }
        }
        if signals.is_empty() {
            signals.push(format!("{}VALID", self.response_channel(direction).name));
        }
        let signals = signals.join(" and ");
        let state = format!("the {direction} of register {offset:#x} waits for {signals}");
        Some(Waiting { port: &self.name, state })
    }

    fn requests(&self) -> [&RequestChannel; 3] {
        [&self.write_address, &self.write_data, &self.read_address]
    }

    fn response_channel(&self, direction: Direction) -> &ResponseChannel {
        match direction {
            Direction::Write => &self.write_response,
            Direction::Read => &self.read_data,
        }
    }

    fn fault(&self, message: String) -> Fault {
        fault(Breach::Handshake, Some(&self.name), message)
    }
}

/// The bus as a channel of a manifest's steps. Any response but a success is a fault.
struct AxiLiteChannel {
    bus: AxiLite,
    word: Option<Word>,
}

impl Port for AxiLiteChannel {
    fn drive(&mut self, pins: &mut Pins, _now: u64) {
        self.bus.drive(pins);
    }

    fn sample(&mut self, pins: &Pins, _now: u64, activity: &mut Activity) -> Result<(), Fault> {
        let Some(Access { direction, offset }) = self.bus.transfer else { return Ok(()) };
        activity.note_busy(direction);
        self.bus.sample(pins)?;
        if self.bus.is_busy() {
            return Ok(());
        }
        self.bus.check_response(format_args!("the {direction} at {offset:#x}"))?;
        activity.note_word(direction);
        if direction == Direction::Read {
            let mut word = [0; MAX_BUS_BYTES];
            word[..8].copy_from_slice(&self.bus.value_read(offset).to_le_bytes());
            self.word = Some(word);
        }
        Ok(())
    }
}

impl Channel for AxiLiteChannel {
    fn begin_job(&mut self, stalls: &mut StallSource) {
        self.bus.set_stalls(stalls);
    }

    fn can_begin(&self) -> bool {
        !self.bus.is_busy()
    }

    fn begin(&mut self, pins: &mut Pins, transfer: Transfer) -> Result<(), Fault> {
        let mut value = [0; 8];
        value.copy_from_slice(&transfer.data[..8]);
        let value = u64::from_le_bytes(value);
        match transfer.direction {
            Direction::Write => {
                self.bus.begin_write(pins, transfer.address, value, transfer.bits / 8)
            }
            Direction::Read => self.bus.begin_read(pins, transfer.address),
        }
        Ok(())
    }

    fn take_word(&mut self) -> Option<Word> {
        self.word.take()
    }

    fn waiting(&self) -> Option<Waiting<'_>> {
        self.bus.waiting()
    }

    fn is_busy(&self) -> bool {
        self.bus.is_busy()
    }
}
