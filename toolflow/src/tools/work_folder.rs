//! A folder of the cache in which an HLS compiler, Yosys or nextpnr works, and the log that it leaves there.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use pqcha_runtime::Cancel;
use pqcha_system::cache::{Cache, Entry};
use pqcha_system::tool::{BUILD_DEADLINE, Run, end_task};
use pqcha_system::{FileError, cannot_write, printable};
use serde::Serialize;

use super::log;
use crate::error::ToolError;

/// The name of the file that takes all that the tool prints.
pub(crate) const LOG: &str = "log";

/// How compilers, Bambu, and Vitis and Yosys mark an error.
const ERROR_MARKS: [&str; 3] = ["error:", "error ->", "ERROR:"];

/// How many characters of the log's last line a progress message shows.
const SHOWN_CHARACTERS: usize = 60;

/// Opens the section `name` of the cache. A failure is the machine's, and not that of a user's file.
pub(crate) fn open_cache(name: &str) -> Result<Cache, ToolError> {
    Cache::open(name).map_err(|error| ToolError::Tool(error.to_string()))
}

/// An entry of the cache, with what it takes to run a tool in it.
pub(crate) struct WorkFolder<'a> {
    pub entry: Entry,
    cancel: &'a Cancel,
    on_progress: &'a dyn Fn(&str),
    deadline: Duration,
    /// Tells from the log so far what the tool is doing.
    describe_progress: fn(&str) -> String,
}

impl<'a> WorkFolder<'a> {
    /// Takes the folder for `key`, and waits while another pqcha has it. `on_progress` hears of that
    /// wait, and later of how the tool gets on.
    pub fn lock(
        cache: &Cache,
        label: &str,
        key: &impl Serialize,
        cancel: &'a Cancel,
        on_progress: &'a dyn Fn(&str),
    ) -> Result<Self, ToolError> {
        let on_wait = || on_progress("waiting for another pqcha that is at it");
        let entry = cache.lock_entry_with(label, key, cancel, &on_wait)?;
        let deadline = BUILD_DEADLINE;
        Ok(Self { entry, cancel, on_progress, deadline, describe_progress: last_line })
    }

    /// Gives each run in the folder another deadline.
    pub fn with_deadline(self, deadline: Duration) -> Self {
        Self { deadline, ..self }
    }

    /// Has the progress show what `describe` makes of the log, in place of its last line.
    pub fn describing_progress(self, describe: fn(&str) -> String) -> Self {
        Self { describe_progress: describe, ..self }
    }

    pub fn path(&self) -> &Path {
        self.entry.folder()
    }

    pub fn log_path(&self) -> PathBuf {
        self.path().join(LOG)
    }

    pub fn read_log(&self) -> String {
        log::read(&self.log_path())
    }

    /// Makes the folder empty, after ending any tool that a killed pqcha has left running in it.
    pub fn clear(&self) -> Result<(), FileError> {
        let folder = self.path();
        let unwritable = |error| cannot_write(folder, &error);
        end_task(folder);
        if folder.exists() {
            fs::remove_dir_all(folder).map_err(unwritable)?;
        }
        fs::create_dir_all(folder).map_err(unwritable)
    }

    /// Runs `command` in the folder, with a new log. Fails unless the program succeeds.
    pub fn run(&self, command: Command) -> Result<(), ToolError> {
        self.run_with(command, self.cancel, &|| ())
    }

    /// Runs `command` like [`run`](Self::run), but ends it once its log `is_stuck`. Returns whether the
    /// program has done its job without ever being stuck.
    pub fn run_unless_stuck(
        &self,
        command: Command,
        is_stuck: fn(&str) -> bool,
    ) -> Result<bool, ToolError> {
        let stop = Cancel::default();
        let watch = || {
            if self.cancel.is_cancelled() || is_stuck(&self.read_log()) {
                stop.cancel();
            }
        };
        let outcome = self.run_with(command, &stop, &watch);
        // The whole log decides, so that the result does not depend on when it was looked at.
        if is_stuck(&self.read_log()) && !self.cancel.is_cancelled() {
            return Ok(false);
        }
        outcome.map(|()| true)
    }

    /// Runs `command`, and calls `watch` with each report of its progress.
    fn run_with(
        &self,
        mut command: Command,
        cancel: &Cancel,
        watch: &dyn Fn(),
    ) -> Result<(), ToolError> {
        let on_progress = |elapsed| {
            self.report_progress(elapsed);
            watch();
        };
        let log_path = self.log_path();
        let log = File::create(&log_path).map_err(|error| cannot_write(&log_path, &error))?;
        command.current_dir(self.path());
        let finished = Run::new(command, self.deadline)
            .log_to(log)
            .for_task(self.path())
            .cancelled_by(cancel)
            .on_progress(&on_progress)
            .finish()?;
        if finished.status.success() {
            return Ok(());
        }
        let program = finished.program.file_name().unwrap_or_default().display();
        Err(self.failure(&format!("{program} has failed ({})", finished.status)))
    }

    /// Tells how long the tool has run, and what it is doing.
    fn report_progress(&self, elapsed: Duration) {
        let step = (self.describe_progress)(&self.read_log());
        (self.on_progress)(&format!("{} s: {}", elapsed.as_secs(), printable(&step)));
    }

    /// Makes an error that says `what` has gone wrong, and quotes the log. The quote is the first
    /// error, from which the later ones follow, or else the last line.
    pub fn failure(&self, what: &str) -> ToolError {
        let log = self.read_log();
        let numbered = (1..).zip(log.lines().map(str::trim));
        let mut lines = numbered.filter(|(_, line)| !line.is_empty());
        let last_line = lines.clone().last();
        let first_error = lines.find(|(_, line)| is_error(line));
        let (number, line) = first_error.or(last_line).unwrap_or((1, "it printed nothing"));
        let place = format!("{}:{number}", self.log_path().display());
        ToolError::Tool(format!("{what}\n  {place}: {}", printable(line)))
    }
}

/// Returns the beginning of the last line of `log` that has a word.
fn last_line(log: &str) -> String {
    let line = log.lines().rfind(|line| line.contains(char::is_alphabetic));
    line.unwrap_or_default().trim().chars().take(SHOWN_CHARACTERS).collect()
}

fn is_error(line: &str) -> bool {
    // Yosys's summary of a front end's errors can come before them in the log.
    let is_summary = line.contains("see full log");
    !is_summary && ERROR_MARKS.iter().any(|mark| line.contains(mark))
}
