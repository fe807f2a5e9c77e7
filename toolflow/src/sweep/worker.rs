//! What a sweep's job does on a node of the cluster.

use std::path::Path;
use std::time::{Duration, Instant};

use pqcha_results::sweep::Status;
use pqcha_runtime::Cancel;

use super::error::SweepError;
use super::flow::Flow;
use super::outcome::Outcome;
use super::pause::pause;
use super::perform::perform;
use super::slurm::{self, FILE_DELAY, STARTED};
use super::store::Store;
use super::task::Task;

/// The pause between two looks for the result of another job.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);

/// Runs this job's task in the array `number` of the sweep in `folder`. A job does not read the sweep
/// file, so `flow_of` must tell the flow from the task.
pub(crate) fn work(
    folder: &Path,
    number: usize,
    flow_of: fn(&Task) -> &'static dyn Flow,
    cancel: &Cancel,
    log: &dyn Fn(&str),
) -> Result<(), SweepError> {
    log(STARTED);
    let store = Store::at(folder)?;
    let task = store.task(&slurm::task_of_this_job(&store, number)?)?;
    await_needs(&store, &task, cancel)?;
    let standing = store.progress().standing(&task)?;
    if standing.is_some_and(|outcome| outcome.status.is_final()) {
        return Ok(());
    }

    let flow = flow_of(&task);
    let missing = flow.missing(&[&task]);
    // A signal also ends the question for a tool's version, and the tool then seems to be missing.
    if cancel.is_cancelled() {
        return Ok(());
    }
    if !missing.is_empty() {
        let cause = format!("on the job's node, {}", missing.join("; "));
        store.record(&task.name, &Outcome::because(Status::Failed, cause))?;
        return Ok(());
    }
    log(&task.title);
    if let Some(outcome) = perform(&store, flow, &task, cancel, log)? {
        log(&outcome.status.to_string());
    }
    Ok(())
}

/// Waits for the results of the tasks that `task` needs. Their jobs have ended, but on other nodes,
/// so the results may come into sight late.
fn await_needs(store: &Store, task: &Task, cancel: &Cancel) -> Result<(), SweepError> {
    let until = Instant::now() + FILE_DELAY;
    for need in &task.needs {
        while store.outcome(need)?.is_none() && Instant::now() < until {
            if slurm::has_given_up(store, need)? {
                return Ok(());
            }
            pause(LOOK_INTERVAL, cancel)?;
        }
    }
    Ok(())
}
