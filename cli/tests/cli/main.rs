//! Tests of the `pqcha` binary, used as a user would.
//!
//! A test makes a `Sandbox`, runs pqcha in it, and checks the exit code and the output:
//!
//! ```text
//! let sandbox = Sandbox::new();
//! sandbox.write("file.rsp", "");
//! sandbox.run("kat file.rsp").exits(2).says("the file is empty");
//! ```
//!
//! These modules are helpers, and all others hold tests.
//!
//! | Helper | What it gives a test |
//! |---|---|
//! | `sandbox` | An empty folder, and runs of pqcha in it |
//! | `json`, `xml` | Parts of what pqcha has written |
//! | `processes` | Pipes, signals and waiting |
//! | `shell` | Lines for a shell that has pqcha on its `PATH`, and the hints that pqcha prints |
//! | `libraries` | A double of libtapasco, or the real one |
//! | `stand_ins` | Stand-ins for the vendors' programs |
//! | `sweep::lab` | A machine with TaPaSCo, for sweeps |
//! | `rtl::workspace`, `rtl::teller` | Verilog cores to run and to edit |
//!
//! An ignored test says what it needs. `test.sh` picks those tests by parts of their paths, such as
//! `rtl::` and `on_real_tapasco`.
#![allow(clippy::unwrap_used)]

mod bench;
#[cfg(target_os = "linux")]
mod bounce_buffers;
mod busy_host;
mod calls;
mod compare;
mod completions;
mod conformance;
mod edited_kernels;
mod exec;
mod gcm;
mod generate;
mod help;
mod hex_text;
mod hints;
mod hybrid;
mod inputs;
mod json;
mod kat;
mod kat_reports;
mod libraries;
#[cfg(target_os = "linux")]
mod limits;
mod long_messages;
mod outputs;
#[cfg(target_os = "linux")]
mod outside_programs;
mod overlap;
mod processes;
mod provenance;
mod public_files;
mod report;
mod routed_results;
mod rtl;
mod sandbox;
mod shell;
mod stale_junit;
mod stand_ins;
mod status;
#[cfg(target_os = "linux")]
mod sweep;
mod tapasco;
#[cfg(target_os = "linux")]
mod terminal;
mod trace;
mod untested;
mod xml;
