//! Runs a sweep's tasks, here or on Slurm, and remembers how they ended. It knows no tool of any flow.

mod error;
pub(crate) mod local;
mod lock;
mod outdated;
mod process;
pub(crate) mod slurm;
mod store;
mod task;
mod task_dir;

pub use error::SweepError;
pub(crate) use lock::Lock;
pub(crate) use outdated::outdated;
pub(crate) use process::{Invocation, end_marked, mark};
pub(crate) use store::{JOURNAL, Store, load, save};
pub use task::Event;
pub(crate) use task::{Halt, Kind, Task};
pub(crate) use task_dir::{Ended, Flow, TaskDir, end_leftovers, perform};
