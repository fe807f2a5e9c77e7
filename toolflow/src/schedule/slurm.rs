//! Runs tasks as Slurm job arrays: one for the shared tasks, and one for the points, which waits for it.
//!
//! Each array has a list of its tasks in `slurm/`, written before `sbatch` is called, and a job name made
//! from the sweep's folder. So no job id has to be remembered, and none is lost if pqcha is killed. A job
//! records its own result. Why one ended without is read from its log, since many clusters keep no accounts.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use pqcha_files::{FileError, cannot_write, printable, write_whole};
use serde::{Deserialize, Serialize};

use super::error::SweepError;
use super::process::Invocation;
use super::store::{Store, load, save};
use super::task::{Kind, Task};
use crate::digest::digest;
use crate::findings::{Outcome, Status};

/// The hidden command that a job runs.
pub const WORKER: &str = "sweep-worker";

/// What a job prints first.
pub(crate) const STARTED: &str = "pqcha has started";

/// Everything else reaches the job as arguments.
const SCRIPT: &str = "#!/bin/sh\nexec \"$@\"\n";

/// Slurm's default `MaxArraySize` allows this many.
const MOST_JOBS: usize = 1000;

/// What each job asks for.
pub(crate) struct Request {
    /// Options for `sbatch`.
    pub options: Vec<String>,
    /// How many jobs of an array may run at once.
    pub parallel: Option<u32>,
}

#[derive(Serialize, Deserialize)]
struct Array {
    /// The task of each job. It is taken out once the job has ended and its fate is recorded, because
    /// the task may be tried again while the rest of the array runs.
    tasks: Vec<Option<String>>,
}

/// A job in the queue.
pub(crate) struct Job {
    array_id: String,
    index: usize,
    pub outcome: Outcome,
}

pub(crate) struct Slurm<'a>(pub &'a Store);

