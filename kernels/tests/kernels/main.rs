//! Tests of the C and of its tools. Whether the kernels compute the right answers on every input is
//! the business of the crates that have the reference model.

// Helpers outside `#[test]` functions are test code too.
#![allow(clippy::unwrap_used)]

mod arithmetic;
mod bench;
mod host;
mod loop_bounds;
mod pe;
mod source;
mod subset;
mod tools;
#[allow(unsafe_code)]
mod vectors;
#[cfg(unix)]
mod vitis;
mod vitis_pragmas;
