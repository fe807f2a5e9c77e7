//! The outside tools of a post-quantum hardware project: HLS compilers, Yosys, TaPaSCo's toolflow, the
//! vendor's programs behind it, and Slurm.
//!
//! The interface to syntheses, sweeps and exports is the `pqcha` command. What it calls here is hidden, and may
//! change with any release.

mod digest;
mod flows;
#[doc(hidden)]
pub mod hls;
mod ip;
#[doc(hidden)]
pub mod reports;
#[doc(hidden)]
pub mod sweep;
#[doc(hidden)]
pub mod synth;
mod tools;

pub use ip::{export, jobs};
pub use tools::compatibility::warnings;
pub use tools::installed::{Tool, tools};
pub use tools::work_folder::ToolError;
