//! Times the start, wait and release of PE calls, beside optimised software and the PQC-HA paper, and
//! projects them onto a card's [`Link`](pqcha_results::link::Link).
//!
//! Every figure carries its [`Source`](pqcha_results::Source), and every result that was timed is checked by the
//! reference model once the clock has stopped.

mod calibrate;
mod case;
mod cold;
mod error;
#[doc(hidden)]
pub mod hybrid;
mod limits;
pub mod link;
mod measurement;
mod memory;
#[doc(hidden)]
pub mod partition;
mod phases;
mod profile;
mod projection;
mod run;
mod sample;
mod scaling;
mod selection;
mod serve;
mod settings;
mod software;
mod throughput;
mod traffic;
mod worker;
mod workload;

pub use calibrate::calibrate;
pub use error::BenchError;
pub use measurement::{Throughput, throughput_on};
pub use run::run;
pub use serve::serve_worker;
pub use settings::Settings;
pub use workload::{Keys, Workload};
