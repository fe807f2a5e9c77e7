//! Packed, batched and pipelined calls on the virtual card.
#![allow(clippy::unwrap_used)]

mod batches;
mod pipeline;
mod rig;
