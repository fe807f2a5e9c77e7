//! The table model and the documents, as another crate uses them.
#![allow(clippy::unwrap_used)]

mod bench;
mod documents;
mod sweeps;
mod tables;
mod tones;
