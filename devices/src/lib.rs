//! The devices that run PEs: real cards, the virtual card, and simulations of Verilog cores.
//!
//! `cargo run --example key_exchange` shows the typed calls on the virtual card.

pub mod card;
pub mod cores;
#[cfg(target_os = "linux")]
pub mod driver;
#[doc(hidden)]
pub mod kernel;
#[doc(hidden)]
pub mod simulation;
mod target;

#[cfg(target_os = "linux")]
pub use target::composition::{Composition, Placement};
#[doc(hidden)]
pub use target::handle::Probe;
pub use target::handle::Target;
pub use target::mapping::Mapping;
pub use target::name::{BadName, DeviceName};
#[doc(hidden)]
pub use target::open::{OpenError, Setup};
pub use target::survey::{Found, Survey};