impl Slurm<'_> {
    pub fn missing() -> Option<String> {
        let absent =
            ["sbatch", "squeue", "scancel"].into_iter().find(|it| which::which(it).is_err());
        absent
            .map(|it| format!("{it} is not on the PATH: --slurm needs a node that can submit jobs"))
    }

    fn list(&self, number: usize) -> PathBuf {
        self.0.path(format!("slurm/{number}.json"))
    }

    fn job_name(&self, number: usize) -> String {
        format!("pqcha-{}-{number}", digest(&self.0.folder().to_string_lossy()))
    }

    fn next_number(&self) -> usize {
        1 + (1..).take_while(|&number| self.list(number).exists()).count()
    }

    fn unsettled(&self) -> Result<Vec<(usize, Array)>, FileError> {
        let mut arrays = Vec::new();
        for number in 1..self.next_number() {
            let array = load::<Array>(&self.list(number))?;
            arrays.extend(
                array
                    .filter(|array| array.tasks.iter().any(Option::is_some))
                    .map(|array| (number, array)),
            );
        }
        Ok(arrays)
    }

    /// The name of the task that this job is for.
    pub fn task_of_job(&self, number: usize) -> Result<String, SweepError> {
        let index = env::var("SLURM_ARRAY_TASK_ID").ok().and_then(|it| it.parse::<usize>().ok());
        let name = load::<Array>(&self.list(number))?
            .zip(index)
            .and_then(|(array, index)| array.tasks.into_iter().nth(index)?);
        name.ok_or_else(|| SweepError::Slurm("this is no job of a sweep's array".into()))
    }

    /// The jobs in the queue, by task. With `settle`, which needs the sweep's lock, it also records why
    /// any job has left the queue without a result.
    pub fn jobs(&self, settle: bool) -> Result<HashMap<String, Job>, SweepError> {
        let mut arrays = self.unsettled()?;
        for slot in arrays.iter_mut().flat_map(|(_, array)| &mut array.tasks) {
            slot.take_if(|name| self.0.outcome(name).is_ok_and(|outcome| outcome.is_some()));
        }
        let open = arrays.iter().filter(|(_, array)| array.tasks.iter().any(Option::is_some));
        let names: Vec<_> = open.map(|(number, _)| self.job_name(*number)).collect();
        let filter = format!("--name={}", names.join(","));
        let arguments = ["--all", "--array", "--noheader", "--format=%j %K|%F|%T|%r", &filter];
        // A folder whose jobs have all ended can be read where there is no Slurm.
        let queue = (!names.is_empty())
            .then(|| ask(&Invocation::new("squeue", arguments, self.0.folder())));
        let queue = queue.transpose()?.unwrap_or_default();
        let rows: HashMap<_, _> =
            queue.lines().filter_map(|row| row.trim().split_once('|')).collect();

        let mut jobs = HashMap::new();
        for (number, mut array) in arrays {
            let job_name = self.job_name(number);
            for (index, slot) in array.tasks.iter_mut().enumerate() {
                let Some(name) = slot.as_ref() else { continue };
                if let Some(row) = rows.get(&*format!("{job_name} {index}")) {
                    jobs.insert(name.clone(), job(row, index));
                } else if settle {
                    self.autopsy(name, &format!("slurm/{number}-{index}.log"))?;
                    *slot = None;
                }
            }
            if settle {
                save(&self.list(number), &array)?;
            }
        }
        Ok(jobs)
    }

    /// Records the failure that `log` tells of. A job that was cancelled, or whose node failed, leaves
    /// its task pending.
    fn autopsy(&self, name: &str, log: &str) -> Result<(), FileError> {
        if self.0.outcome(name)?.is_some() {
            return Ok(());
        }
        let text = fs::read(self.0.path(log)).unwrap_or_default();
        verdict(&String::from_utf8_lossy(&text))
            .map_or(Ok(()), |it| self.0.record(name, &it.see(log)))
    }

    /// The arrays for `tasks`, in the order of their submission.
    fn arrays<'t>(tasks: &[&'t Task]) -> Vec<Vec<&'t Task>> {
        let (shared, points): (Vec<&Task>, Vec<&Task>) = tasks
            .iter()
            .filter(|task| task.kind != Kind::Trial)
            .partition(|it| it.kind == Kind::Shared);
        shared.chunks(MOST_JOBS).chain(points.chunks(MOST_JOBS)).map(<[_]>::to_vec).collect()
    }

    fn sbatch(
        &self,
        request: &Request,
        number: usize,
        jobs: usize,
        after: &[String],
    ) -> Invocation {
        let limit = request.parallel.map(|count| format!("%{count}")).unwrap_or_default();
        let folder = self.0.folder().to_string_lossy();
        let mut arguments = request.options.clone();
        arguments.extend([
            "--parsable".into(),
            "--export=ALL".into(),
            format!("--job-name={}", self.job_name(number)),
            format!("--array=0-{}{limit}", jobs - 1),
            format!("--output=slurm/{number}-%a.log"),
        ]);
        if !after.is_empty() {
            arguments.push(format!("--dependency=afterany:{}", after.join(":")));
        }
        let worker = format!("{folder}/slurm/pqcha-{number}");
        arguments.extend([
            "slurm/job.sh".into(),
            worker,
            WORKER.into(),
            folder.into(),
            number.to_string(),
        ]);
        Invocation::new("sbatch", arguments, self.0.folder())
    }

    /// The `sbatch` lines for `tasks`.
    pub fn commands(&self, request: &Request, tasks: &[&Task]) -> Vec<String> {
        let arrays = Self::arrays(tasks);
        let has_shared = arrays.first().is_some_and(|array| array[0].kind == Kind::Shared);
        let line = |(number, array): (usize, &Vec<&Task>)| {
            let waits = has_shared && array[0].kind != Kind::Shared;
            let after = if waits { vec!["FIRST_ARRAY".to_owned()] } else { Vec::new() };
            self.sbatch(request, number, array.len(), &after).to_string()
        };
        (self.next_number()..).zip(&arrays).map(line).collect()
    }

    /// Submits those of `tasks` that are not among `jobs`. `tell` gets each array's id and size.
    pub fn submit(
        &self,
        request: &Request,
        tasks: &[&Task],
        mut jobs: HashMap<String, Job>,
        program: &Path,
        tell: &dyn Fn(&str, &[&Task]),
    ) -> Result<(), SweepError> {
        // A job in the queue would not wait for a need that is submitted only now.
        for task in tasks {
            let is_new =
                |need: &String| !jobs.contains_key(need) && tasks.iter().any(|it| it.name == *need);
            if task.needs.iter().any(is_new)
                && let Some(Job { array_id, index, .. }) = jobs.remove(&task.name)
            {
                ask(&Invocation::new("scancel", [format!("{array_id}_{index}")], self.0.folder()))?;
            }
        }
        let mut ids: HashMap<_, _> =
            jobs.into_iter().map(|(name, job)| (name, job.array_id)).collect();
        let new: Vec<_> =
            tasks.iter().copied().filter(|task| !ids.contains_key(&task.name)).collect();
        for array in Self::arrays(&new) {
            let number = self.next_number();
            write_whole(&self.0.path("slurm/job.sh"), SCRIPT.as_bytes())?;
            // The nodes see the sweep's folder, and perhaps not ours; and ours may be rebuilt meanwhile.
            let worker = self.0.path(format!("slurm/pqcha-{number}"));
            let _ = fs::remove_file(&worker);
            fs::hard_link(program, &worker)
                .or_else(|_| fs::copy(program, &worker).map(drop))
                .map_err(|error| cannot_write(&worker, &error))?;
            let names = array.iter().map(|task| Some(task.name.clone())).collect();
            save(&self.list(number), &Array { tasks: names })?;

            let needs = array.iter().flat_map(|task| &task.needs);
            let mut after: Vec<_> = needs.filter_map(|name| ids.get(name).cloned()).collect();
            after.sort();
            after.dedup();
            let said = ask(&self.sbatch(request, number, array.len(), &after))?;
            let id =
                said.lines().last().and_then(|line| line.split(';').next()).unwrap_or_default();
            ids.extend(array.iter().map(|task| (task.name.clone(), id.to_owned())));
            tell(id, &array);
        }
        Ok(())
    }

    /// Cancels `jobs`, the later arrays first, so that none starts because another has ended.
    pub fn cancel(&self, jobs: &HashMap<String, Job>) -> Result<(), SweepError> {
        let mut ids: Vec<_> = jobs.values().map(|job| &job.array_id).collect();
        ids.sort_by_key(|id| std::cmp::Reverse(id.parse::<u64>().ok()));
        ids.dedup();
        ids.iter()
            .try_for_each(|id| ask(&Invocation::new("scancel", [id], self.0.folder())).map(drop))
    }
}

