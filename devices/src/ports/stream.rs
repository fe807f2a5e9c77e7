//! Streams with valid and ready, which include AXI4-Stream (ARM IHI 0051) and the pins of a FIFO.
//! A word moves in each cycle in which both are high. A stream without ready never waits.

use std::collections::VecDeque;

use pqcha_runtime::Breach;

use super::fault::{Fault, fault};
use super::kind::{Addressing, Connection, Kind, Signal};
use super::pins::{MAX_BUS_BYTES, Pins};
use super::port::{Activity, Channel, Direction, Port, Transfer, Waiting, Word};
use super::stalls::{Stall, StallSource};
use super::wire::Wire;

pub(super) const TO_CORE: Kind = Kind {
    name: "stream-in",
    signals: &[
        Signal::input(&["data", "tdata", "dout"]).data(),
        Signal::input(&["valid", "tvalid", "vld", "empty_n"]),
        Signal::output(&["ready", "tready", "rdy", "read"]).optional(),
        Signal::input(&["last", "tlast"]).optional(),
        Signal::input(&["keep", "tkeep"]).optional(),
        Signal::input(&["strobes", "tstrb"]).optional(),
    ],
    options: &[],
    addressing: Addressing::None,
    connect: |connection| Box::new(Source::new(connection)),
};

pub(super) const FROM_CORE: Kind = Kind {
    name: "stream-out",
    signals: &[
        Signal::output(&["data", "tdata", "din"]).data(),
        Signal::output(&["valid", "tvalid", "vld", "write"]),
        Signal::input(&["ready", "tready", "rdy", "full_n"]).optional(),
        Signal::output(&["last", "tlast"]).optional().only_with("valid"),
        Signal::output(&["keep", "tkeep"]).optional().only_with("valid"),
    ],
    options: &["pads"],
    addressing: Addressing::None,
    connect: |connection| Box::new(Sink::new(connection)),
};

/// With stalls, the data is this while it is not valid.
const JUNK: Word = [0x5a; MAX_BUS_BYTES];

/// A core that cannot be held up may be this many words ahead of the steps.
const MOST_WORDS_AHEAD: usize = 1 << 20;

/// Gives words to the core.
struct Source {
    name: String,
    data: Wire,
    valid: Wire,
    ready: Wire,
    last: Wire,
    keep: Wire,
    strobes: Wire,
    stall: Stall,
    pending: Option<Transfer>,
}

impl Source {
    fn new(mut connection: Connection<'_>) -> Self {
        Self {
            name: connection.name.into(),
            data: connection.wire("data"),
            valid: connection.wire("valid"),
            ready: connection.wire_or("ready", 1),
            last: connection.wire("last"),
            keep: connection.wire("keep"),
            strobes: connection.wire("strobes"),
            stall: Stall::default(),
            pending: None,
        }
    }
}

impl Port for Source {
    fn drive(&mut self, pins: &mut Pins, _now: u64) {
        let offered = self.pending.as_ref().filter(|_| !self.stall.is_holding());
        self.valid.drive(pins, offered.is_some());
        if let Some(transfer) = offered {
            self.data.write(pins, &transfer.data);
            self.last.drive(pins, transfer.is_last);
            self.keep.set(pins, transfer.keep);
            self.strobes.set(pins, transfer.keep);
        } else if self.stall.is_enabled() {
            self.data.write(pins, &JUNK);
        }
    }

    fn sample(&mut self, pins: &Pins, _now: u64, activity: &mut Activity) -> Result<(), Fault> {
        if self.pending.is_none() {
            return Ok(());
        }
        if self.stall.is_holding() {
            self.stall.count_down();
            activity.note_stall(Direction::Write);
        } else if self.ready.is_high(pins) {
            self.pending = None;
            self.stall.draw_next();
            activity.note_word(Direction::Write);
        }
        Ok(())
    }
}

impl Channel for Source {
    fn begin_job(&mut self, stalls: &mut StallSource) {
        self.stall = stalls.next_channel();
    }

    fn can_begin(&self) -> bool {
        self.pending.is_none()
    }

    fn begin(&mut self, _pins: &mut Pins, transfer: Transfer) -> Result<(), Fault> {
        self.pending = Some(transfer);
        Ok(())
    }

    fn take_word(&mut self) -> Option<Word> {
        None
    }

    fn waiting(&self) -> Option<Waiting<'_>> {
        self.is_busy().then(|| Waiting { port: &self.name, state: "it waits for ready".into() })
    }

    fn is_busy(&self) -> bool {
        self.pending.is_some()
    }
}

/// What the core offers in one cycle. A signal that it lacks is `None`.
#[derive(Clone, Copy, PartialEq)]
struct Beat {
    data: Word,
    is_last: Option<bool>,
    keep: Option<u64>,
}

