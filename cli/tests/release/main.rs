//! What users of release 0.1.0 rely on: its flags, exit codes, JSON, files, PEs, Rust names and cycles.
//!
//! Every expected value is from that release's docs or its binary. A test here fails when something is
//! lost, and never when something is added. So a failure asks for a change to the product, not to the test.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

mod cycles;
mod documents;
mod examples;
mod exit_codes;
mod flags;
mod hls;
mod keys;
mod lab;
mod manifests;
mod names;
mod pes;
mod results;
#[allow(dead_code, reason = "the tests in `cli` use the rest")]
#[path = "../cli/sandbox.rs"]
mod sandbox;
mod shape;
mod sweep;
mod workspace;
