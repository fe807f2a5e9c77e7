//! Runs Slurm's own commands, each for the cluster that has the job.

use std::collections::HashMap;
use std::env;
use std::path::Path;
use std::process::Command;

use pqcha_results::sweep::Status;
use pqcha_runtime::Cancel;
use pqcha_system::printable;
use pqcha_system::tool::{QUERY_DEADLINE, Run, RunError, Tool};

use crate::sweep::error::SweepError;
use crate::sweep::outcome::Outcome;
use crate::tools::command_line::CommandLine;
use crate::tools::table::{SBATCH, SCANCEL, SQUEUE};

/// The columns that `squeue` prints: the job's name and index, its array's id, its state, and why it waits.
const QUEUE_FORMAT: &str = "%j %K|%F|%T|%r";

/// Says which of Slurm's commands this machine lacks, if it lacks one.
pub(crate) fn missing() -> Option<String> {
    let absent = [SBATCH, SQUEUE, SCANCEL].into_iter().find(|tool| !tool.is_installed())?;
    Some(format!("{}: --slurm needs a node that can submit jobs", absent.missing))
}

/// An array that Slurm has accepted. Each cluster numbers its jobs for itself.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ArrayId {
    pub id: String,
    /// `None` is the cluster that Slurm's commands go to by default.
    pub cluster: Option<String>,
}

/// A job in the queue.
#[derive(Clone)]
pub(crate) struct Job {
    pub(super) array: ArrayId,
    pub(super) index: usize,
    /// Whether the job waits or runs.
    pub outcome: Outcome,
}

/// Jobs by their name and their index in their array.
pub(super) type JobsByName = HashMap<(String, usize), Job>;

/// Why one of Slurm's commands has given no answer.
pub(super) struct Failure {
    message: String,
    has_started: bool,
    /// The controller has not answered in time, and may yet have done what it was asked.
    pub has_timed_out: bool,
}

impl From<Failure> for SweepError {
    fn from(failure: Failure) -> Self {
        Self::Slurm(failure.message)
    }
}

/// Returns the option that sends a command to `cluster`, unless that is the default one.
pub(super) fn cluster_option(cluster: Option<&str>) -> Option<String> {
    cluster.map(|name| format!("--clusters={name}"))
}

/// Submits an array with `line`, which has `--parsable`. With that, `sbatch` prints `ID` or `ID;CLUSTER`.
pub(super) fn sbatch(line: &CommandLine) -> Result<ArrayId, Failure> {
    let reply = run(&SBATCH, line)?;
    let mut parts = reply.lines().last().unwrap_or_default().trim().split(';');
    let id = parts.next().unwrap_or_default().into();
    let cluster = parts.next().map(String::from);
    Ok(ArrayId { id, cluster })
}

/// Cancels the job `index` of `array`, or else the whole array.
pub(super) fn scancel(array: &ArrayId, index: Option<usize>, folder: &Path) -> Result<(), Failure> {
    let target = match index {
        Some(index) => format!("{}_{index}", array.id),
        None => array.id.clone(),
    };
    let line = CommandLine::new(&SCANCEL, folder)
        .args(cluster_option(array.cluster.as_deref()))
        .arg(target);
    run(&SCANCEL, &line)?;
    Ok(())
}

/// Asks for the jobs on `cluster` that have one of `names`.
pub(super) fn squeue(
    cluster: Option<&str>,
    names: &[String],
    folder: &Path,
) -> Result<JobsByName, SweepError> {
    let line = CommandLine::new(&SQUEUE, folder)
        .args(["--all", "--array", "--noheader"])
        .arg(format!("--format={QUEUE_FORMAT}"))
        .arg(format!("--name={}", names.join(",")))
        .args(cluster_option(cluster));
    match run(&SQUEUE, &line) {
        Ok(listing) => Ok(listing.lines().filter_map(|row| read_row(row, cluster)).collect()),
        Err(failure) if failure.has_started => Err(SweepError::NoAnswer(failure.message)),
        Err(failure) => Err(failure.into()),
    }
}

/// Reads a line in [`QUEUE_FORMAT`], as an entry of [`JobsByName`].
fn read_row(row: &str, cluster: Option<&str>) -> Option<((String, usize), Job)> {
    let cells: Vec<_> = row.trim().splitn(4, '|').collect();
    let [job, id, state, reason] = cells[..] else { return None };
    let (name, index) = job.split_once(' ')?;
    let index = index.parse().ok()?;

    let mut title = format!("job {id}_{index}");
    if let Some(cluster) = cluster {
        title += &format!(" on {cluster}");
    }
    let outcome = match state {
        "PENDING" => Outcome::because(Status::Queued, format!("{title} waits: {reason}")),
        _ => Outcome::because(Status::Running, title),
    };
    let array = ArrayId { id: id.into(), cluster: cluster.map(String::from) };
    Some(((name.to_owned(), index), Job { array, index, outcome }))
}

/// Runs `line`, which calls `tool`, and returns what it prints.
fn run(tool: &Tool, line: &CommandLine) -> Result<String, Failure> {
    let mut command = line.command();
    remove_users_defaults(tool, &mut command);
    // A signal lets the command end, since the answer of `sbatch` says where the jobs are.
    let never_cancelled = Cancel::default();
    match Run::new(command, QUERY_DEADLINE).cancelled_by(&never_cancelled).finish() {
        Ok(finished) if finished.status.success() => Ok(finished.stdout),
        Ok(finished) => {
            let errors: Vec<_> = finished.stderr.lines().map(printable).collect();
            let errors = errors.join("\n  ");
            Err(Failure {
                message: format!("{} failed ({}):\n  {errors}", tool.name(), finished.status),
                has_started: true,
                has_timed_out: errors.contains("timed out"),
            })
        }
        Err(error @ RunError::TimedOut { .. }) => {
            Err(Failure { message: error.to_string(), has_started: true, has_timed_out: true })
        }
        Err(error) => {
            let advice =
                "this sweep has jobs on Slurm: --collect it on a node that can see them first";
            let message = format!("{}\n  {advice}", line.describe(error));
            Err(Failure { message, has_started: false, has_timed_out: false })
        }
    }
}

/// Removes the variables by which a user's defaults could hide jobs, ask before cancelling, or send a
/// question to the wrong cluster.
fn remove_users_defaults(tool: &Tool, command: &mut Command) {
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("SQUEUE_") || text.starts_with("SCANCEL_") {
            command.env_remove(&name);
        }
    }
    // Only where new jobs go is the user's choice.
    if tool.name() != SBATCH.name() {
        command.env_remove("SLURM_CLUSTERS");
    }
}
