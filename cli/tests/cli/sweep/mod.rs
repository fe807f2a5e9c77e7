//! `pqcha sweep` and `pqcha export`, with stand-ins for the vendor's programs.
//!
//! `lab` is the helper that the other modules use. The expected figures follow from the rule at the
//! top of `stand_ins/vivado`.

mod budget;
mod card;
mod cluster;
mod export;
mod hls_clock;
mod inputs;
mod lab;
mod local;
mod mistakes;
mod slurm;
mod versions;
