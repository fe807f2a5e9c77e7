//! Reads the reports of Vivado and of its HLS compilers, in the layouts of 2015 to 2025.
//!
//! A figure is found by the names of its row and its column. A report that lacks one, or is cut
//! short, is an error: nothing defaults to zero. This folder uses nothing else of the crate.
//!
//! | Module | Job |
//! |---|---|
//! | `text` | A report's lines, and errors that name them |
//! | `hls` | `csynth.xml` |
//! | `timing` | `report_timing_summary` |
//! | `utilization` | `report_utilization` |

mod hls;
mod text;
mod timing;
mod utilization;

pub use hls::HlsEstimate;
pub use timing::{Timing, TimingPath};
pub use utilization::Utilization;
