//! The `rtl` device and manifests. The tests that need Verilator are ignored unless they are asked for.
//!
//! `workspace` and `teller` are the helpers that the other modules use.

mod adapter;
mod addresses;
mod blocks;
mod bus;
mod card_rules;
mod cavp;
mod core_files;
mod coverage;
mod drafted_calls;
mod drafted_sources;
mod drafted_steps;
mod exec;
mod faults;
mod file_lists;
mod guide;
mod hints;
mod hls;
mod init;
mod ip;
mod kernel;
mod leak;
mod lengths;
mod manifest_blame;
mod manifests;
mod missing_files;
mod mldsa;
mod mlkem;
mod mutate;
mod open;
mod outside_cores;
mod own_testbench;
mod parameters;
mod partition;
mod ring;
mod roms;
mod route;
mod secrets;
mod sha3;
mod steps;
mod synth;
mod teller;
mod timing;
mod vhdl;
pub mod workspace;
mod wrapper;
