//! Verilog cores, ours or a user's: their manifests, their ports, their builds with Verilator, and
//! their packaging as IP.
//!
//! A user describes a core in a manifest, whose format `docs/reference/manifests.md` gives. Each module may
//! use those above it in this table. None uses the virtual card, a simulation or a target.
//!
//! | Module | Job |
//! |---|---|
//! | `error`, `port` | The error of all work on a core, and one port |
//! | [`words`] | Which names and paths may be handed to TaPaSCo |
//! | `declared`, `sources` | Reading Verilog as text, with no tool |
//! | `built_in` | The files of our own cores, which the binary carries |
//! | [`manifest`] | Reading and checking a manifest |
//! | `wiring` | Which port of the top module is the clock, the reset, or part of which bus |
//! | `fixed_parameters` | The parameters of a module that is generated for one value of each |
//! | [`vhdl`] | Converting the VHDL of a core to Verilog, with GHDL |
//! | [`verilator`] | Elaborating a core, and compiling it for simulation |
//! | `files` | The list of all files that a core reads: [`CoreFiles`] |
//! | `identity` | The digest of those files, by which a result says what it is of |
//! | [`draft`] | Drafting a manifest from sources, an IP zip or a Vitis `.xo` |
//! | `template` | Filling in the templates of generated files |
//! | `adapter` | Generating the logic that makes a TaPaSCo PE of any other core |
//! | [`package`] | Copying a core into one folder, or into IP for Vivado |

pub(crate) mod adapter;
pub(crate) mod built_in;
pub(crate) mod declared;
pub mod draft;
pub(crate) mod error;
mod files;
mod fixed_parameters;
mod identity;
pub mod manifest;
pub mod package;
mod port;
pub(crate) mod sources;
mod template;
pub mod verilator;
pub mod vhdl;
pub(crate) mod wiring;
pub mod words;

pub use error::BuildError;
pub use files::{CoreFiles, DataFile, input_files};
pub use wiring::is_clock;
