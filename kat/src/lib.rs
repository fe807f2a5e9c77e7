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

mod answers;
mod decode;
mod drbg;
mod error;
mod generate;
mod harness;
mod judge;
mod limits;
mod official;
mod output;
mod plan;
mod record;
mod render;
mod run;
mod runner;
mod summary;
mod text;

pub use error::{FileError, printable};
pub use generate::Generator;
pub use output::Output;
pub use plan::Plan;
pub use run::run;
pub use summary::{Blame, Failure, Fault, Suite, Summary, Tally, Verdict};