/// Takes words from the core.
struct Sink {
    name: String,
    data: Wire,
    valid: Wire,
    ready: Option<Wire>,
    last: Option<Wire>,
    keep: Option<Wire>,
    /// The core may fill a packet's last word with bytes that it marks as kept.
    pads: bool,
    stall: Stall,
    pending: Option<Transfer>,
    /// The beat that the core offered in the last cycle, if it was not taken.
    offered: Option<Beat>,
    /// The beats that have moved, and that no transfer has asked for yet.
    arrived: VecDeque<Beat>,
    word: Option<Word>,
}

impl Sink {
    fn new(mut connection: Connection<'_>) -> Self {
        Self {
            name: connection.name.into(),
            data: connection.wire("data"),
            valid: connection.wire("valid"),
            ready: connection.optional("ready"),
            last: connection.optional("last"),
            keep: connection.optional("keep"),
            pads: connection.option_or("pads", 0) != 0,
            stall: Stall::default(),
            pending: None,
            offered: None,
            arrived: VecDeque::new(),
            word: None,
        }
    }

    /// Ends the pending transfer, if a beat has arrived for it.
    fn deliver(&mut self) -> Result<(), Fault> {
        let Some(transfer) = self.pending else { return Ok(()) };
        let Some(beat) = self.arrived.pop_front() else { return Ok(()) };
        match beat.is_last {
            Some(true) if !transfer.is_last => {
                return Err(self.fault("last is high before the last word that the step takes"));
            }
            Some(false) if transfer.is_last => {
                return Err(self.fault(
                    "last is low with the last word that the step takes \
                     (if the packet goes on, give the step `last = false`)",
                ));
            }
            _ => {}
        }
        if beat.keep.is_some_and(|keep| transfer.keep & !keep != 0) {
            return Err(self.fault("keep is low for a byte that the step takes"));
        }
        let lanes = u64::MAX.checked_shr(u64::BITS - transfer.bits / 8).unwrap_or(0);
        let has_further_bytes = beat.keep.is_some_and(|keep| keep & lanes & !transfer.keep != 0);
        if has_further_bytes && transfer.is_last && !self.pads {
            return Err(self.fault(
                "keep is high for a byte beyond the packet's end \
                 (a channel that fills its last word needs `pads = true`)",
            ));
        }
        self.pending = None;
        self.word = Some(beat.data);
        Ok(())
    }

    fn fault(&self, message: &str) -> Fault {
        fault(Breach::Handshake, Some(&self.name), message)
    }
}

impl Port for Sink {
    fn drive(&mut self, pins: &mut Pins, _now: u64) {
        if let Some(ready) = self.ready {
            ready.drive(pins, self.pending.is_some() && !self.stall.is_holding());
        }
    }

    fn sample(&mut self, pins: &Pins, _now: u64, activity: &mut Activity) -> Result<(), Fault> {
        if self.pending.is_some() && self.stall.is_holding() {
            self.stall.count_down();
            activity.note_stall(Direction::Read);
        }
        if !self.valid.is_high(pins) {
            if self.offered.is_some() {
                return Err(self.fault("valid fell before ready was high"));
            }
            return Ok(());
        }
        let beat = Beat {
            data: self.data.read_word(pins),
            is_last: self.last.map(|last| last.is_high(pins)),
            keep: self.keep.map(|keep| keep.get(pins)),
        };
        if self.offered.is_some_and(|earlier| earlier != beat) {
            return Err(self.fault("the word changed while it waited for ready"));
        }
        if self.ready.is_some_and(|ready| !ready.is_high(pins)) {
            self.offered = Some(beat);
            return Ok(());
        }
        if self.arrived.len() == MOST_WORDS_AHEAD {
            return Err(self.fault("valid stays high, and no step takes the words"));
        }
        self.offered = None;
        self.arrived.push_back(beat);
        self.stall.draw_next();
        activity.note_word(Direction::Read);
        self.deliver()
    }
}

impl Channel for Sink {
    fn begin_job(&mut self, stalls: &mut StallSource) {
        self.stall = if self.ready.is_some() { stalls.next_channel() } else { Stall::default() };
    }

    fn after_reset(&mut self) {
        self.offered = None;
        self.arrived.clear();
    }

    fn can_begin(&self) -> bool {
        self.pending.is_none() && self.word.is_none()
    }

    fn begin(&mut self, _pins: &mut Pins, transfer: Transfer) -> Result<(), Fault> {
        self.pending = Some(transfer);
        self.deliver()
    }

    fn take_word(&mut self) -> Option<Word> {
        self.word.take()
    }

    fn waiting(&self) -> Option<Waiting<'_>> {
        let state = match (&self.pending, &self.offered) {
            (Some(_), _) => "it waits for valid",
            (None, Some(_)) => {
                "the core offers a word that no step takes yet \
                 (a `get` with `background = true` takes words while later steps run)"
            }
            (None, None) => return None,
        };
        Some(Waiting { port: &self.name, state: state.into() })
    }

    fn is_busy(&self) -> bool {
        self.pending.is_some()
    }

    fn check_is_drained(&self) -> Result<(), Fault> {
        if self.offered.is_some() || !self.arrived.is_empty() {
            return Err(self.fault("the core gives more words than the steps take"));
        }
        Ok(())
    }
}
