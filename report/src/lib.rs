//! Turns the result files of `pqcha bench`, `partition`, `sweep` and `kat` into one page, for the `pqcha` command.
//!
//! Programs should read those files. What this crate offers may change with any release.

mod area;
mod chart;
mod checks;
mod codesign;
mod input;
mod other;
mod page;
mod pareto;
mod part;
mod run;
mod throughput;
mod times;

pub use page::Page;
