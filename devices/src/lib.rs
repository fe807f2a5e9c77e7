//! Turns a device's name into an open [`Target`]. This is the only crate that names every device.
//!
//! `cargo run --example key_exchange` shows the typed calls on the virtual card.

#[cfg(target_os = "linux")]
mod composition;
mod kernels;
mod mapping;
mod name;
mod open;
mod survey;
mod target;

#[cfg(target_os = "linux")]
pub use composition::{Composition, Placement};
pub use mapping::Mapping;
pub use name::{BadName, DeviceName};
#[doc(hidden)]
pub use open::{OpenError, Setup};
#[cfg(target_os = "linux")]
#[doc(hidden)]
pub use pqcha_card::Driver;
#[doc(hidden)]
pub use pqcha_card::rtl::{BusError, Conditions, PowerUp, Waveform};
#[doc(hidden)]
pub use pqcha_cores::hashes::{HASHES, find as hash_named};
#[doc(hidden)]
pub use pqcha_cores::manifest::Profile;
#[doc(hidden)]
pub use pqcha_cores::standard;
pub use survey::{Found, Survey};
#[doc(hidden)]
pub use target::Probe;
pub use target::Target;
