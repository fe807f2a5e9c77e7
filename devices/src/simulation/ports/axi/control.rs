//! The host's side of the AXI4-Lite control port. It makes one transfer at a time.

use std::fmt::Display;

use pqcha_runtime::Breach;

use super::burst::BurstType;
use super::signals::{EXOKAY, OKAY, Signals};
use crate::cores::wiring::Bus;
use crate::simulation::conditions::Direction;
use crate::simulation::fault::{Fault, fault};
use crate::simulation::model::{Model, Pin};
use crate::simulation::ports::Waiting;
use crate::simulation::ports::stalls::{Stall, StallSource};

/// A channel from the host to the core: AW, W or AR.
struct RequestChannel {
    name: &'static str,
    valid: Pin,
    ready: Pin,
    /// The address or the data that it carries.
    payload: Pin,
    /// Whether the core has yet to take the payload.
    is_pending: bool,
    stall: Stall,
}

impl RequestChannel {
    fn new(model: &mut Model, bus: &Bus, name: &'static str, payload: &str) -> Self {
        let mut signals = Signals::of(model, bus, name);
        Self {
            name,
            valid: signals.pin("valid"),
            ready: signals.pin("ready"),
            payload: signals.pin(payload),
            is_pending: false,
            stall: Stall::default(),
        }
    }

    fn send(&mut self, model: &mut Model, payload: u64) {
        model.set(self.payload, payload);
        self.is_pending = true;
    }

    fn drive(&self, model: &mut Model) {
        model.drive(self.valid, self.is_pending && !self.stall.is_holding());
    }

    fn sample(&mut self, model: &Model) {
        if !self.is_pending {
            return;
        }
        if self.stall.is_holding() {
            self.stall.count_down();
        } else if model.is_high(self.ready) {
            self.is_pending = false;
            self.stall.draw_next();
        }
    }
}

/// A channel from the core to the host: B or R.
struct ResponseChannel {
    name: &'static str,
    valid: Pin,
    ready: Pin,
    code: Pin,
    /// RDATA. On B it is a placeholder that stays 0.
    data: Pin,
}

