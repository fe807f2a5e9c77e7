//! Sends tasks to Slurm as job arrays: one for the shared tasks, and one for the points, which waits
//! for it.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::{env, fs};

use pqcha_system::{cannot_write, write_whole};

use super::arrays::Array;
use super::commands::{ArrayId, Job, ask, cluster_option};
use crate::sweep::schedule::error::SweepError;
use crate::sweep::schedule::process::Invocation;
use crate::sweep::schedule::store::Store;
use crate::sweep::schedule::task::{Kind, Task};

/// The hidden command that a job runs.
pub const WORKER: &str = "sweep-worker";

/// Everything else reaches the job as arguments.
const SCRIPT: &str = "#!/bin/sh\nexec \"$@\"\n";

/// Slurm's default `MaxArraySize` allows this many.
const MOST_JOBS: usize = 1000;

/// What each job asks for.
pub(crate) struct Request {
    /// Options for `sbatch`.
    pub options: Vec<String>,
    /// How many jobs of the sweep may run at once.
    pub parallel: Option<u32>,
}

impl Request {
    /// The clusters that `sbatch` is asked to choose from. Its options go before its environment.
    fn clusters(&self) -> Vec<String> {
        let named = self.options.iter().rev().find_map(|option| {
            option.strip_prefix("--clusters=").or(option.strip_prefix("--cluster="))
        });
        let list = named.map(String::from).or_else(|| {
            ["SBATCH_CLUSTERS", "SLURM_CLUSTERS"].into_iter().find_map(|name| env::var(name).ok())
        });
        list.unwrap_or_default().split_terminator(',').map(String::from).collect()
    }

    /// The call of `sbatch` for the array `number`, which starts when those in `after` have ended.
    fn sbatch(
        &self,
        store: &Store,
        number: usize,
        jobs: usize,
        after: &BTreeSet<ArrayId>,
    ) -> Invocation {
        let limit = self.parallel.map(|count| format!("%{count}")).unwrap_or_default();
        let folder = store.folder().to_string_lossy();
        let mut arguments = self.options.clone();
        arguments.extend([
            "--parsable".into(),
            "--export=ALL".into(),
            format!("--job-name={}", Array::job_name(store, number)),
            format!("--array=0-{}{limit}", jobs - 1),
            format!("--output=slurm/{number}-%a.log"),
        ]);
        if let Some(first) = after.first() {
            let ids: Vec<_> = after.iter().map(|array| array.id.as_str()).collect();
            arguments.push(format!("--dependency=afterany:{}", ids.join(":")));
            // A job can wait only for those of its own cluster.
            arguments.extend(cluster_option(first.cluster.as_deref()));
        }
        let worker = format!("{folder}/slurm/pqcha-{number}");
        arguments.extend([
            "slurm/job.sh".into(),
            worker,
            WORKER.into(),
            folder.into(),
            number.to_string(),
        ]);
        Invocation::new("sbatch", arguments, store.folder())
    }

    /// The `sbatch` lines for `tasks`.
    pub fn commands(&self, store: &Store, tasks: &[&Task]) -> Vec<String> {
        let mut ids = HashMap::new();
        let mut lines = Vec::new();
        for (number, array) in (Array::next_number(store)..).zip(arrays(tasks)) {
            let after = self.predecessors(&array, &ids);
            lines.push(self.sbatch(store, number, array.len(), &after).to_string());
            let id = ArrayId { id: format!("ID_OF_ARRAY_{number}"), cluster: None };
            ids.extend(array.iter().map(|task| (task.name.clone(), id.clone())));
        }
        lines
    }

    /// The arrays that `array` has to wait for, among those that `ids` has for each task.
    fn predecessors(&self, array: &[&Task], ids: &HashMap<String, ArrayId>) -> BTreeSet<ArrayId> {
        // Slurm limits each array for itself, so under a limit only one may run at a time.
        if self.parallel.is_some() {
            return ids.values().cloned().collect();
        }
        let needs = array.iter().flat_map(|task| &task.needs);
        needs.filter_map(|name| ids.get(name).cloned()).collect()
    }

