//! The outside tools of a post-quantum hardware project: HLS compilers, Yosys, TaPaSCo's toolflow, the
//! vendor's programs behind it, and Slurm.
//!
//! The interface to syntheses, sweeps and exports is the `pqcha` command. What it calls here is hidden, and may
//! change with any release.

mod compatibility;
mod digest;
#[doc(hidden)]
pub mod export;
mod findings;
#[doc(hidden)]
pub mod hls;
#[doc(hidden)]
pub mod jobs;
mod kernel;
mod open;
mod program;
#[doc(hidden)]
pub mod reports;
mod schedule;
#[doc(hidden)]
pub mod sweep;
mod sweep_file;
#[doc(hidden)]
pub mod synth;
mod tapasco;
mod tools;
mod versions;
mod workspace;

#[doc(hidden)]
pub use compatibility::warnings;
#[doc(hidden)]
pub use program::ToolError;
pub use tools::{Tool, tools};