impl ResponseChannel {
    fn new(model: &mut Model, bus: &Bus, name: &'static str) -> Self {
        let mut signals = Signals::of(model, bus, name);
        Self {
            name,
            valid: signals.pin("valid"),
            ready: signals.pin("ready"),
            code: signals.pin("resp"),
            data: signals.pin("data"),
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
struct Transfer {
    direction: Direction,
    offset: u32,
}

pub(in crate::simulation) struct ControlPort {
    /// The name of the bus.
    name: String,
    /// The width of the data bus, which is 32 or 64.
    data_bits: u32,
    /// The width of ARADDR.
    read_address_bits: u32,
    write_address: RequestChannel,
    write_data: RequestChannel,
    write_strobes: Pin,
    write_response: ResponseChannel,
    read_address: RequestChannel,
    read_data: ResponseChannel,
    /// The stalls of BREADY and RREADY.
    response_stall: Stall,
    /// The transfer that is under way.
    transfer: Option<Transfer>,
    /// The response that the core offered in the last cycle, if it was not taken.
    offered: Option<Response>,
    /// The response to the last transfer that has ended.
    last_response: Response,
    /// Whether no transfer is under way and the pins show that, so that there is nothing to drive.
    is_asleep: bool,
}

impl ControlPort {
    pub fn new(model: &mut Model, bus: &Bus) -> Self {
        let write_data = RequestChannel::new(model, bus, "W", "data");
        let read_address = RequestChannel::new(model, bus, "AR", "addr");
        let data_bits = model.bits(write_data.payload);

        // A full AXI4 slave gets bursts of one word.
        Signals::of(model, bus, "W").tie("last", 1);
        for channel in ["AW", "AR"] {
            let mut signals = Signals::of(model, bus, channel);
            signals.tie("size", (data_bits / 8).ilog2().into());
            signals.tie("burst", BurstType::Incr as u64);
        }
        Self {
            name: bus.name.clone(),
            data_bits,
            read_address_bits: model.bits(read_address.payload),
            write_address: RequestChannel::new(model, bus, "AW", "addr"),
            write_data,
            write_strobes: Signals::of(model, bus, "W").pin("strb"),
            write_response: ResponseChannel::new(model, bus, "B"),
            read_address,
            read_data: ResponseChannel::new(model, bus, "R"),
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
    pub fn carries_64_bits_at(&self, offset: u32) -> bool {
        self.data_bits == 64 && offset.is_multiple_of(8)
    }

    /// Tells whether the read address is wide enough for `offset`.
    pub fn can_read(&self, offset: u32) -> bool {
        u64::from(offset) >> self.read_address_bits.min(u32::BITS) == 0
    }

    /// Returns the bit of the data bus at which the register at `offset` begins.
    fn first_bit(&self, offset: u32) -> u32 {
        8 * offset % self.data_bits
    }

    /// Begins to write the lowest `bytes` bytes of `value` to the register at `offset`.
    pub fn begin_write(&mut self, model: &mut Model, offset: u32, value: u64, bytes: u32) {
        let first_bit = self.first_bit(offset);
        let strobes = (1 << bytes) - 1;
        self.write_address.send(model, offset.into());
        self.write_data.send(model, value << first_bit);
        model.set(self.write_strobes, strobes << (first_bit / 8));
        self.transfer = Some(Transfer { direction: Direction::Write, offset });
        self.is_asleep = false;
    }

    /// Begins to read the register at `offset`.
    pub fn begin_read(&mut self, model: &mut Model, offset: u32) {
        self.read_address.send(model, offset.into());
        self.transfer = Some(Transfer { direction: Direction::Read, offset });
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
    pub fn value_read(&self, offset: u32) -> u64 {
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
    pub fn drive(&mut self, model: &mut Model) {
        if !self.is_asleep {
            self.drive_channels(model);
        }
    }

    fn drive_channels(&mut self, model: &mut Model) {
        self.is_asleep = !self.is_busy();
        for channel in self.requests() {
            channel.drive(model);
        }
        let direction = self.transfer.map(|transfer| transfer.direction);
        let is_ready = !self.response_stall.is_holding();
        model.drive(self.write_response.ready, is_ready && direction == Some(Direction::Write));
        model.drive(self.read_data.ready, is_ready && direction == Some(Direction::Read));
    }

    #[inline]
    pub fn sample(&mut self, model: &Model) -> Result<(), Fault> {
        match self.transfer {
            Some(transfer) => self.sample_channels(model, transfer.direction),
            None => Ok(()),
        }
    }

    fn sample_channels(&mut self, model: &Model, direction: Direction) -> Result<(), Fault> {
        self.write_address.sample(model);
        self.write_data.sample(model);
        self.read_address.sample(model);
        self.check_no_unasked_response(model, direction)?;

        let channel = self.response_channel(direction);
        let name = channel.name;
        if !model.is_high(channel.valid) {
            if self.offered.is_some() {
                return Err(self.fault(format!("{name}VALID fell before {name}READY")));
            }
            return Ok(());
        }
        let response = Response { code: model.get(channel.code), data: model.get(channel.data) };
        if self.offered.is_some_and(|earlier| earlier != response) {
            let message = format!("the {name} channel changed while it waited for {name}READY");
            return Err(self.fault(message));
        }
        if model.is_high(channel.ready) {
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
    fn check_no_unasked_response(&self, model: &Model, asked: Direction) -> Result<(), Fault> {
        for direction in [Direction::Write, Direction::Read] {
            let channel = self.response_channel(direction);
            if model.is_high(channel.valid) && (direction != asked || !self.is_request_taken()) {
                let message = format!("{}VALID is high, and no transfer asks for it", channel.name);
                return Err(self.fault(message));
            }
        }
        Ok(())
    }

    /// Says what the transfer waits for, if one is under way.
    pub fn waiting(&self) -> Option<Waiting<'_>> {
        let Transfer { direction, offset } = self.transfer?;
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
