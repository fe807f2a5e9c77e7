//! The link model, which predicts latency and throughput on a card from what a benchmark has counted.
//!
//! | Module | Job |
//! |---|---|
//! | `model` | The times of one operation, from its bus operations, its cycles and a clock |
//! | `memory` | What an operation takes of the path to device memory |
//! | `between` | The cycles and the use of memory between the batch sizes that were simulated |
//! | `limits` | The throughput that those allow, and the host's cores that it keeps busy |
//! | `scaling` | The throughput over batch sizes and numbers of PEs, and where it passes the CPU |
//!
//! Nothing here touches a device or a clock. Of this crate, the folder uses only the link.

mod between;
mod limits;
mod memory;
mod mix;
mod model;
mod scaling;

pub(crate) use between::CallCost;
pub(crate) use limits::Limits;
pub use limits::Throughput;
pub(crate) use memory::assumed_memory_use;
pub use mix::MixModel;
pub(crate) use model::LinkModel;
pub(crate) use scaling::{BatchLimits, BatchSizes, USUAL_BATCHES};
