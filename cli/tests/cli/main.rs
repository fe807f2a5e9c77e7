//! The `pqcha` binary, used as a user would.
#![allow(clippy::unwrap_used)]

mod bench;
mod generate;
mod inputs;
mod kat;
mod public_files;
mod reports;
mod sandbox;
mod trace;
