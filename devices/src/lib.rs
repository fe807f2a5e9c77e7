//! The devices that run PEs: TaPaSCo cards, the virtual card, and simulations of Verilog cores.
//!
//! [`Target::open`] opens a device by its [`DeviceName`], with the built-in PEs. A [`Setup`] opens one
//! with a user's Verilog cores or HLS kernels. `cargo run --example key_exchange` shows the typed calls
//! on the virtual card.
//!
//! | Part | What it holds | What it may use |
//! |---|---|---|
//! | `target`, whose items stand at this level | Opening a device, and asking what it offers | All below |
//! | `driver`, on Linux | The stand-in for TaPaSCo's kernel driver, for `pqcha exec` | `card`, `ports` |
//! | [`simulation`] | The testbench around a Verilated core, and the scripts that drive it | `card`, `cores`, `ports` |
//! | [`card`] | The virtual card: device memory, and PEs behind TaPaSCo's registers | `kernel`, `ports` |
//! | [`kernel`] | A user's HLS kernels: their `kernel.json`, and their build for the host | `cores` |
//! | [`cores`] | Verilog cores: their manifests, their builds with Verilator, and their packaging as IP | `ports` |
//! | `ports` | The models of streams, RAM ports and buses, which check their protocols | None of these |

pub mod card;
pub mod cores;
#[cfg(target_os = "linux")]
pub mod driver;
pub mod kernel;
mod ports;
pub mod simulation;
mod target;

pub use target::{
    Amendment, BadName, BuiltCore, DeviceName, Found, ManifestFinding, Mapping, Observed,
    OpenError, Probe, Setup, Started, Survey, Target,
};
#[cfg(target_os = "linux")]
pub use target::{Composition, Placement};
