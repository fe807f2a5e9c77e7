//! Turns a device's name into an open [`Target`]. This is the only crate that names every device.
//!
//! `cargo run --example key_exchange` shows the typed calls on the virtual card.

#[cfg(target_os = "linux")]
mod composition;
mod mapping;
mod name;
mod survey;
mod target;

#[cfg(target_os = "linux")]
pub use composition::{Composition, Placement};
pub use mapping::Mapping;
pub use name::{BadName, DeviceName};
pub use survey::{Found, Survey};
pub use target::Target;
