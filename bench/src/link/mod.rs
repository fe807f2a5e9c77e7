//! Where a card's link comes from, and what transfers take on it.
//!
//! `built_in` makes the links of the known boards, and `fit` the cost of their cold transfers. `file`
//! reads a link, which may be in the format of `tapasco_benchmark`. `transfers` adds up the time of
//! transfers on a link. The folder uses nothing else of this crate.

mod built_in;
mod file;
mod fit;
mod tapasco_benchmark;
mod transfers;

pub use built_in::built_in;
pub use file::find;
pub(crate) use transfers::{Temperature, Transfers, overlap, transfers_ns};