    /// Submits those of `tasks` that are not among `jobs`. `tell` gets each array's id and size.
    pub fn submit(
        &self,
        store: &Store,
        tasks: &[&Task],
        mut jobs: HashMap<String, Job>,
        program: &Path,
        tell: &dyn Fn(&ArrayId, usize),
    ) -> Result<(), SweepError> {
        // A job in the queue would not wait for a need that is submitted only now.
        for task in tasks {
            let is_new = |need: &String| {
                !jobs.contains_key(need) && tasks.iter().any(|other| other.name == *need)
            };
            if task.needs.iter().any(is_new)
                && let Some(job) = jobs.remove(&task.name)
            {
                job.array.cancel(Some(job.index), store.folder())?;
            }
        }
        let mut ids: HashMap<_, _> =
            jobs.into_iter().map(|(name, job)| (name, job.array)).collect();
        let at_home: BTreeSet<_> =
            ids.values().filter(|array| array.cluster.is_none()).cloned().collect();
        let new: Vec<_> =
            tasks.iter().copied().filter(|task| !ids.contains_key(&task.name)).collect();
        for members in arrays(&new) {
            let after = self.predecessors(&members, &ids);
            let is_moving = !self.clusters().is_empty() && !after.is_disjoint(&at_home);
            check_cluster(&after, is_moving)?;
            let number = Array::next_number(store);
            install_worker(store, program, number)?;
            let pinned = after.first().and_then(|array| array.cluster.clone());
            let mut array = Array {
                number,
                tasks: members.iter().map(|task| Some(task.name.clone())).collect(),
                clusters: pinned.map_or_else(|| self.clusters(), |cluster| vec![cluster]),
            };
            array.save(store)?;

            let reply = ask(&self.sbatch(store, number, members.len(), &after));
            let id = reply.map(|reply| ArrayId::from_reply(&reply));
            match &id {
                Ok(id) => array.clusters = id.cluster.iter().cloned().collect(),
                // The controller may have taken the array, and failed to say so.
                Err(error) if error.to_string().contains("timed out") => {}
                // A cluster that has refused the array may not exist, and could never be asked.
                Err(_) => array.clusters.clear(),
            }
            array.save(store)?;
            let id = id?;
            ids.extend(members.iter().map(|task| (task.name.clone(), id.clone())));
            tell(&id, members.len());
        }
        Ok(())
    }
}

/// Fails unless a new array can go to the one cluster that has all of `after`. With `is_moving`, some
/// of those are on the default cluster, and the new one is sent elsewhere.
fn check_cluster(after: &BTreeSet<ArrayId>, is_moving: bool) -> Result<(), SweepError> {
    let clusters: BTreeSet<_> = after.iter().map(|array| &array.cluster).collect();
    if clusters.len() > 1 || is_moving {
        return Err(SweepError::Busy(
            "the new jobs would have to wait for jobs on another cluster, which Slurm cannot \
             do\n  submit them when those have ended, or --cancel those"
                .into(),
        ));
    }
    Ok(())
}

/// The arrays for `tasks`, in the order of their submission.
fn arrays<'t>(tasks: &[&'t Task]) -> Vec<Vec<&'t Task>> {
    let (shared, points): (Vec<&Task>, Vec<&Task>) = tasks
        .iter()
        .filter(|task| task.kind != Kind::Trial)
        .partition(|task| task.kind == Kind::Shared);
    shared.chunks(MOST_JOBS).chain(points.chunks(MOST_JOBS)).map(<[_]>::to_vec).collect()
}

/// The nodes see the sweep's folder, and perhaps not ours; and ours may be rebuilt meanwhile.
fn install_worker(store: &Store, program: &Path, number: usize) -> Result<(), SweepError> {
    write_whole(&store.path("slurm/job.sh"), SCRIPT.as_bytes())?;
    let worker = store.path(format!("slurm/pqcha-{number}"));
    let _ = fs::remove_file(&worker);
    fs::hard_link(program, &worker)
        .or_else(|_| fs::copy(program, &worker).map(drop))
        .map_err(|error| cannot_write(&worker, &error).into())
}
