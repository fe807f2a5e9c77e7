//! One run of a tool for a task, with its entry in the task's log.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::{Duration, SystemTime};

use pqcha_results::sweep::Status;
use pqcha_system::tool::{Run, RunError};
use pqcha_system::{FileError, cannot_write};

use super::outcome::{Halt, Outcome};
use super::task_dir::TaskDir;
use crate::tools::command_line::CommandLine;

/// A tool that is about to run. All that it prints goes to the task's log.
#[must_use = "the tool is started by `run`"]
pub(crate) struct ToolCall<'a> {
    /// What a message calls the run, such as `HLS`.
    title: &'a str,
    line: CommandLine,
    time_limit: Duration,
    stdout_file: Option<&'a Path>,
    vendor_log: Option<&'a Path>,
}

/// A tool that has ended by itself, well or badly.
pub(crate) struct Ended {
    pub status: ExitStatus,
    /// What it has printed to the task's log.
    pub printed: String,
}

impl Ended {
    /// Reads the exit code of a run of pqcha itself, where 1 is a disagreement.
    pub fn status_of_pqcha(&self) -> Status {
        match self.status.code() {
            Some(0) => Status::Ok,
            Some(1) => Status::Wrong,
            _ => Status::Failed,
        }
    }
}

impl<'a> ToolCall<'a> {
    /// Prepares a run of `line` that may last for `seconds`, which is the sweep file's `timeout`.
    pub fn new(title: &'a str, line: CommandLine, seconds: u64) -> Self {
        let time_limit = Duration::from_secs(seconds);
        Self { title, line, time_limit, stdout_file: None, vendor_log: None }
    }

    /// Sends standard output to the file at `path`.
    pub fn stdout_to(self, path: &'a Path) -> Self {
        Self { stdout_file: Some(path), ..self }
    }

    /// Lets a timeout point to the log at `path`, which tells more than the task's own.
    pub fn with_vendor_log(self, path: &'a Path) -> Self {
        Self { vendor_log: Some(path), ..self }
    }

    /// Runs the tool. The task halts if the tool cannot be started, runs out of time or is interrupted.
    pub fn run(self, task_dir: &TaskDir) -> Result<Ended, Halt> {
        let mut entry = LogEntry::begin(task_dir.store.path(task_dir.log()), &self.line)?;
        let mut run = Run::new(self.line.command(), self.time_limit)
            .log_to(entry.file_for_tool()?)
            .for_task(&task_dir.path())
            .cancelled_by(task_dir.cancel);
        if let Some(path) = self.stdout_file {
            run = run.stdout_to(File::create(path).map_err(|error| cannot_write(path, &error))?);
        }

        match run.finish() {
            Ok(finished) => {
                let printed = entry.printed()?;
                entry.end(&finished.status.to_string())?;
                Ok(Ended { status: finished.status, printed })
            }
            Err(RunError::TimedOut { .. }) => {
                entry.end("out of time")?;
                Err(self.timeout(task_dir).into())
            }
            Err(RunError::Interrupted) => {
                entry.end("interrupted")?;
                Err(Halt::Interrupted)
            }
            Err(error) => Err(Outcome::because(Status::Failed, self.line.describe(error)).into()),
        }
    }

    fn timeout(&self, task_dir: &TaskDir) -> Outcome {
        let limit = humantime::format_duration(self.time_limit);
        let cause = format!("{} did not end within {limit} (`timeout`)", self.title);
        let outcome = Outcome::because(Status::Timeout, cause);
        match self.vendor_log {
            Some(path) => outcome.see(task_dir.relative(path).display()),
            None => outcome.see(task_dir.log()),
        }
    }
}

/// The part of a task's log for one run: the time, the command, what it prints, and how it ended.
struct LogEntry {
    path: PathBuf,
    file: File,
    /// The offset at which the tool's output begins.
    output_start: u64,
}

impl LogEntry {
    fn begin(path: PathBuf, line: &CommandLine) -> Result<Self, FileError> {
        let unwritable = |error| cannot_write(&path, &error);
        let mut file =
            File::options().create(true).read(true).append(true).open(&path).map_err(unwritable)?;
        writeln!(file, "# {}\n{line}", now()).map_err(unwritable)?;
        let output_start = file.stream_position().map_err(unwritable)?;
        Ok(Self { path, file, output_start })
    }

    fn file_for_tool(&self) -> Result<File, FileError> {
        self.file.try_clone().map_err(|error| self.unwritable(error))
    }

    /// Reads what the tool has printed.
    fn printed(&mut self) -> Result<String, FileError> {
        let mut bytes = Vec::new();
        self.file
            .seek(SeekFrom::Start(self.output_start))
            .map_err(|error| self.unwritable(error))?;
        self.file.read_to_end(&mut bytes).map_err(|error| self.unwritable(error))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn end(mut self, how: &str) -> Result<(), FileError> {
        writeln!(self.file, "# {}: {how}", now()).map_err(|error| self.unwritable(error))
    }

    fn unwritable(&self, error: io::Error) -> FileError {
        cannot_write(&self.path, &error)
    }
}

fn now() -> humantime::Rfc3339Timestamp {
    humantime::format_rfc3339_seconds(SystemTime::now())
}
