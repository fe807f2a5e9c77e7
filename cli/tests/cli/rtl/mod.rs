//! The `rtl` device and manifests. The tests that need Verilator are ignored unless they are asked for.
//!
//! `workspace` and `teller` are the helpers that the other modules use.

mod bus;
mod card_rules;
mod cavp;
mod core_files;
mod exec;
mod faults;
mod hls;
mod init;
mod ip;
mod kernel;
mod manifests;
mod mlkem;
mod open;
mod outside_cores;
mod parameters;
mod partition;
mod ring;
mod roms;
mod secrets;
mod sha3;
mod synth;
mod teller;
mod workspace;
