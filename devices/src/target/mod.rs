//! Turns a device's name into an open [`Target`]. This is the only folder that names every device.
//!
//! | Module | Job |
//! |---|---|
//! | `survey` | Looks at every device of this machine |
//! | `composition`, `placement` | Fills the card of `pqcha exec`; one `--pe` option |
//! | `amendment/` | Finds out whether a core fails because of its manifest |
//! | `built_core` | Opens many simulations of one build |
//! | `observed` | Opens one instance with an instrument on it |
//! | `open`, `rtl` | Opens a device; opens the simulation |
//! | `setup`, `kernels` | The cores that `--core` names; the HLS kernels among them |
//! | `handle`, `offer` | An open device; which calls it offers |
//! | `name`, `mapping`, `error` | `--device` and the names of PEs; `--map`; why opening fails |
//!
//! It may use every other part of this crate.

mod amendment;
mod built_core;
#[cfg(target_os = "linux")]
mod composition;
mod error;
mod handle;
mod kernels;
mod mapping;
mod name;
mod observed;
mod offer;
mod open;
#[cfg(target_os = "linux")]
mod placement;
mod rtl;
mod setup;
mod survey;

pub use amendment::{Amendment, ManifestFinding, Started};
pub use built_core::BuiltCore;
#[cfg(target_os = "linux")]
pub use composition::Composition;
pub use error::OpenError;
pub use handle::{Probe, Target};
pub use mapping::Mapping;
pub use name::{BadName, DeviceName};
pub use observed::Observed;
#[cfg(target_os = "linux")]
pub use placement::Placement;
pub use setup::Setup;
pub use survey::{Found, Survey};
