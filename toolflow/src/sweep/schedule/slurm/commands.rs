//! Slurm's own commands, each sent to the cluster that has the job.

use std::collections::HashMap;
use std::env;
use std::path::Path;

use pqcha_results::sweep::Status;
use pqcha_system::printable;

use crate::sweep::outcome::Outcome;
use crate::sweep::schedule::error::SweepError;
use crate::sweep::schedule::process::Invocation;

/// An array that Slurm has accepted. Each cluster counts its jobs for itself.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ArrayId {
    pub id: String,
    /// `None` is the cluster that Slurm's commands go to by default.
    pub cluster: Option<String>,
}

impl ArrayId {
    /// From what `sbatch --parsable` prints: `ID` or `ID;CLUSTER`.
    pub(super) fn from_reply(reply: &str) -> Self {
        let mut parts = reply.lines().last().unwrap_or_default().trim().split(';');
        let id = parts.next().unwrap_or_default().into();
        Self { id, cluster: parts.next().map(String::from) }
    }

    /// Cancels the job with `index`, or else the whole array.
    pub(super) fn cancel(&self, index: Option<usize>, folder: &Path) -> Result<(), SweepError> {
        let id = &self.id;
        let target = index.map_or(id.clone(), |index| format!("{id}_{index}"));
        let arguments = cluster_option(self.cluster.as_deref()).into_iter().chain([target]);
        ask(&Invocation::new("scancel", arguments, folder)).map(drop)
    }
}

/// A job in the queue.
#[derive(Clone)]
pub(crate) struct Job {
    pub(super) array: ArrayId,
    pub(super) index: usize,
    pub outcome: Outcome,
}

pub(super) fn cluster_option(cluster: Option<&str>) -> Option<String> {
    cluster.map(|name| format!("--clusters={name}"))
}

/// The jobs on `cluster` that have one of `names`, by their name and index.
pub(super) fn queued_jobs(
    cluster: Option<&str>,
    names: &[String],
    folder: &Path,
) -> Result<HashMap<(String, usize), Job>, SweepError> {
    let fixed = ["--all", "--array", "--noheader", "--format=%j %K|%F|%T|%r"].map(String::from);
    let filter = format!("--name={}", names.join(","));
    let arguments = fixed.into_iter().chain([filter]).chain(cluster_option(cluster));
    let listing = ask(&Invocation::new("squeue", arguments, folder))?;
    let read_row = |row: &str| {
        let [job, id, state, reason] = row.trim().splitn(4, '|').collect::<Vec<_>>()[..] else {
            return None;
        };
        let (name, index) = job.split_once(' ')?;
        let index = index.parse().ok()?;
        let place = cluster.map(|name| format!(" on {name}")).unwrap_or_default();
        let title = format!("job {id}_{index}{place}");
        let outcome = match state {
            "PENDING" => Outcome::because(Status::Queued, format!("{title} waits: {reason}")),
            _ => Outcome::because(Status::Running, title),
        };
        let array = ArrayId { id: id.into(), cluster: cluster.map(String::from) };
        Some(((name.to_owned(), index), Job { array, index, outcome }))
    };
    Ok(listing.lines().filter_map(read_row).collect())
}

/// What one of Slurm's commands prints.
pub(super) fn ask(invocation: &Invocation) -> Result<String, SweepError> {
    let program = invocation.program.display();
    let mut command = invocation.command();
    // A user's defaults for these two could hide jobs, or ask before cancelling.
    for (name, _) in env::vars_os() {
        if ["SQUEUE_", "SCANCEL_"].iter().any(|it| name.to_string_lossy().starts_with(it)) {
            command.env_remove(name);
        }
    }
    if invocation.program != Path::new("sbatch") {
        command.env_remove("SLURM_CLUSTERS");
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
    let said = format!("{program} failed ({}):\n  {}", output.status, lines.join("\n  "));
    let is_question = invocation.program == Path::new("squeue");
    Err(if is_question { SweepError::NoAnswer(said) } else { SweepError::Slurm(said) })
}
