//! The memory behind a core's AXI4 masters (ARM IHI 0022).
//!
//! | Module | Job |
//! |---|---|
//! | `memory` | All masters of a core, as one port |
//! | `reads`, `writes` | One master's AR and R channels; its AW, W and B channels |
//! | `write_data`, `address` | The handshake on W; the handshake on AR or AW |
//! | `burst`, `traffic` | The addresses of a burst, and AXI4's rules for it; counting bursts |
//! | `signals` | Finds a bus's pins by their names |
//!
//! It may use `buffers` and `conditions`, and the crate's `cores` and `ports`.

mod address;
mod burst;
mod memory;
mod reads;
mod signals;
mod traffic;
mod write_data;
mod writes;

pub(super) use memory::Masters;
