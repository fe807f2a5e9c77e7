//! Verilog cores, ours or a user's: their manifests, their ports, their builds with Verilator, and
//! their packaging as IP. Also the descriptions of HLS kernels, and their builds for the host.
//!
//! The interface to cores is the manifest, which `docs/manifests.md` describes. What pqcha's other
//! crates call here is hidden, and may change with any release.

pub(crate) mod built_in;
pub(crate) mod declared;
#[doc(hidden)]
pub mod draft;
pub(crate) mod error;
pub(crate) mod files;
#[doc(hidden)]
pub mod hashes;
#[doc(hidden)]
pub mod manifest;
pub(crate) mod name;
#[doc(hidden)]
pub mod package;
pub(crate) mod port;
pub(crate) mod sources;
#[doc(hidden)]
pub mod standard;
#[doc(hidden)]
pub mod verilator;
#[doc(hidden)]
pub mod wiring;
#[doc(hidden)]
pub mod words;

#[doc(hidden)]
pub use error::BuildError;
#[doc(hidden)]
pub use files::{CoreFiles, DataFile, input_files};
