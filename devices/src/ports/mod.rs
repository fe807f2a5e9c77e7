//! The testbench's side of a core's ports, with one file for each protocol. It uses no other part of
//! this crate.
//!
//! A [`Port`] has two steps in every cycle. While the clock is low it *drives* the core's inputs, from
//! what it saw in earlier cycles. Just before the rising edge it *samples* the core's outputs, and
//! checks them against its protocol. A [`Channel`] is a port through which a script moves words.
//!
//! | Module | Job |
//! |---|---|
//! | this one | The table of the kinds of channel. A new kind is one file, and a row in [`KINDS`] |
//! | `stream`, `ram`, `served_ram`, `axi_lite`, `ahb_lite`, `apb` | The kinds |
//! | `kind` | How a kind names its signals, and how it gets them |
//! | `port` | The two traits, and what passes through them |
//! | `wire`, `pins` | Some bits of one of the core's ports; reading and writing those ports |
//! | `stalls`, `fault` | When a port holds a transfer up; a broken rule |
//! | `registers` | The registers on the control port of a TaPaSCo PE |

mod ahb_lite;
mod apb;
mod axi_lite;
mod fault;
mod kind;
mod pins;
mod port;
mod ram;
pub(crate) mod registers;
mod served_ram;
mod stalls;
mod stream;
mod wire;

pub(crate) use axi_lite::{AxiLite, KIND as AXI_LITE};
pub(crate) use fault::{Fault, fault, fault_in_cycle};
pub(crate) use kind::{Addressing, Connection, Kind, Options, Signal, Wires};
pub(crate) use pins::{MAX_BUS_BYTES, Pin, Pins};
pub use port::Direction;
pub(crate) use port::{Activity, Channel, Port, Transfer, Waiting};
pub(crate) use stalls::{LONGEST_STALL, SplitMix64, Stall, StallSource};
pub(crate) use wire::{Wire, copy_bits};

/// Every kind of channel that a manifest can name.
pub(crate) const KINDS: &[Kind] = &[
    stream::TO_CORE,
    stream::FROM_CORE,
    ram::KIND,
    served_ram::KIND,
    axi_lite::KIND,
    ahb_lite::KIND,
    apb::KIND,
];
