//! What the testbench and the scripts ask of a port.

use std::fmt;

use super::fault::Fault;
use super::pins::{MAX_BUS_BYTES, Pins};
use super::stalls::StallSource;

/// Some pins of a core, which follow one protocol. `now` counts cycles from power-up.
pub(crate) trait Port {
    /// Sets the core's inputs for this cycle.
    fn drive(&mut self, pins: &mut Pins, now: u64);

    /// Tells whether an input depends on an output of this same cycle. The core then settles once
    /// more after [`drive`](Self::drive), and [`feed_back`](Self::feed_back) sets that input.
    fn needs_feedback(&self) -> bool {
        false
    }

    /// Sets the inputs that depend on this cycle's outputs.
    fn feed_back(&mut self, _pins: &mut Pins) {}

    /// Takes the core's outputs, and notes in `activity` what has moved.
    fn sample(&mut self, pins: &Pins, now: u64, activity: &mut Activity) -> Result<(), Fault>;
}

/// A port through which a script writes words to the core, or reads words from it.
pub(crate) trait Channel: Port {
    /// Takes the stalls of a new job, and forgets what is left of the last one.
    fn begin_job(&mut self, stalls: &mut StallSource);

    /// Forgets what the core has offered, because the core has been reset.
    fn after_reset(&mut self) {}

    /// Tells whether another transfer can begin in this cycle.
    fn can_begin(&self) -> bool;

    /// Begins a transfer, and lets no cycle pass.
    fn begin(&mut self, pins: &mut Pins, transfer: Transfer) -> Result<(), Fault>;

    /// Takes the data of the oldest read that has ended.
    fn take_word(&mut self) -> Option<Word>;

    /// Says what a transfer waits for. It is `None` once all transfers have ended.
    fn waiting(&self) -> Option<Waiting<'_>>;

    /// Tells whether a transfer is under way.
    fn is_busy(&self) -> bool;

    /// Fails if the core has left something in the channel at the end of a job.
    fn check_is_drained(&self) -> Result<(), Fault> {
        Ok(())
    }
}

/// The direction of a transfer, as the master that makes it sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Data goes to the master.
    Read,
    /// Data comes from the master.
    Write,
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read => f.write_str("read"),
            Self::Write => f.write_str("write"),
        }
    }
}

/// The bits of one word, with the lowest byte first.
pub(crate) type Word = [u8; MAX_BUS_BYTES];

/// One word that a script writes to a channel, or reads from it.
#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub direction: Direction,
    /// It is 0 on a channel without addresses.
    pub address: u64,
    /// The width of the word. A bus may be wider.
    pub bits: u32,
    /// It is all zeros in a read.
    pub data: Word,
    /// One bit for each byte of the word that is no padding.
    pub keep: u64,
    /// The word ends a packet.
    pub is_last: bool,
}

impl Transfer {
    /// Returns the byte lane at which the word begins on a bus of `bus_bits`, which has byte addresses.
    pub fn first_lane(&self, bus_bits: u32) -> u32 {
        (self.address % u64::from(bus_bits / 8)) as u32
    }
}

impl fmt::Display for Transfer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} at {:#x}", self.direction, self.address)
    }
}

/// What the ports did in one cycle.
#[derive(Clone, Copy, Default)]
pub(crate) struct Activity {
    /// Whether any port has made a transfer.
    pub has_transferred: bool,
    /// Whether a word of data has moved, in either direction.
    pub has_moved_data: bool,
    /// Whether the core was ready for a transfer that the testbench has not made.
    pub has_waited: bool,
    /// Whether data for the core has moved or was waited for.
    pub is_reading: bool,
    /// Whether data from the core, or the response to it, has moved or was waited for.
    pub is_writing: bool,
}

impl Activity {
    /// Notes a cycle that a channel has spent on a script's transfer in `direction`.
    pub fn note_busy(&mut self, direction: Direction) {
        self.is_reading |= direction == Direction::Write;
        self.is_writing |= direction == Direction::Read;
    }

    /// Notes that the word of such a transfer has moved.
    pub fn note_word(&mut self, direction: Direction) {
        self.note_busy(direction);
        self.has_transferred = true;
        self.has_moved_data = true;
    }

    /// Notes that a stall has held such a transfer up.
    pub fn note_stall(&mut self, direction: Direction) {
        self.note_busy(direction);
        self.has_waited = true;
    }
}

/// A port on which a transfer is unfinished. The message about a stuck core lists these.
pub(crate) struct Waiting<'a> {
    pub port: &'a str,
    /// What is unfinished, in words.
    pub state: String,
}
