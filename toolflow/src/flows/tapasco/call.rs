//! One call of `tapasco`, and the line of a log that says why it failed.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use pqcha_results::sweep::Status;
use pqcha_system::{FileError, cannot_write};
use serde::{Deserialize, Serialize};

use crate::ip::jobs::ARCHITECTURE;
use crate::sweep::outcome::Outcome;
use crate::sweep::schedule::{Ended, Invocation, TaskDir};

/// Vivado's project, in the folder of a composition.
pub(super) const PROJECT: &str = "microarch";

/// The settings of a call that do not change its result.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Limits {
    pub seconds: u64,
    pub threads: u32,
}

impl Limits {
    pub fn time(self) -> Duration {
        Duration::from_secs(self.seconds)
    }

    /// `tapasco` with `job`, for `platform`, in the workspace `folder`.
    pub fn tapasco(self, job: &[String], platform: &str, folder: &Path) -> Invocation {
        let threads = ["--maxThreads".to_owned(), self.threads.to_string()];
        let target = ["-a", ARCHITECTURE, "-p", platform].map(str::to_owned);
        let mut call = Invocation::new("tapasco", threads.iter().chain(job).chain(&target), folder);
        call.environment.push(("TAPASCO_WORK_DIR", folder.into()));
        call
    }

    pub fn timed_out(self, what: &str) -> Outcome {
        let limit = humantime::format_duration(self.time());
        Outcome::because(Status::Timeout, format!("{what} did not end within {limit} (`timeout`)"))
    }
}

/// A new, empty workspace.
pub(super) fn workspace(task_dir: &TaskDir, name: &str) -> Result<PathBuf, FileError> {
    let folder = task_dir.fresh_folder(name)?;
    for part in ["kernel", "core"].map(|part| folder.join(part)) {
        fs::create_dir(&part).map_err(|error| cannot_write(&part, &error))?;
    }
    Ok(folder)
}

/// Where TaPaSCo keeps `kernel` for `platform`.
pub(super) fn core_folder(workspace: &Path, kernel: &str, platform: &str) -> PathBuf {
    workspace.join("core").join(kernel).join(ARCHITECTURE).join(platform)
}

/// The first error in the vendor's `log`; the later ones follow from it.
fn vendor_error(task_dir: &TaskDir, log: &Path) -> Option<Outcome> {
    let bytes = fs::read(log).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let (line, error) = (1..).zip(text.lines()).find(|(_, line)| line.starts_with("ERROR:"))?;
    let place = format!("{}:{line}", task_dir.relative(log).display());
    Some(Outcome::because(Status::Failed, shortened(error)).see(place))
}

/// Why a call of TaPaSCo has not made `product`: in the vendor's words, or else in TaPaSCo's.
pub(super) fn failure(task_dir: &TaskDir, ended: &Ended, log: &Path, product: &str) -> Outcome {
    // Each run of a project has a log of its own, to which the main one only points.
    let runs = fs::read_dir(log.with_file_name(PROJECT).join(format!("{PROJECT}.runs")));
    let mut logs: Vec<_> =
        runs.into_iter().flatten().flatten().map(|it| it.path().join("runme.log")).collect();
    logs.sort();
    logs.push(log.into());
    logs.iter().find_map(|log| vendor_error(task_dir, log)).unwrap_or_else(|| {
        let logged =
            ended.said.lines().find_map(|line| line.split_once("ERROR")?.1.split_once("] "));
        let crashed =
            || ended.said.lines().find(|line| line.contains("Exception") || line.contains("Error"));
        let status = ended.status.map(|status| status.to_string()).unwrap_or_default();
        let cause = match logged.map(|(_, message)| message).or_else(crashed) {
            Some(message) => format!("tapasco: {}", shortened(message)),
            None => format!("tapasco ended ({status}) without {product}"),
        };
        Outcome::because(Status::Failed, cause).see(task_dir.log())
    })
}

/// A line of a log, without colours, short enough for a table's notes.
pub(super) fn shortened(line: &str) -> String {
    let mut parts = line.trim().split('\x1b');
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.split_once('m').map_or(part, |(_, text)| text));
    let plain: String = [first].into_iter().chain(rest).collect();
    match plain.char_indices().nth(300) {
        Some((end, _)) => format!("{}...", &plain[..end]),
        None => plain,
    }
}
