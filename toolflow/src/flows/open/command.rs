//! Runs one of pqcha's own commands on a task's copy of the core.

use std::path::{Path, PathBuf};

use pqcha_results::sweep::Status;

use crate::sweep::outcome::{Halt, Outcome};
use crate::sweep::task_dir::TaskDir;
use crate::sweep::tool_call::{Ended, ToolCall};
use crate::tools::command_line::CommandLine;

/// The folder of a task's copy of the core.
pub(super) const CORE_FOLDER: &str = "core";

/// The exit code of pqcha for input that it cannot use.
const BAD_INPUT: i32 = 2;

/// A command such as `pqcha kat`, which prints its result as JSON.
pub(super) struct CoreCommand {
    pub name: &'static str,
    pub options: Vec<String>,
}

/// A command that has ended by itself.
pub(super) struct Ran {
    ended: Ended,
    /// The file that holds what the command has printed as its result.
    pub result_file: PathBuf,
}

impl CoreCommand {
    /// Makes the call for the task in `folder`.
    pub fn line(&self, folder: &Path) -> CommandLine {
        CommandLine::pqcha(self.name, folder)
            .arg(format!("--core={CORE_FOLDER}"))
            .arg("--json")
            .args(&self.options)
    }

    /// Returns the file that gets the command's result, for the task in `folder`.
    pub fn result_file(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.json", self.name))
    }

    /// Runs the command for at most `seconds`.
    pub fn run(&self, task_dir: &TaskDir, seconds: u64) -> Result<Ran, Halt> {
        let folder = task_dir.path();
        let result_file = self.result_file(&folder);
        task_dir.report_progress(self.name);
        let call = ToolCall::new(self.name, self.line(&folder), seconds).stdout_to(&result_file);
        let ended = call.run(task_dir)?;
        Ok(Ran { ended, result_file })
    }
}

impl Ran {
    /// Makes an outcome that names the result's file, or else the command's error.
    pub fn outcome(&self, task_dir: &TaskDir) -> Outcome {
        let status = self.ended.status_of_pqcha();
        if status == Status::Ok {
            let file = task_dir.relative(&self.result_file).into();
            return Outcome { file: Some(file), ..Outcome::new(status) };
        }
        let cause = self.error_message().unwrap_or_else(|| self.ended.status.to_string());
        Outcome::because(status, cause).see(task_dir.log())
    }

    /// Tells whether the command has blamed the core, and not a tool.
    pub fn has_refused_its_input(&self) -> bool {
        self.ended.status.code() == Some(BAD_INPUT)
    }

    /// Returns the first error that the command has printed, with the line of advice that follows it.
    fn error_message(&self) -> Option<String> {
        let from_error = self.ended.printed.lines().skip_while(|line| !line.starts_with("error: "));
        let lines: Vec<_> = from_error.take(2).map(str::trim).collect();
        lines.join(" ").strip_prefix("error: ").map(String::from)
    }
}
