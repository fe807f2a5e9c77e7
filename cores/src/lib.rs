//! Verilog cores, ours or a user's: their manifests, their ports, their builds with Verilator, and
//! their packaging as IP.
//!
//! The interface to cores is the manifest, which `docs/manifests.md` describes. What pqcha's other
//! crates call here is hidden, and may change with any release.

mod built_in;
#[doc(hidden)]
pub mod draft;
#[doc(hidden)]
pub mod hashes;
#[doc(hidden)]
pub mod manifest;
mod name;
#[doc(hidden)]
pub mod package;
mod port;
mod references;
mod sources;
#[doc(hidden)]
pub mod standard;
#[doc(hidden)]
pub mod verilator;
#[doc(hidden)]
pub mod wiring;

use pqcha_files::cache_folder;
#[doc(hidden)]
pub use references::input_files;
