//! Which of a sweep's jobs are in the queue, and what has become of those that have left it.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use pqcha_results::sweep::Status;
use pqcha_system::FileError;

use super::arrays::Array;
use super::commands::{Job, queued_jobs};
use super::log::{OUT_OF_MEMORY, ran_out_of_memory, verdict, was_cancelled};
use crate::sweep::outcome::Outcome;
use crate::sweep::schedule::error::SweepError;
use crate::sweep::schedule::store::Store;

/// How long a result that another node has written may stay out of sight. NFS remembers for up to
/// a minute that a file was absent.
pub(crate) const FILE_DELAY: Duration = Duration::from_secs(75);

#[derive(Default)]
pub(crate) struct Queue {
    /// The jobs of the tasks that have no result yet, by task.
    pub jobs: HashMap<String, Job>,
    /// A job has recorded a failure and is about to end. Its log may then tell the cause.
    pub has_ending_jobs: bool,
    /// The tasks whose jobs have left the queue with no result in sight, and no reason in their logs.
    pub unexplained: Vec<String>,
}

impl Queue {
    /// With `settle`, which needs the sweep's lock, it also records what the logs of ended jobs tell.
    pub fn read(store: &Store, settle: bool) -> Result<Self, SweepError> {
        let mut arrays = Array::unsettled(store)?;
        // A folder whose jobs all have their results can be read where there is no Slurm.
        let can_ask = which::which("squeue").is_ok();
        for array in &mut arrays {
            let is_closed = |outcome: &Outcome| outcome.status != Status::Failed || !can_ask;
            close_slots(store, array, is_closed, settle)?;
        }
        let in_queue = ask_each_cluster(store, &arrays)?;

        let mut queue = Self::default();
        for mut array in arrays {
            let job_name = Array::job_name(store, array.number);
            for index in 0..array.tasks.len() {
                let Some(task) = array.tasks[index].clone() else { continue };
                let has_result = store.outcome(&task).is_ok_and(|outcome| outcome.is_some());
                match in_queue.get(&(job_name.clone(), index)) {
                    Some(_) if has_result => queue.has_ending_jobs = true,
                    Some(job) => drop(queue.jobs.insert(task, job.clone())),
                    None => {
                        if !has_result && !is_explained(&array.log(store, index).1) {
                            queue.unexplained.push(task.clone());
                        }
                        if settle {
                            record_cause(store, &array, index, &task)?;
                            array.tasks[index] = None;
                        }
                    }
                }
            }
            if settle {
                array.save(store)?;
            }
        }
        Ok(queue)
    }

    /// With the lock: lets go of each job whose task has a result, so that it can be tried again.
    pub fn forget_ending_jobs(store: &Store) -> Result<(), FileError> {
        for mut array in Array::unsettled(store)? {
            close_slots(store, &mut array, |_| true, true)?;
            array.save(store)?;
        }
        Ok(())
    }

    /// Whether the log of the last job for `task` tells why that has left no result.
    pub fn has_given_up(store: &Store, task: &str) -> Result<bool, FileError> {
        let arrays = Array::unsettled(store)?;
        let last_log = arrays.iter().rev().find_map(|array| {
            let index = array.tasks.iter().position(|slot| slot.as_deref() == Some(task))?;
            Some(array.log(store, index).1)
        });
        Ok(last_log.is_some_and(|log| is_explained(&log)))
    }
}

fn is_explained(log: &str) -> bool {
    was_cancelled(log) || verdict(log).is_some()
}

/// Takes the tasks with a result that `is_closed` out of `array`.
fn close_slots(
    store: &Store,
    array: &mut Array,
    is_closed: impl Fn(&Outcome) -> bool,
    settle: bool,
) -> Result<(), FileError> {
    for index in 0..array.tasks.len() {
        let Some(task) = &array.tasks[index] else { continue };
        if store.outcome(task).is_ok_and(|outcome| outcome.as_ref().is_some_and(&is_closed)) {
            if settle {
                record_cause(store, array, index, task)?;
            }
            array.tasks[index] = None;
        }
    }
    Ok(())
}

fn ask_each_cluster(
    store: &Store,
    arrays: &[Array],
) -> Result<HashMap<(String, usize), Job>, SweepError> {
    let mut names = BTreeMap::<Option<&str>, Vec<String>>::new();
    for array in arrays.iter().filter(|array| array.has_tasks()) {
        let named = array.clusters.iter().map(|cluster| Some(cluster.as_str()));
        let default = array.clusters.is_empty().then_some(None);
        for cluster in named.chain(default) {
            names.entry(cluster).or_default().push(Array::job_name(store, array.number));
        }
    }
    let mut jobs = HashMap::new();
    for (cluster, names) in names {
        jobs.extend(queued_jobs(cluster, &names, store.folder())?);
    }
    Ok(jobs)
}

/// Records the failure that a job's log tells of. A job that was cancelled, or whose node failed,
/// leaves its task pending.
fn record_cause(store: &Store, array: &Array, index: usize, task: &str) -> Result<(), FileError> {
    let recorded = store.outcome(task)?;
    if recorded.as_ref().is_some_and(|outcome| outcome.status != Status::Failed) {
        return Ok(());
    }
    let (path, log) = array.log(store, index);
    let outcome = match recorded {
        None => verdict(&log),
        // The kernel kills the largest process, which is the tool. The job saw only that it failed.
        Some(failure) if ran_out_of_memory(&log) => {
            Some(Outcome { cause: Some(OUT_OF_MEMORY.into()), ..failure })
        }
        Some(_) => None,
    };
    outcome.map_or(Ok(()), |outcome| store.record(task, &outcome.see(path)))
}
