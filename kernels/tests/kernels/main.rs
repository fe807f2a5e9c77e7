//! Tests of the kernels' C, of its testbench and of its scripts.
//!
//! `pe`, `tools` and `vectors` hold what the tests share, and every other module holds tests. Whether
//! the kernels give the right answer on every input is tested in the crates that have the reference model.

// Clippy allows `unwrap` only inside `#[test]` functions, but their helpers are test code too.
#![allow(clippy::unwrap_used)]

mod arithmetic;
mod host;
mod loop_bounds;
mod pe;
#[cfg(target_os = "linux")]
mod residue;
mod source;
mod subset;
mod testbench;
mod tools;
#[allow(unsafe_code)]
mod vectors;
#[cfg(unix)]
mod vitis;
mod vitis_pragmas;
