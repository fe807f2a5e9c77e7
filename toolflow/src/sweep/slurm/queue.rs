//! Which of a sweep's jobs are in the queue, and what has become of those that have left it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use pqcha_results::sweep::Status;
use pqcha_system::FileError;

use super::arrays::Array;
use super::commands::{Job, JobsByName, scancel, squeue};
use super::log::{OUT_OF_MEMORY, is_explained, ran_out_of_memory, verdict};
use crate::sweep::error::SweepError;
use crate::sweep::outcome::Outcome;
use crate::sweep::store::{Lock, Store};
use crate::tools::table::SQUEUE;

/// How long a result that another node has written may stay out of sight. NFS remembers for up to
/// a minute that a file was absent.
pub(crate) const FILE_DELAY: Duration = Duration::from_secs(75);

/// What Slurm has of one sweep.
#[derive(Default)]
pub(crate) struct Queue {
    /// The job of each task that has no result yet, by the task's name.
    pub jobs: HashMap<String, Job>,
    /// Whether a job has recorded a failure and is about to end. Its log may then tell the cause.
    pub has_ending_jobs: bool,
    /// The tasks whose jobs have left the queue with no result in sight, and no reason in their logs.
    pub unexplained: Vec<String>,
}

impl Queue {
    /// Asks Slurm for the sweep's jobs. With the sweep's `lock`, it also records what the logs of
    /// ended jobs tell.
    pub fn read(store: &Store, lock: Option<&Lock>) -> Result<Self, SweepError> {
        // A job that has recorded a failure is followed to its end, for the cause in its log. But a
        // folder whose jobs all have their results can be read where there is no Slurm.
        let can_ask = SQUEUE.is_installed();
        let is_conclusive = |outcome: &Outcome| outcome.status != Status::Failed || !can_ask;
        let mut arrays = Array::unsettled(store)?;
        for array in &mut arrays {
            settle_jobs_with_result(store, array, is_conclusive, lock)?;
        }

        let in_queue = ask_each_cluster(store, &arrays)?;
        let mut queue = Self::default();
        for array in &mut arrays {
            queue.add_array(store, array, &in_queue, lock)?;
            if lock.is_some() {
                array.save(store)?;
            }
        }
        Ok(queue)
    }

    /// Notes the jobs of `array` that are `in_queue`, and settles those that have left it.
    fn add_array(
        &mut self,
        store: &Store,
        array: &mut Array,
        in_queue: &JobsByName,
        lock: Option<&Lock>,
    ) -> Result<(), FileError> {
        let job_name = Array::job_name(store, array.number);
        for (index, task) in array.unsettled_jobs() {
            let has_result = store.has_outcome(&task);
            match in_queue.get(&(job_name.clone(), index)) {
                Some(_) if has_result => self.has_ending_jobs = true,
                Some(job) => {
                    self.jobs.insert(task, job.clone());
                }
                None => {
                    if !has_result && !is_explained(&array.read_log(store, index)) {
                        self.unexplained.push(task);
                    }
                    settle(store, array, index, lock)?;
                }
            }
        }
        Ok(())
    }

    /// Stops following each job whose task has a result, so that the task can be tried again.
    pub fn forget_ending_jobs(store: &Store, lock: &Lock) -> Result<(), FileError> {
        for mut array in Array::unsettled(store)? {
            settle_jobs_with_result(store, &mut array, |_any_outcome| true, Some(lock))?;
            array.save(store)?;
        }
        Ok(())
    }

    /// Cancels all jobs. The later arrays go first, so that none starts because another has ended.
    pub fn cancel(&self, store: &Store) -> Result<(), SweepError> {
        let mut arrays: Vec<_> = self.jobs.values().map(|job| &job.array).collect();
        arrays.sort_by_key(|array| (Reverse(array.id.parse::<u64>().ok()), &array.cluster));
        arrays.dedup();
        for array in arrays {
            scancel(array, None, store.folder())?;
        }
        Ok(())
    }
}

/// Asks each cluster that may have jobs of `arrays`, once.
fn ask_each_cluster(store: &Store, arrays: &[Array]) -> Result<JobsByName, SweepError> {
    let mut names_by_cluster = BTreeMap::<Option<&str>, Vec<String>>::new();
    for array in arrays.iter().filter(|array| array.has_tasks()) {
        let job_name = Array::job_name(store, array.number);
        if array.clusters.is_empty() {
            names_by_cluster.entry(None).or_default().push(job_name.clone());
        }
        for cluster in &array.clusters {
            names_by_cluster.entry(Some(cluster)).or_default().push(job_name.clone());
        }
    }
    let mut jobs = HashMap::new();
    for (cluster, names) in names_by_cluster {
        jobs.extend(squeue(cluster, &names, store.folder())?);
    }
    Ok(jobs)
}

/// Settles each job of `array` whose task has a result that `is_conclusive`.
fn settle_jobs_with_result(
    store: &Store,
    array: &mut Array,
    is_conclusive: impl Fn(&Outcome) -> bool,
    lock: Option<&Lock>,
) -> Result<(), FileError> {
    for (index, task) in array.unsettled_jobs() {
        if let Ok(Some(outcome)) = store.outcome(&task)
            && is_conclusive(&outcome)
        {
            settle(store, array, index, lock)?;
        }
    }
    Ok(())
}

/// Takes the task of the job `index` out of `array`. With the sweep's `lock`, it also records the
/// failure that the job's log tells of. A job that was cancelled, or whose node failed, leaves its
/// task pending.
fn settle(
    store: &Store,
    array: &mut Array,
    index: usize,
    lock: Option<&Lock>,
) -> Result<(), FileError> {
    let Some(task) = array.tasks[index].take() else { return Ok(()) };
    if lock.is_none() {
        return Ok(());
    }
    let failure = match store.outcome(&task)? {
        None => verdict(&array.read_log(store, index)),
        // The kernel kills the largest process, which is the tool. The job saw only that it failed.
        Some(recorded)
            if recorded.status == Status::Failed
                && ran_out_of_memory(&array.read_log(store, index)) =>
        {
            Some(Outcome { cause: Some(OUT_OF_MEMORY.into()), ..recorded })
        }
        Some(_) => None,
    };
    if let Some(failure) = failure {
        store.record(&task, &failure.see(array.log_path(index)))?;
    }
    Ok(())
}
