//! The verifier against broken PEs, wrong files, and files as people save them.
#![allow(clippy::unwrap_used)]

mod acvp;
mod batches;
mod broken;
mod check_files;
mod cuts;
mod gallery;
mod mistaken_files;
mod numbers;
mod parsers;
mod partial_cores;
mod progress;
mod samples;
mod stated;
mod wrong_files;
