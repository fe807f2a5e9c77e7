//! Sends tasks to Slurm as job arrays: one for the shared tasks, and one for the points, which waits
//! for it.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::{env, fs};

use pqcha_system::{FileError, cannot_read, cannot_write, write_whole};

use super::arrays::Array;
use super::commands::{ArrayId, Job, sbatch, scancel};
use super::request::{Request, SCRIPT_FILE, worker_path};
use crate::sweep::error::SweepError;
use crate::sweep::store::Store;
use crate::sweep::task::{Task, TaskKind};

/// The batch script. All else reaches a job as arguments, so no text of the user's is read by a shell.
const SCRIPT: &str = "#!/bin/sh\nexec \"$@\"\n";

/// The most jobs in one array. Slurm's default `MaxArraySize` allows this many.
const MOST_JOBS: usize = 1000;

/// The array that holds each task's job, by the task's name.
type ArraysOfTasks = HashMap<String, ArrayId>;

/// Returns the `sbatch` lines that [`submit`] would run for `tasks`, if none of them had a job yet.
pub(crate) fn sbatch_lines(request: &Request, store: &Store, tasks: &[&Task]) -> Vec<String> {
    let mut submitted = ArraysOfTasks::new();
    let mut lines = Vec::new();
    for (number, members) in (Array::next_number(store)..).zip(split_into_arrays(tasks)) {
        let predecessors = predecessors(request, &members, &submitted);
        lines.push(request.sbatch_line(store, number, members.len(), &predecessors).to_string());
        let placeholder = ArrayId { id: format!("ID_OF_ARRAY_{number}"), cluster: None };
        submitted.extend(members.iter().map(|task| (task.name.clone(), placeholder.clone())));
    }
    lines
}

/// Submits those of `tasks` that have none of the `queued` jobs. `on_submitted` gets the id and the
/// size of each new array.
pub(crate) fn submit(
    request: &Request,
    store: &Store,
    tasks: &[&Task],
    mut queued: HashMap<String, Job>,
    on_submitted: &dyn Fn(&ArrayId, usize),
) -> Result<(), SweepError> {
    cancel_jobs_with_new_needs(store, tasks, &mut queued)?;
    let mut submitted: ArraysOfTasks =
        queued.into_iter().map(|(task, job)| (task, job.array)).collect();
    let on_default_cluster: BTreeSet<_> =
        submitted.values().filter(|array| array.cluster.is_none()).cloned().collect();
    let mut new_tasks = tasks.to_vec();
    new_tasks.retain(|task| !submitted.contains_key(&task.name));

    for members in split_into_arrays(&new_tasks) {
        let predecessors = predecessors(request, &members, &submitted);
        check_one_cluster(request, &predecessors, &on_default_cluster)?;
        let id = submit_array(request, store, &members, &predecessors)?;
        submitted.extend(members.iter().map(|task| (task.name.clone(), id.clone())));
        on_submitted(&id, members.len());
    }
    Ok(())
}

/// Cancels each `queued` job that needs a task which is submitted only now, since it would not wait
/// for that task. It is then submitted anew.
fn cancel_jobs_with_new_needs(
    store: &Store,
    tasks: &[&Task],
    queued: &mut HashMap<String, Job>,
) -> Result<(), SweepError> {
    for task in tasks {
        let is_new = |need: &String| {
            !queued.contains_key(need) && tasks.iter().any(|other| other.name == *need)
        };
        if task.needs.iter().any(is_new)
            && let Some(job) = queued.remove(&task.name)
        {
            scancel(&job.array, Some(job.index), store.folder())?;
        }
    }
    Ok(())
}

/// Groups `tasks` into arrays, in the order of their submission. Trials are left out.
fn split_into_arrays<'t>(tasks: &[&'t Task]) -> Vec<Vec<&'t Task>> {
    let mut shared = Vec::new();
    let mut points = Vec::new();
    for &task in tasks {
        match task.kind {
            TaskKind::Shared => shared.push(task),
            TaskKind::Point(_) => points.push(task),
            TaskKind::Trial => {}
        }
    }
    shared.chunks(MOST_JOBS).chain(points.chunks(MOST_JOBS)).map(<[_]>::to_vec).collect()
}

/// Finds the `submitted` arrays that an array of `members` has to wait for.
fn predecessors(
    request: &Request,
    members: &[&Task],
    submitted: &ArraysOfTasks,
) -> BTreeSet<ArrayId> {
    // Slurm limits each array for itself, so under a limit only one array may run at a time.
    if request.parallel.is_some() {
        return submitted.values().cloned().collect();
    }
    let needs = members.iter().flat_map(|task| &task.needs);
    needs.filter_map(|need| submitted.get(need).cloned()).collect()
}

/// Fails unless a new array can go to the one cluster that has all its `predecessors`.
/// `on_default_cluster` are the arrays that earlier runs have submitted without naming a cluster.
fn check_one_cluster(
    request: &Request,
    predecessors: &BTreeSet<ArrayId>,
    on_default_cluster: &BTreeSet<ArrayId>,
) -> Result<(), SweepError> {
    let clusters: BTreeSet<_> = predecessors.iter().map(|array| &array.cluster).collect();
    let is_sent_away =
        !request.clusters().is_empty() && !predecessors.is_disjoint(on_default_cluster);
    if clusters.len() > 1 || is_sent_away {
        return Err(SweepError::Busy(
            "the new jobs would have to wait for jobs on another cluster, which Slurm cannot \
             do\n  submit them when those have ended, or --cancel those"
                .into(),
        ));
    }
    Ok(())
}

/// Records an array of `members`, submits it, and then records where it has gone.
fn submit_array(
    request: &Request,
    store: &Store,
    members: &[&Task],
    predecessors: &BTreeSet<ArrayId>,
) -> Result<ArrayId, SweepError> {
    let number = Array::next_number(store);
    install_worker(store, number)?;
    let clusters = match predecessors.first().and_then(|array| array.cluster.clone()) {
        Some(cluster) => vec![cluster],
        None => request.clusters(),
    };
    let tasks = members.iter().map(|task| Some(task.name.clone())).collect();
    let mut array = Array { number, tasks, clusters };
    array.save(store)?;

    let reply = sbatch(&request.sbatch_line(store, number, members.len(), predecessors));
    match &reply {
        Ok(id) => array.clusters = id.cluster.iter().cloned().collect(),
        // The controller may have taken the array, and failed to say so.
        Err(failure) if failure.has_timed_out => {}
        // A cluster that has refused the array may not exist, and could never be asked.
        Err(_) => array.clusters.clear(),
    }
    array.save(store)?;
    Ok(reply?)
}

/// Puts the batch script and a copy of this pqcha into the sweep's folder. The nodes see that folder,
/// and perhaps not pqcha's own, and pqcha may be rebuilt while the jobs wait.
fn install_worker(store: &Store, number: usize) -> Result<(), FileError> {
    let pqcha = env::current_exe().map_err(|error| cannot_read(Path::new("pqcha"), &error))?;
    write_whole(&store.path(SCRIPT_FILE), SCRIPT.as_bytes())?;
    let worker = worker_path(store, number);
    // There is such a file only if an earlier submission was killed here.
    let _ = fs::remove_file(&worker);
    if fs::hard_link(&pqcha, &worker).is_err() {
        fs::copy(&pqcha, &worker).map_err(|error| cannot_write(&worker, &error))?;
    }
    Ok(())
}
