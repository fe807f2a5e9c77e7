//! The NIST calls, on top of the executor: as values for a scheme that is chosen at run time, and as
//! typed calls with their sizes in the types.

mod calls;
mod detached;
mod request;
mod typed;

pub use request::{Backend, Framing, Reply, Request};
pub use typed::*;
