//! Runs tasks as Slurm job arrays.
//!
//! A job records its own result. If it ends without one, its log tells why. This folder may use the
//! sweep's store, tasks and outcomes.
//!
//! | Module | Job |
//! |---|---|
//! | `log` | Why a job has ended, by its log |
//! | `arrays` | The lists that say which task each job is for |
//! | `commands` | Running `sbatch`, `squeue` and `scancel` |
//! | `queue` | Which jobs are in the queue, and what has become of the others |
//! | `request` | What each job asks for, and the `sbatch` line |
//! | `submit` | Sending tasks to Slurm |

mod arrays;
mod commands;
mod log;
mod queue;
mod request;
mod submit;

pub(super) use arrays::{has_given_up, task_of_this_job};
pub(super) use commands::{ArrayId, missing};
pub(super) use log::STARTED;
pub(super) use queue::{FILE_DELAY, Queue};
pub(super) use request::Request;
pub use request::WORKER;
pub(super) use submit::{sbatch_lines, submit};
