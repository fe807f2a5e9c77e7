//! Times the start, wait and release of PE calls, beside optimised software and the PQC-HA paper, and
//! projects them onto a card's [`Link`](pqcha_results::link::Link).
//!
//! Every figure carries its [`Source`](pqcha_results::Source), and every result that was timed is
//! checked by the reference model once the clock has stopped.
//!
//! Each module uses only those above it.
//!
//! | Module | What is in it |
//! |---|---|
//! | `error`, `target` | [`BenchError`], and what is asked of any device |
//! | `workload` | The inputs that are timed, and the check of their results: [`Workload`] |
//! | [`link`] | Where a card's link comes from, and what transfers take on it |
//! | `projection` | From counted operations to latency and throughput on a link: [`MixModel`] |
//! | `settings` | What a benchmark is asked to do: [`Settings`] |
//! | `progress` | How far a run has come: [`Step`] |
//! | `host` | Notices a busy host, and measures again |
//! | `worker` | Starts a process of its own for a job |
//! | `software` | Times the optimised libraries |
//! | `phases` | `pqcha bench`, which times the phases of each call: [`run`] |
//! | `calibration` | `pqcha bench --calibrate`, which measures a card's link: [`calibrate`] |
//! | [`hybrid`] | `pqcha bench --workload hybrid`, a key exchange and then encrypted data |
//! | [`partition`] | `pqcha partition`, which compares cuts between a host and PEs |
//! | `serve` | Does a job inside a worker's process: [`serve_worker`] |

mod calibration;
mod error;
mod host;
pub mod hybrid;
pub mod link;
pub mod partition;
mod phases;
mod progress;
mod projection;
mod serve;
mod settings;
mod software;
mod target;
mod worker;
mod workload;

pub use calibration::calibrate;
pub use error::BenchError;
pub use phases::run;
pub use progress::Step;
pub use projection::{MixModel, Throughput};
pub use serve::serve_worker;
pub use settings::Settings;
pub use workload::{Keys, MESSAGE_BYTES, Workload};
