//! Known-answer tests: vector files, NIST's generator, and the runner that holds a target against them.
//!
//! ```
//! use pqcha_devices::{DeviceName, Target};
//! use pqcha_kat::{Plan, Verdict};
//! use pqcha_runtime::{Options, Scheme};
//!
//! let mut options = Options::default();
//! options.guard = true;
//! let target = Target::open(DeviceName::Virtual, options)?;
//! let mut plan = Plan::default();
//! plan.schemes = vec![Scheme::MlKem512];
//! let summary = pqcha_kat::run(&target, &plan, &mut |_, _| ());
//! assert_eq!(summary.verdict(), Verdict::Passed);
//! # Ok::<(), pqcha_runtime::Error>(())
//! ```

mod acvp;
mod answers;
mod batches;
mod beyond;
mod cavp;
mod content;
mod coverage;
mod cycles;
mod diagnosis;
mod drbg;
mod entry;
mod error;
mod generate;
mod given;
mod harness;
mod hex_words;
mod judge;
mod junit;
mod junit_file;
mod limits;
mod numbering;
mod official;
mod operand;
mod outputs;
mod pipe;
mod plan;
mod random;
mod record;
mod render;
mod run;
mod runner;
mod source;
mod summary;
mod tally;
mod text;
mod trace;
mod trace_files;
mod untested;

#[doc(hidden)]
pub use cavp::gcm::write_gcm;
pub use generate::Generator;
#[doc(hidden)]
pub use given::Given;
#[doc(hidden)]
pub use junit_file::JunitFile;
#[doc(hidden)]
pub use official::{OfficialCall, official_calls};
pub use operand::Operand;
pub use plan::Plan;
pub use run::run;
pub use source::decode_all;
pub use summary::{Blame, Failure, Fault, Kind, Suite, Summary, Tally, Verdict};
pub use trace::RecordTrace;
