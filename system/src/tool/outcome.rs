//! What comes of running a program: its exit status and its output, or the reason why there is none.

use std::io;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::Duration;

use crate::quoting::printable;

/// How many lines of a program's standard error a message shows.
const SHOWN_LINES: usize = 12;

/// The words by which a compiler, Verilator and a linker mark an error.
const ERROR_MARKS: [&str; 3] = ["error", "%Error", "undefined reference"];

/// Why a program has given no result. Each variant prints as a message for the user.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// The tool is not installed. The text is its [`missing`](super::Tool::missing).
    #[error("{0}")]
    Missing(&'static str),
    /// The operating system has refused to start the program, or to let us watch it.
    #[error("{} cannot be started: {error}", program.display())]
    CannotStart {
        /// The path of the program.
        program: PathBuf,
        /// The operating system's reason.
        error: io::Error,
    },
    /// The deadline has passed. The program and its descendants have been ended.
    #[error(
        "{} did not end within {}, and was stopped",
        program.display(),
        humantime::format_duration(*deadline)
    )]
    TimedOut {
        /// The path of the program.
        program: PathBuf,
        /// How long it was allowed to run.
        deadline: Duration,
    },
    /// The run was cancelled. The program and its descendants have been ended.
    #[error("interrupted")]
    Interrupted,
    /// The program has exited with a failure. The text is that of [`Finished::failure`].
    #[error("{0}")]
    Failed(String),
}

/// A program that has ended by itself, well or badly.
#[derive(Debug)]
pub struct Finished {
    /// The path of the program.
    pub program: PathBuf,
    /// Its exit code, or the signal that has ended it.
    pub status: ExitStatus,
    /// What it has printed to standard output. This is empty if that went to a file.
    pub stdout: String,
    /// What it has printed to standard error. This is empty if that went to a log.
    pub stderr: String,
}

impl Finished {
    /// Gives the standard output of a program that has succeeded, or else [`RunError::Failed`].
    pub fn into_stdout(self) -> Result<String, RunError> {
        match self.failure() {
            Some(failure) => Err(RunError::Failed(failure)),
            None => Ok(self.stdout),
        }
    }

    /// Describes the failure, if the program has failed: its exit status, and then its first errors.
    pub fn failure(&self) -> Option<String> {
        if self.status.success() {
            return None;
        }
        let errors = self.first_errors(|line| ERROR_MARKS.iter().any(|mark| line.contains(mark)));
        Some(format!("{} failed ({}):\n  {errors}", self.program.display(), self.status))
    }

    /// Quotes a few lines of standard error, from the first for which `is_error` holds, or else from
    /// the start. They are safe to print, and all but the first are indented.
    pub fn first_errors(&self, is_error: impl Fn(&str) -> bool) -> String {
        let first = self.stderr.lines().position(is_error).unwrap_or(0);
        let shown = self.stderr.lines().skip(first).take(SHOWN_LINES);
        shown.map(printable).collect::<Vec<_>>().join("\n  ")
    }
}
