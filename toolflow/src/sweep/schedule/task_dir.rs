//! One task at work: the seam between the scheduling and a flow.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use pqcha_results::sweep::Status;
use pqcha_runtime::Cancel;
use pqcha_system::{FileError, cannot_write};
use wait_timeout::ChildExt;

use super::error::SweepError;
use super::lock::Lock;
use super::process::{Invocation, end_marked};
use super::store::Store;
use super::task::{Halt, Task};
use crate::sweep::outcome::Outcome;
use crate::sweep::versions::{self, SweepTool, Versions};

/// A way from sources to figures.
pub(crate) trait Flow: Sync {
    /// What this machine lacks to run `tasks`, each as a sentence.
    fn missing(&self, tasks: &[&Task]) -> Vec<String>;

    /// The tools whose versions decide the result of `task`.
    fn tools(&self, task: &Task) -> &'static [SweepTool];

    /// What it would do for `task`, as lines for a shell.
    fn commands(&self, task: &Task, store: &Store) -> Result<Vec<String>, FileError>;

    /// Does `task`, whose needs have succeeded.
    fn run(&self, task: &Task, task_dir: &TaskDir) -> Result<Outcome, Halt>;

    /// Why the `stored` outcome of `task` cannot stand, though its inputs and tools are the same.
    fn objection(&self, _task: &Task, _stored: &Outcome, _store: &Store) -> Option<String> {
        None
    }
}

/// What a flow may use while it runs a task.
pub(crate) struct TaskDir<'a> {
    pub store: &'a Store,
    pub name: &'a str,
    /// The outcomes of the task's needs, in their order.
    pub needs: Vec<Outcome>,
    tools: &'a Versions,
    cancel: &'a Cancel,
    doing: &'a dyn Fn(&str),
}

/// How a program ended.
pub(crate) struct Ended {
    /// `None` if its time ran out.
    pub status: Option<ExitStatus>,
    /// What it printed.
    pub said: String,
}

impl TaskDir<'_> {
    pub fn folder(&self) -> PathBuf {
        self.store.path(self.name)
    }

    /// Tells the user what the task is at.
    pub fn doing(&self, what: &str) {
        (self.doing)(what);
    }

    /// Keeps what the task has found so far.
    pub fn record_interim(&self, outcome: Outcome) -> Result<(), FileError> {
        self.store.record_interim(self.name, &Outcome { tools: self.tools.clone(), ..outcome })
    }

    /// `path` as it is stored: from the sweep's folder, so that the folder can be moved.
    pub fn relative(&self, path: &Path) -> PathBuf {
        path.strip_prefix(self.store.folder()).unwrap_or(path).into()
    }

    /// The task's log, for [`Outcome::see`].
    pub fn log(&self) -> String {
        format!("{}/log", self.name)
    }

    /// A new folder named `stem`, or `stem.2` and so on. No tool ever finds what an earlier try left,
    /// or what a killed run's tool is still writing.
    pub fn fresh_folder(&self, stem: &str) -> Result<PathBuf, FileError> {
        let mut folder = self.folder().join(stem);
        for number in 2.. {
            match fs::create_dir(&folder) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    folder = self.folder().join(format!("{stem}.{number}"));
                }
                Err(error) => return Err(cannot_write(&folder, &error)),
                Ok(()) => break,
            }
        }
        Ok(folder)
    }

    /// Runs a program for at most `limit`. It prints to the task's log, or its results to `output`.
    pub fn run(
        &self,
        invocation: &Invocation,
        limit: Duration,
        output: Option<&Path>,
    ) -> Result<Ended, Halt> {
        let path = self.store.path(self.log());
        let failed = |error| Halt::from(cannot_write(&path, &error));
        let mut log =
            File::options().create(true).read(true).append(true).open(&path).map_err(failed)?;
        let now = || humantime::format_rfc3339_seconds(SystemTime::now());
        writeln!(log, "# {}\n{invocation}", now()).map_err(failed)?;
        let start = log.stream_position().map_err(failed)?;

        let mut command = invocation.marked(&self.folder());
        let stdout = output.map_or_else(|| log.try_clone(), File::create).map_err(failed)?;
        command.stdin(Stdio::null()).stdout(stdout).stderr(log.try_clone().map_err(failed)?);
        let mut child = command.spawn().map_err(|error| {
            let program = invocation.program.display();
            Outcome::because(Status::Failed, format!("{program} cannot be started: {error}"))
        })?;
        let began = Instant::now();
        let mut status = None;
        while status.is_none() && began.elapsed() < limit && !self.cancel.is_cancelled() {
            status = child.wait_timeout(Duration::from_millis(100)).map_err(failed)?;
        }
        if !status.is_some_and(|status| status.success()) {
            end_marked(&self.folder());
            child.kill().and(child.wait()).map_err(failed)?;
            // Ctrl-C and Slurm signal the tools too, and one may die before the signal is here.
            thread::sleep(Duration::from_millis(300));
            if self.cancel.is_cancelled() {
                writeln!(log, "# {}: interrupted", now()).map_err(failed)?;
                return Err(Halt::Interrupted);
            }
        }

        let mut said = Vec::new();
        log.seek(io::SeekFrom::Start(start))
            .and_then(|_| log.read_to_end(&mut said))
            .map_err(failed)?;
        let end = status.map_or("out of time".into(), |status| status.to_string());
        writeln!(log, "# {}: {end}", now()).map_err(failed)?;
        Ok(Ended { status, said: String::from_utf8_lossy(&said).into_owned() })
    }
}

/// Runs `task` and records its outcome, unless it has one, or its needs have not succeeded.
pub(crate) fn perform(
    store: &Store,
    flow: &dyn Flow,
    task: &Task,
    cancel: &Cancel,
    doing: &dyn Fn(&str),
) -> Result<Option<Outcome>, SweepError> {
    let folder = store.path(&task.name);
    let Some(_lock) = Lock::take(&folder.join("task.lock"), Duration::from_secs(10))? else {
        return Ok(Some(Outcome::because(Status::Running, "another process has it")));
    };
    let needs: Vec<_> =
        task.needs.iter().map(|name| store.outcome(name)).collect::<Result<_, _>>()?;
    let needs: Vec<_> = needs.into_iter().flatten().filter(|it| it.status == Status::Ok).collect();
    if needs.len() < task.needs.len() || store.outcome(&task.name)?.is_some() {
        return Ok(store.standing(task, false)?);
    }
    end_marked(&folder);
    let mut tools: Versions = needs.iter().flat_map(|need| need.tools.clone()).collect();
    tools.extend(versions::installed(flow.tools(task)));
    let task_dir = TaskDir { store, name: &task.name, needs, tools: &tools, cancel, doing };
    let outcome = match flow.run(task, &task_dir) {
        Ok(outcome) => outcome,
        Err(Halt::With(outcome)) => *outcome,
        Err(Halt::Interrupted) => return Err(SweepError::Interrupted),
    };
    let outcome = Outcome { tools, ..outcome };
    if outcome.status.is_final() {
        store.record(&task.name, &outcome)?;
    }
    Ok(Some(outcome))
}

/// Ends the programs that a killed run has left on this machine, for tasks of any plan.
pub(crate) fn end_leftovers(store: &Store) {
    let within =
        |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    for task in within(store.folder().into()).flat_map(within) {
        let lock = task.join("task.lock");
        if lock.exists()
            && !task.join("result.json").exists()
            && let Ok(Some(_lock)) = Lock::take(&lock, Duration::ZERO)
        {
            end_marked(&task);
        }
    }
}
