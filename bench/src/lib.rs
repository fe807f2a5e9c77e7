//! Times the start, wait and release of PE calls, beside optimised software and the PQC-HA paper, and
//! projects them onto a card's [`Link`].
//!
//! Every figure carries its [`Source`], and every result that was timed is checked by the
//! reference model once the clock has stopped.

mod answer;
mod calibrate;
mod case;
mod cold;
mod error;
mod figure;
mod host;
#[doc(hidden)]
pub mod hybrid;
mod limits;
mod link;
mod measurement;
mod memory;
mod merge;
#[doc(hidden)]
pub mod partition;
mod phases;
mod profile;
mod projection;
mod published;
mod report;
mod run;
mod sample;
mod scaling;
mod selection;
mod serve;
mod settings;
mod software;
mod table;
mod throughput;
mod traffic;
mod words;
mod worker;
mod workload;

pub use calibrate::calibrate;
pub use error::BenchError;
pub use figure::{Distribution, Figure, Source, Spread};
pub use host::Host;
pub use link::{Link, Origin};
pub use memory::{Channel, MemoryUse};
pub use profile::{Busy, Usage};
pub use projection::{Bottleneck, Projected};
pub use published::Published;
pub use report::{Measurement, Report, SoftwareTime};
pub use run::run;
pub use sample::BusPerOp;
pub use scaling::{BreakEven, Scaling, ScalingPoint};
pub use serve::serve_worker;
pub use settings::{Method, Settings};
#[doc(hidden)]
pub use words::{counted, microseconds, significant, to_json};
pub use workload::{Keys, Workload};
