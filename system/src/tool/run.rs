//! Runs a program to its end, to its deadline, or until the run is cancelled.

use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{io, thread};

use pqcha_runtime::Cancel;

use super::capture::Capture;
use super::mark::Mark;
use super::outcome::{Finished, RunError};
use super::running::{MarkedProcess, interruption};
use super::start::Streams;

/// The deadline for a question that takes no work, such as that for a version. Vivado needs several
/// seconds to answer, and much longer from a network drive.
pub const QUERY_DEADLINE: Duration = Duration::from_secs(5 * 60);

/// The deadline for one run of a compiler or of Verilator. It is there to end a run that hangs, so it
/// is far above what a large design takes on a slow machine.
pub const BUILD_DEADLINE: Duration = Duration::from_secs(12 * 60 * 60);

/// The pause between two looks at a program. It doubles from the shortest to the longest while
/// nothing happens, so a quick program is not kept waiting and a slow one costs no time.
const SHORTEST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

/// The time between two calls of [`Run::on_progress`]'s function.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(500);

/// Ctrl-C and Slurm signal the program too, and it may die this long before our own signal is heard.
const SIGNAL_DELAY: Duration = Duration::from_millis(300);

/// What Perl prints when the host allows no more processes. It then tries again for ever, and the
/// `verilator` command is a Perl script.
const PERL_CANNOT_FORK: &[u8] = b"Can't fork";

/// One run of a program. Its standard input is empty, and its output is captured unless a file takes it.
#[must_use = "the program is started by `finish`"]
pub struct Run<'a> {
    command: Command,
    log: Option<File>,
    stdout_file: Option<File>,
    is_part_of_task: bool,
    watch: Watch<'a>,
}

impl<'a> Run<'a> {
    /// Prepares a run that may last for `deadline`. Give the deadline a name, and make it so generous
    /// that honest work on a slow machine never meets it.
    pub fn new(mut command: Command, deadline: Duration) -> Self {
        // The output goes to a log and is searched for errors, so it must have no colours.
        command.env_remove("CLICOLOR_FORCE");
        let program = command.get_program().into();
        let watch = Watch { program, deadline, cancel: interruption(), on_progress: None };
        Self { command, log: None, stdout_file: None, is_part_of_task: false, watch }
    }

    /// Sends standard output and standard error to `log`, as the program prints them.
    pub fn log_to(mut self, log: File) -> Self {
        self.log = Some(log);
        self
    }

    /// Sends standard output to `file`, even if there is a log.
    pub fn stdout_to(mut self, file: File) -> Self {
        self.stdout_file = Some(file);
        self
    }

    /// Makes the run a part of the task in `folder`. If pqcha is killed, a later one can then end the
    /// program with [`end_task`](super::end_task).
    pub fn for_task(mut self, folder: &Path) -> Self {
        Mark::of_task(folder).put_on(&mut self.command);
        self.is_part_of_task = true;
        self
    }

    /// Lets `cancel` end the run, in place of the process's [`interruption`]. For a short program that
    /// must not be cut off, such as `sbatch`, give a flag that nobody cancels.
    pub fn cancelled_by(mut self, cancel: &'a Cancel) -> Self {
        self.watch.cancel = cancel;
        self
    }

    /// Calls `report` twice a second, with the time for which the program has run.
    pub fn on_progress(mut self, report: &'a dyn Fn(Duration)) -> Self {
        self.watch.on_progress = Some(report);
        self
    }

    /// Starts the program and waits for it. An exit with a failure is no error here: see [`Finished`].
    ///
    /// Unless the program succeeds, nothing that it has started is left running. What a successful one
    /// leaves is meant to stay, such as the server of a compiler's cache.
    pub fn finish(self) -> Result<Finished, RunError> {
        let watch = self.watch;
        watch.check_cancel()?;
        let mut running = streams(self.log, self.stdout_file)
            .and_then(|streams| MarkedProcess::start(self.command, streams))
            .map_err(|error| watch.cannot_start(error))?;

        let outcome = watch.until_the_end(&mut running.process.child);
        if outcome.as_ref().is_ok_and(|finished| finished.status.success()) {
            return outcome;
        }
        if let Ok(failed) = &outcome {
            // A task's failure is stored, so an interruption must never be taken for one.
            if self.is_part_of_task || failed.status.signal().is_some() {
                thread::sleep(SIGNAL_DELAY);
            }
        }
        running.end_with_descendants();
        watch.check_cancel()?;
        outcome
    }
}

/// Leads each output stream to its file, or else to a pipe.
fn streams(log: Option<File>, stdout_file: Option<File>) -> io::Result<Streams> {
    let mut streams =
        Streams { stdin: Stdio::null(), stdout: Stdio::piped(), stderr: Stdio::piped() };
    if let Some(log) = log {
        streams.stdout = log.try_clone()?.into();
        streams.stderr = log.into();
    }
    if let Some(file) = stdout_file {
        streams.stdout = file.into();
    }
    Ok(streams)
}

/// What a running program is watched for.
struct Watch<'a> {
    program: PathBuf,
    deadline: Duration,
    cancel: &'a Cancel,
    on_progress: Option<&'a dyn Fn(Duration)>,
}

impl Watch<'_> {
    /// Waits for `child` to exit, and collects its output. After an error it may still be running.
    fn until_the_end(&self, child: &mut Child) -> Result<Finished, RunError> {
        let failed = |error| self.cannot_start(error);
        let began = Instant::now();
        let mut last_report = began;
        let mut pause = SHORTEST_PAUSE;
        let mut capture = Capture::of(child).map_err(failed)?;
        loop {
            // The pipes are read after the look at the program, so that its last words are not lost.
            let status = child.try_wait().map_err(failed)?;
            capture.read_available().map_err(failed)?;
            if let Some(status) = status {
                return Ok(Finished {
                    program: self.program.clone(),
                    status,
                    stdout: capture.stdout.text(),
                    stderr: capture.stderr.text(),
                });
            }

            self.check_cancel()?;
            if began.elapsed() >= self.deadline {
                let program = self.program.clone();
                return Err(RunError::TimedOut { program, deadline: self.deadline });
            }
            if capture.stderr.last_line().starts_with(PERL_CANNOT_FORK) {
                return Err(failed(io::Error::other("the host allows no more processes")));
            }
            if let Some(report) = self.on_progress
                && last_report.elapsed() >= PROGRESS_INTERVAL
            {
                report(began.elapsed());
                last_report = Instant::now();
            }

            let was_woken = capture.wait(pause).map_err(failed)?;
            pause = if was_woken { SHORTEST_PAUSE } else { LONGEST_PAUSE.min(2 * pause) };
        }
    }

    fn check_cancel(&self) -> Result<(), RunError> {
        if self.cancel.is_cancelled() { Err(RunError::Interrupted) } else { Ok(()) }
    }

    fn cannot_start(&self, error: io::Error) -> RunError {
        RunError::CannotStart { program: self.program.clone(), error }
    }
}
