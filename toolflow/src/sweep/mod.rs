//! Design-space sweeps: reads a sweep file, runs its tasks here or on Slurm, and remembers how they
//! ended.
//!
//! What a task does is up to its flow, and this folder knows none of the [`flows`](crate::flows). It
//! may use `tools` and `ip`. Each module may use those above it in this table.
//!
//! | Module | Job |
//! |---|---|
//! | `error`, `pause` | Why a sweep cannot go on, and a sleep that a signal ends |
//! | `versions` | The versions of the tools that results come from |
//! | `task`, `outcome` | One unit of work, and how it ended |
//! | `store` | The sweep's folder, which is all its memory |
//! | `slurm` | Submitting tasks as job arrays, and following them |
//! | `file` | The sweep file |
//! | `task_dir`, `tool_call` | What a flow may use while it runs a task |
//! | `flow` | The trait that a flow implements |
//! | `outdated`, `perform` | Which results must be made again, and running one task |
//! | `local`, `worker` | Running tasks on this machine, and one task as a Slurm job |
//! | `runner` | [`Sweep`]: all that `pqcha sweep` can do with a sweep file |

pub(crate) mod error;
pub(crate) mod file;
pub(crate) mod flow;
mod local;
pub(crate) mod outcome;
pub(crate) mod outdated;
mod pause;
mod perform;
mod runner;
mod slurm;
pub(crate) mod store;
pub(crate) mod task;
pub(crate) mod task_dir;
pub(crate) mod tool_call;
pub(crate) mod versions;
pub(crate) mod worker;

pub use error::SweepError;
pub use runner::{Gathered, Listing, Options, Sweep};
pub use slurm::WORKER;
