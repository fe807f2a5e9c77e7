//! The `pqcha` binary, used as a user would.
#![allow(clippy::unwrap_used)]

mod bench;
mod calls;
mod conformance;
mod edited_kernels;
mod exec;
mod gcm;
mod generate;
mod hex_text;
mod hybrid;
mod inputs;
mod kat;
mod libraries;
#[cfg(target_os = "linux")]
mod limits;
mod long_messages;
mod outputs;
#[cfg(target_os = "linux")]
mod outside_programs;
mod public_files;
mod report;
mod reports;
mod rtl;
mod sandbox;
mod stale_junit;
mod status;
#[cfg(target_os = "linux")]
mod sweep;
mod tapasco;
mod trace;
mod untested;
