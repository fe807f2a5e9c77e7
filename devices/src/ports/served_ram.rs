//! A RAM outside the core, which the core reads and writes as it likes. It has one or two ports, and
//! is empty at the start of each job. A script fills it, and fetches the results from it.
//!
//! A read gives the word as it was before a write in the same cycle. The RAM can stall only a core
//! that has a ready pin.

use std::collections::{BTreeMap, VecDeque};

use pqcha_runtime::Breach;

use super::fault::{Fault, fault};
use super::kind::{Addressing, Connection, Kind, Signal};
use super::pins::{MAX_BUS_BYTES, Pins};
use super::port::{Activity, Channel, Direction, Port, Transfer, Waiting, Word};
use super::stalls::{Stall, StallSource};
use super::wire::Wire;

/// The signals that end in 0 and 1 are those of Vitis HLS.
pub(super) const KIND: Kind = Kind {
    name: "served-ram",
    signals: &[
        Signal::output(&["address", "addr", "address0"]).address().only_with("enable"),
        Signal::input(&["read_data", "rdata", "q0"]).data().optional(),
        Signal::output(&["write_data", "wdata", "d0"]).data().optional(),
        Signal::output(&["write", "we", "wen", "we0"]).optional().only_with("enable"),
        Signal::output(&["enable", "en", "ce", "req", "ce0"]).optional(),
        Signal::input(&["ready", "gnt"]).optional(),
        Signal::input(&["read_valid", "rvalid"]).optional(),
        Signal::output(&["address1"]).address().optional().only_with("enable1"),
        Signal::input(&["read_data1", "q1"]).data().optional(),
        Signal::output(&["write_data1", "d1"]).data().optional(),
        Signal::output(&["write1", "we1"]).optional().only_with("enable1"),
        Signal::output(&["enable1", "ce1"]).optional(),
    ],
    options: &["latency", "words"],
    addressing: Addressing::Words,
    connect: |connection| Box::new(ServedRam::new(connection)),
};

// What a word holds until it is written. The two differ in every bit, so a result that depends on
// such a word differs between a run with stalls and one without.
const FILLER_WITHOUT_STALLS: Word = [0xa5; MAX_BUS_BYTES];
const FILLER_WITH_STALLS: Word = [0x5a; MAX_BUS_BYTES];

/// What the core asks of one port in one cycle.
#[derive(Clone, Copy, PartialEq)]
struct Request {
    address: u64,
    /// One bit for each byte that is written. It is 0 in a read.
    written_bytes: u64,
    /// It is all zeros in a read.
    data: Word,
}

struct RamPort {
    address: Wire,
    read_data: Wire,
    write_data: Wire,
    write: Wire,
    enable: Wire,
    ready: Wire,
    read_valid: Wire,
    stall: Stall,
    /// The request of the last cycle, if it was not taken.
    stalled: Option<Request>,
    /// The data of the reads under way, each with the cycle in which it is due.
    reads: VecDeque<(u64, Word)>,
}

impl RamPort {
    /// Connects the port whose signals end in `suffix`.
    fn new(connection: &mut Connection<'_>, suffix: &str) -> Self {
        let only_writes = connection.optional(&format!("read_data{suffix}")).is_none();
        let mut wire = |signal, default| connection.wire_or(&format!("{signal}{suffix}"), default);
        Self {
            address: wire("address", 0),
            read_data: wire("read_data", 0),
            write_data: wire("write_data", 0),
            write: wire("write", if only_writes { u64::MAX } else { 0 }),
            enable: wire("enable", 1),
            ready: wire("ready", 0),
            read_valid: wire("read_valid", 0),
            stall: Stall::default(),
            stalled: None,
            reads: VecDeque::new(),
        }
    }

    fn request(&self, pins: &Pins) -> Option<Request> {
        if !self.enable.is_high(pins) {
            return None;
        }
        let written_bytes = match self.write.get(pins) {
            1 if self.write.bits == 1 => u64::MAX,
            strobes => strobes,
        };
        let is_write = written_bytes != 0;
        let data = if is_write { self.write_data.read_word(pins) } else { [0; MAX_BUS_BYTES] };
        Some(Request { address: self.address.get(pins), written_bytes, data })
    }
}

struct ServedRam {
    name: String,
    ports: Vec<RamPort>,
    can_stall: bool,
    latency: u64,
    /// How many words the core may write.
    size: u64,
    content: BTreeMap<u64, Word>,
    filler: Word,
    /// The words that the script has read.
    words: VecDeque<Word>,
    /// The script has written in this cycle. That takes the cycle, however many words there are.
    is_being_filled: bool,
}

impl ServedRam {
    fn new(mut connection: Connection<'_>) -> Self {
        let mut ports = vec![RamPort::new(&mut connection, "")];
        if connection.optional("address1").is_some() {
            ports.push(RamPort::new(&mut connection, "1"));
        }
        Self {
            name: connection.name.into(),
            ports,
            can_stall: connection.optional("ready").is_some(),
            latency: connection.option_or("latency", 1).into(),
            size: connection.option_or("words", u32::MAX).into(),
            content: BTreeMap::new(),
            filler: FILLER_WITHOUT_STALLS,
            words: VecDeque::new(),
            is_being_filled: false,
        }
    }

