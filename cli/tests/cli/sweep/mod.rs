//! `pqcha sweep` and `pqcha export`, with stand-ins for the vendor's programs.
//!
//! The expected figures follow from the rule at the top of `stand_ins/vivado`.

mod card;
mod export;
mod inputs;
mod lab;
mod local;
mod mistakes;
mod slurm;
