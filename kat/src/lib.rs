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
//!
//! Every test is a *record*: some calls, each with its expected answer. Records come from a vector
//! file or from the model, and one runner runs them all. Each module uses only those above it.
//!
//! | Module | What is in it |
//! |---|---|
//! | `limits`, `problem` | The limits on input, and what is wrong with a file |
//! | `record` | Records, their calls, and answers |
//! | `secrets` | The secrets of each function, and the test of timing |
//! | `plan`, `summary` | What a run is asked to do, and what it found |
//! | `formats` | The readers of vector files |
//! | `operand` | The readers of a single call's keys and messages |
//! | `checks` | Records beyond the vectors: the algorithms' checks, and random cases |
//! | `generate` | The writers of vector files, and the official sets |
//! | `source` | From the paths of a run to its files' records |
//! | `diagnosis` | Why an answer is wrong |
//! | `output` | The summary as text, JSON and JUnit; the device's answers; saved failures |
//! | `run`, `trace` | One whole run; the model's intermediate values for one record |
//! | [`leak`] | The search for a core's secrets in its timing, its registers and its toggles |

mod checks;
mod diagnosis;
mod formats;
mod generate;
pub mod leak;
mod limits;
mod operand;
mod output;
mod plan;
mod problem;
mod record;
mod run;
mod secrets;
mod source;
mod summary;
mod trace;

pub use generate::{CheckSet, Generator, OfficialCall, official_calls, write_gcm};
pub use operand::{Given, Operand};
pub use output::junit_file::JunitFile;
pub use plan::Plan;
pub use record::{Kind, Operation, Subject};
pub use run::{run, run_watched};
pub use source::decode_all;
pub use summary::{Blame, Failure, Fault, Suite, Summary, Tally, Verdict};
pub use trace::RecordTrace;
