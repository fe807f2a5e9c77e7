//! The executor, the pipeline and the kernels on the virtual card.
#![allow(clippy::unwrap_used)]

mod batches;
mod detached;
mod executor;
mod kernels_match_model;
mod pipeline;
mod rig;
