//! Tests the executor, the pipeline and the kernels on the virtual card.
//!
//! `toy` and `copier` hold the small PEs that most of these tests run on.
#![allow(clippy::unwrap_used)]

mod batches;
mod copier;
mod detached;
mod executor;
mod kernels_match_model;
mod overlap;
mod pipeline;
mod toy;
