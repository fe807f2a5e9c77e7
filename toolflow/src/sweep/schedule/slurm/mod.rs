//! Runs tasks as Slurm job arrays. A job records its own result, and why one ended without is read
//! from its log.

mod arrays;
mod commands;
mod log;
mod queue;
mod submit;

use std::env;

use arrays::Array;
pub(crate) use log::STARTED;
pub(crate) use queue::{FILE_DELAY, Queue};
pub(crate) use submit::Request;
pub use submit::WORKER;

use super::error::SweepError;
use super::store::Store;

/// Which of Slurm's commands this machine lacks.
pub(crate) fn missing() -> Option<String> {
    let mut commands = ["sbatch", "squeue", "scancel"].into_iter();
    let absent = commands.find(|command| which::which(command).is_err())?;
    Some(format!("{absent} is not on the PATH: --slurm needs a node that can submit jobs"))
}

/// The name of the task that this process is for, as a job of the array `number`.
pub(crate) fn task_of_job(store: &Store, number: usize) -> Result<String, SweepError> {
    let index = env::var("SLURM_ARRAY_TASK_ID").ok().and_then(|index| index.parse::<usize>().ok());
    let name = Array::load(store, number)?
        .zip(index)
        .and_then(|(array, index)| array.tasks.into_iter().nth(index)?);
    name.ok_or_else(|| SweepError::Slurm("this is no job of a sweep's array".into()))
}

/// Cancels the jobs in `queue`, the later arrays first, so that none starts because another has ended.
pub(crate) fn cancel(store: &Store, queue: &Queue) -> Result<(), SweepError> {
    let mut arrays: Vec<_> = queue.jobs.values().map(|job| &job.array).collect();
    arrays.sort_by_key(|array| (std::cmp::Reverse(array.id.parse::<u64>().ok()), &array.cluster));
    arrays.dedup();
    arrays.iter().try_for_each(|array| array.cancel(None, store.folder()))
}
