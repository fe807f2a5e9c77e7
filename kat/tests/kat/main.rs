//! The verifier against broken PEs, wrong files, and files as people save them.
#![allow(clippy::unwrap_used)]

mod acvp;
mod broken;
mod gallery;
mod parsers;
mod samples;
mod wrong_files;
