//! A sweep's job on a node of the cluster.

use std::path::Path;
use std::time::{Duration, Instant};

use pqcha_results::sweep::Status;
use pqcha_runtime::Cancel;

use super::pause::pause;
use crate::flows::open::Open;
use crate::flows::tapasco::Tapasco;
use crate::sweep::outcome::Outcome;
use crate::sweep::schedule::slurm::{self, FILE_DELAY, Queue, STARTED};
use crate::sweep::schedule::{Flow, Store, SweepError, Task, perform};

/// What a Slurm job does: its task of array `number` of the sweep in `folder`.
pub fn work(
    folder: &Path,
    number: usize,
    cancel: &Cancel,
    log: &dyn Fn(&str),
) -> Result<(), SweepError> {
    log(STARTED);
    let store = Store::at(folder)?;
    let task = store.task(&slurm::task_of_job(&store, number)?)?;
    let flow: &dyn Flow = if Open::has(&task) { &Open } else { &Tapasco };
    await_needs(&store, &task, cancel)?;
    if store.standing(&task, false)?.is_some_and(|outcome| outcome.status.is_final()) {
        return Ok(());
    }
    let missing = flow.missing(&[&task]);
    if !missing.is_empty() {
        let cause = format!("on the job's node, {}", missing.join("; "));
        return Ok(store.record(&task.name, &Outcome::because(Status::Failed, cause))?);
    }
    log(&task.title);
    let outcome = perform(&store, flow, &task, cancel, log)?;
    outcome.iter().for_each(|outcome| log(&outcome.status.to_string()));
    Ok(())
}

/// The jobs that `task` needs have ended, but on other nodes, so their results may come late.
fn await_needs(store: &Store, task: &Task, cancel: &Cancel) -> Result<(), SweepError> {
    let until = Instant::now() + FILE_DELAY;
    for need in &task.needs {
        while store.outcome(need)?.is_none() && Instant::now() < until {
            if Queue::has_given_up(store, need)? {
                return Ok(());
            }
            pause(Duration::from_secs(1), cancel)?;
        }
    }
    Ok(())
}