    fn word_at(&self, address: u64) -> Word {
        self.content.get(&address).copied().unwrap_or(self.filler)
    }

    /// Returns the request that the port with `index` takes in this cycle, if it takes one.
    fn accept(&mut self, index: usize, pins: &Pins) -> Result<Option<Request>, Fault> {
        let port = &mut self.ports[index];
        let request = port.request(pins);
        if port.stalled.is_some() && port.stalled != request {
            let message = "the request fell or changed while it waited for ready";
            return Err(fault(Breach::Handshake, Some(&self.name), message));
        }
        if request.is_some() && port.stall.is_holding() {
            port.stall.count_down();
            port.stalled = request;
            return Ok(None);
        }
        if request.is_some() {
            port.stall.draw_next();
        }
        port.stalled = None;
        Ok(request)
    }

    /// Carries out a write, and tells whether it has changed the RAM.
    fn store(&mut self, request: &Request) -> Result<bool, Fault> {
        let address = request.address;
        if address >= self.size {
            let message = format!("it writes word {address} of a RAM of {} words", self.size);
            return Err(fault(Breach::Access, Some(&self.name), message));
        }
        let mut word = self.word_at(address);
        for (lane, byte) in word.iter_mut().enumerate() {
            if (request.written_bytes >> lane) & 1 == 1 {
                *byte = request.data[lane];
            }
        }
        Ok(self.content.insert(address, word) != Some(word))
    }
}

impl Port for ServedRam {
    fn drive(&mut self, pins: &mut Pins, now: u64) {
        for port in &mut self.ports {
            port.ready.drive(pins, !port.stall.is_holding());
            port.read_valid.drive(pins, false);
            while let Some((_, word)) = port.reads.front().filter(|(due, _)| *due <= now) {
                port.read_data.write(pins, word);
                port.read_valid.drive(pins, true);
                port.reads.pop_front();
            }
        }
    }

    fn needs_feedback(&self) -> bool {
        self.latency == 0
    }

    fn feed_back(&mut self, pins: &mut Pins) {
        for port in self.ports.iter().filter(|_| self.latency == 0) {
            let is_read = port.request(pins).is_some_and(|request| request.written_bytes == 0);
            port.read_data.write(pins, &self.word_at(port.address.get(pins)));
            port.read_valid.drive(pins, is_read && !port.stall.is_holding());
        }
    }

    fn sample(&mut self, pins: &Pins, now: u64, activity: &mut Activity) -> Result<(), Fault> {
        self.is_being_filled = false;
        let mut writes = Vec::new();
        for index in 0..self.ports.len() {
            match self.accept(index, pins)? {
                Some(request) if request.written_bytes != 0 => writes.push(request),
                Some(request) if self.latency > 0 => {
                    let word = self.word_at(request.address);
                    self.ports[index].reads.push_back((now + self.latency, word));
                }
                _ => activity.has_waited |= self.ports[index].stalled.is_some(),
            }
        }
        if let [first, second] = &writes[..]
            && first.address == second.address
            && first.written_bytes & second.written_bytes != 0
        {
            let message = format!("both ports write word {} in one cycle", first.address);
            return Err(fault(Breach::Access, Some(&self.name), message));
        }
        // A stuck core may well read or write the same word for ever, so only a change is progress.
        for request in &writes {
            activity.has_transferred |= self.store(request)?;
        }
        Ok(())
    }
}

impl Channel for ServedRam {
    fn begin_job(&mut self, stalls: &mut StallSource) {
        let stall = stalls.next_channel();
        self.filler = if stall.is_enabled() { FILLER_WITH_STALLS } else { FILLER_WITHOUT_STALLS };
        if self.can_stall {
            self.ports[0].stall = stall;
        }
        self.content.clear();
    }

    fn after_reset(&mut self) {
        self.ports[0].stalled = None;
    }

    fn can_begin(&self) -> bool {
        true
    }

    fn begin(&mut self, _pins: &mut Pins, transfer: Transfer) -> Result<(), Fault> {
        let address = transfer.address;
        if transfer.direction == Direction::Write {
            self.content.insert(address, transfer.data);
            self.is_being_filled = true;
            return Ok(());
        }
        let Some(word) = self.content.get(&address) else {
            let message = format!("a step takes word {address}, which the core has not written");
            return Err(fault(Breach::Access, Some(&self.name), message));
        };
        self.words.push_back(*word);
        Ok(())
    }

    fn take_word(&mut self) -> Option<Word> {
        self.words.pop_front()
    }

    /// The core has no way to hold a script's transfer up.
    fn waiting(&self) -> Option<Waiting<'_>> {
        None
    }

    fn is_busy(&self) -> bool {
        self.is_being_filled
    }
}
