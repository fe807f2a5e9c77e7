//! Packed, batched and pipelined calls on the virtual card.
#![allow(clippy::unwrap_used)]

mod batches;
mod detached;
mod pipeline;
mod rig;
