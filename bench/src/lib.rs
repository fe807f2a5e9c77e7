//! Times the start, wait and release of PE calls, beside optimised software and the PQC-HA paper.
//!
//! Every figure carries its [`Source`], and every result that was timed is checked by the
//! reference model once the clock has stopped.

mod error;
mod figure;
mod host;
mod phases;
mod published;
mod report;
mod run;
mod software;
mod table;
mod workload;

pub use error::BenchError;
pub use figure::{Figure, Source, Spread};
pub use published::Published;
pub use report::{BusPerOp, Measurement, Report, SoftwareTime};
pub use run::{Settings, run};
pub use software::serve_worker;
pub use workload::Workload;
