//! AXI4 and AXI4-Lite (ARM IHI 0022): the host on a core's control port, and the memory behind its
//! masters.
//!
//! | Module | Job |
//! |---|---|
//! | `control` | The host's side of the AXI4-Lite control port |
//! | `masters` | The memory behind all masters of a core |
//! | `reads`, `writes` | One master's AR and R channels; its AW, W and B channels |
//! | `write_data`, `address` | The handshake on W; the handshake on AR or AW |
//! | `burst`, `traffic` | The addresses of a burst, and AXI4's rules for it; counting bursts |
//! | `signals` | Finds a bus's pins by their names |
//!
//! It may use what every port may.

mod address;
mod burst;
mod control;
mod masters;
mod reads;
mod signals;
mod traffic;
mod write_data;
mod writes;

pub(in crate::simulation) use control::ControlPort;
pub(in crate::simulation) use masters::Masters;
