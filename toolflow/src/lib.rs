//! The outside tools of a post-quantum hardware project: HLS compilers, Yosys, TaPaSCo's toolflow, the
//! vendor's programs behind it, and Slurm.
//!
//! Each module may use those above it in this table.
//!
//! | Module | Job |
//! |---|---|
//! | `error`, `event` | Why a tool has given no result, and what long work tells its user |
//! | `stored` | The JSON files that pqcha writes and reads again |
//! | `time_span` | The time limits that users write |
//! | [`tools`] | The table of tools: which are installed, and which work together |
//! | [`reports`] | Reading the reports of Vivado and of its HLS compilers |
//! | [`ip`] | `pqcha export`: a TaPaSCo workspace with kernels, IP and job files |
//! | [`hls`] | `pqcha hls`: from a kernel's C to Verilog |
//! | `yosys` | Having Yosys read a core |
//! | [`synth`] | `pqcha synth`: a core's area and logic delay |
//! | [`route`] | `pqcha synth --route`: a core's Fmax after place and route |
//! | [`mutate`] | `pqcha mutate`: planting faults in a core, and testing each |
//! | [`sweep`] | `pqcha sweep`: the sweep file, and running its tasks here or on Slurm |
//! | [`flows`] | What the tasks of a sweep do: the `open` flow and the `tapasco` flow |
//!
//! The `pqcha` command is the stable interface to all this. The functions here may change with any
//! release.

mod error;
mod event;
pub mod flows;
pub mod hls;
pub mod ip;
pub mod mutate;
pub mod reports;
pub mod route;
mod stored;
pub mod sweep;
pub mod synth;
mod time_span;
pub mod tools;
mod yosys;

pub use error::ToolError;
pub use event::Event;
pub use time_span::parse_time_span;
