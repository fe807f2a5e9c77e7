//! The models of a core's ports, with one folder for each protocol.
//!
//! A port has two steps in every cycle. While the clock is low it *drives* the core's inputs, from
//! what it saw in earlier cycles. Just before the rising edge it *samples* the core's outputs, and
//! checks them against its protocol. `stalls` decides when a port holds a transfer up.
//!
//! Ports may use `model`, `buffers`, `conditions` and `fault`, and the crate's `cores`. They know
//! nothing of the clock or of the steps of a job.

pub(super) mod axi;
mod stalls;

pub(super) use stalls::{LONGEST_STALL, StallSource};

/// What the core's memory ports did in one cycle.
#[derive(Clone, Copy, Default)]
pub(super) struct Activity {
    /// Whether any channel has made a transfer.
    pub has_transferred: bool,
    /// Whether a beat of data has moved, in either direction.
    pub has_moved_data: bool,
    /// Whether the core was ready for a transfer that the memory has not made.
    pub has_waited: bool,
    /// Whether read data has moved or was waited for.
    pub is_reading: bool,
    /// Whether write data or a write response has moved or was waited for.
    pub is_writing: bool,
}

/// The time of one cycle, counted from power-up.
#[derive(Clone, Copy)]
pub(super) struct Time {
    pub now: u64,
    /// The cycle in which the memory answers what it accepts now.
    pub answer_due: u64,
}

/// A port on which a transfer is unfinished. The message about a stuck core lists these.
pub(super) struct Waiting<'a> {
    pub port: &'a str,
    /// What is unfinished, in words.
    pub state: String,
}
