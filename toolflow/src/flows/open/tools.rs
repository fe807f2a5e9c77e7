//! What all points of one setting share: its test with its cycles, and its area.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use pqcha_results::kat::{Failure, Fault, KatResult};
use pqcha_results::sweep::Status;
use pqcha_system::{FileError, cannot_read};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::sweep::outcome::Outcome;
use crate::sweep::schedule::{Ended, Halt, Invocation, TaskDir};

/// The folder of a task's copy of the core.
pub(super) const CORE: &str = "core";

fn pqcha(command: &str, options: &[String], folder: &Path) -> Invocation {
    let fixed = [command.into(), format!("--core={CORE}"), "--json".to_owned()];
    Invocation::new(
        env::current_exe().unwrap_or("pqcha".into()),
        fixed.iter().chain(options),
        folder,
    )
}

pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Result<T, FileError> {
    let bytes = fs::read(path).map_err(|error| cannot_read(path, &error))?;
    serde_json::from_slice(&bytes)
        .map_err(|error| FileError::new(path.display(), format!("is damaged: {error}")))
}

/// Runs a command of ours, whose JSON goes to a file of its name.
fn run(task_dir: &TaskDir, call: &Invocation, seconds: u64) -> Result<(Ended, PathBuf), Halt> {
    let (command, limit) = (&call.arguments[0], Duration::from_secs(seconds));
    let file = task_dir.folder().join(format!("{command}.json"));
    task_dir.doing(command);
    let ended = task_dir.run(call, limit, Some(&file))?;
    if ended.status.is_none() {
        let cause = format!(
            "{command} did not end within {} (`timeout`)",
            humantime::format_duration(limit)
        );
        return Err(Outcome::because(Status::Timeout, cause).see(task_dir.log()).into());
    }
    Ok((ended, file))
}

/// An outcome that names the command's file, or its error.
fn conclude(task_dir: &TaskDir, (ended, file): (Ended, PathBuf)) -> Outcome {
    let status = match ended.status.and_then(|it| it.code()) {
        Some(0) => {
            return Outcome { file: Some(task_dir.relative(&file)), ..Outcome::new(Status::Ok) };
        }
        Some(1) => Status::Wrong,
        _ => Status::Failed,
    };
    let said = ended.said.lines().skip_while(|line| !line.starts_with("error: ")).take(2);
    let said = said.map(str::trim).collect::<Vec<_>>().join(" ");
    let cause =
        said.strip_prefix("error: ").map(String::from).or(ended.status.map(|it| it.to_string()));
    Outcome::because(status, cause.unwrap_or_default()).see(task_dir.log())
}

/// Names the first call of a test that went wrong. A fault of the hardware exits 3, and is as much the
/// core's doing as a wrong byte.
fn first_wrong_call(result: &KatResult) -> Option<String> {
    match (result.failures.first(), result.faults.first()) {
        (Some(Failure { scheme, op, file, message, .. }), _)
        | (None, Some(Fault { scheme, op, file, message, .. })) => {
            Some(format!("{scheme} {op} fails in {file}: {message}"))
        }
        (None, None) => None,
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Simulate {
    pub scheme: String,
    pub op: String,
    pub records: u32,
    pub batches: Vec<u32>,
    pub seconds: u64,
}

impl Simulate {
    pub fn calls(&self, folder: &Path) -> [Invocation; 2] {
        let batches: Vec<_> = self.batches.iter().map(u32::to_string).collect();
        let (scheme, largest) =
            (format!("--scheme={}", self.scheme), self.batches.iter().max().unwrap_or(&1));
        let kat =
            [scheme.clone(), format!("--limit={}", self.records), format!("--batch={largest}")];
        let bench = [scheme, format!("--op={}", self.op), format!("--batch={}", batches.join(","))];
        [pqcha("kat", &kat, folder), pqcha("bench", &bench, folder)]
    }

    pub fn run(&self, task_dir: &TaskDir) -> Result<Outcome, Halt> {
        let [kat, bench] = self.calls(&task_dir.folder());
        let (ended, file) = run(task_dir, &kat, self.seconds)?;
        if let Some(cause) = read(&file).ok().as_ref().and_then(first_wrong_call) {
            return Ok(
                Outcome::because(Status::Wrong, cause).see(task_dir.relative(&file).display())
            );
        }
        match conclude(task_dir, (ended, file)) {
            tested if tested.status != Status::Ok => Ok(tested),
            _ => Ok(conclude(task_dir, run(task_dir, &bench, self.seconds)?)),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Size {
    pub seconds: u64,
}

impl Size {
    pub fn call(&self, folder: &Path) -> Invocation {
        pqcha("synth", &[], folder)
    }

    pub fn run(&self, task_dir: &TaskDir) -> Result<Outcome, Halt> {
        Ok(conclude(task_dir, run(task_dir, &self.call(&task_dir.folder()), self.seconds)?))
    }
}