fn job(row: &str, index: usize) -> Job {
    let mut cells = row.splitn(3, '|');
    let [id, state, reason] = [(); 3].map(|()| cells.next().unwrap_or_default());
    let outcome = match state {
        "PENDING" => Outcome::because(Status::Queued, format!("job {id}_{index} waits: {reason}")),
        _ => Outcome::because(Status::Running, format!("job {id}_{index}")),
    };
    Job { array_id: id.into(), index, outcome }
}

/// What the log of a job without a result says.
fn verdict(log: &str) -> Option<Outcome> {
    let has = |words: &[&str]| words.iter().any(|word| log.contains(word));
    if has(&["DUE TO TIME LIMIT"]) {
        let cause = "Slurm's time limit ended the job; raise `time` in [slurm]";
        Some(Outcome::because(Status::Timeout, cause))
    } else if has(&["oom-kill", "oom_kill", "xceeded memory limit", "xceeded job memory limit"]) {
        let cause = "the job ran out of memory; raise `memory` in [slurm]";
        Some(Outcome::because(Status::Failed, cause))
    } else if has(&["CANCELLED AT", &SweepError::Interrupted.to_string()]) {
        None
    } else {
        // Once pqcha has started, only its own errors count: a cluster's scripts print here too.
        let is_telling = |line: &&str| match has(&[STARTED]) {
            true => line.starts_with("error: "),
            false => !line.trim().is_empty(),
        };
        let last = log.lines().rfind(is_telling)?;
        Some(Outcome::because(Status::Failed, format!("the job ended with: {}", last.trim())))
    }
}

/// What one of Slurm's commands prints.
fn ask(invocation: &Invocation) -> Result<String, SweepError> {
    let program = invocation.program.display();
    let mut command = invocation.command();
    // A user's defaults for these two could hide jobs, or ask before cancelling.
    for (name, _) in env::vars_os() {
        if ["SQUEUE_", "SCANCEL_"].iter().any(|it| name.to_string_lossy().starts_with(it)) {
            command.env_remove(name);
        }
    }
    let output = command.output().map_err(|error| {
        SweepError::Slurm(format!(
            "{program} cannot be started: {error}\n  this sweep has jobs on Slurm: --collect it on a \
             node that can see them first"
        ))
    })?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let lines: Vec<_> = String::from_utf8_lossy(&output.stderr).lines().map(printable).collect();
    Err(SweepError::Slurm(format!(
        "{program} failed ({}):\n  {}",
        output.status,
        lines.join("\n  ")
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jobs_log_tells_a_failure_from_a_cancellation() {
        let status = |log| verdict(log).map(|outcome| outcome.status);
        let cancelled = "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-02T03:04:05";
        assert_eq!(status(&format!("{cancelled} DUE TO TIME LIMIT ***")), Some(Status::Timeout));
        assert_eq!(verdict(&format!("{cancelled} DUE TO PREEMPTION ***")), None);
        assert_eq!(verdict(&format!("{cancelled} ***")), None);
        assert_eq!(verdict("\n"), None);
        assert_eq!(verdict(&format!("{STARTED}\nEpilog: thank you\n")), None);
        let cause = |log| verdict(log).unwrap().cause.unwrap();
        assert!(cause("error: Detected 1 oom_kill event in StepId=7.batch").contains("memory"));
        assert!(cause("pqcha-1: version `GLIBC_2.34' not found\n").contains("GLIBC"));
    }
}
