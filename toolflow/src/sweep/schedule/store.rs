//! The sweep's folder, which is all its memory. `docs/sweeps.md` has the layout.
//!
//! Each file is replaced in one step, and a task's files are written by whoever has its lock. So a run
//! may be killed anywhere, and many machines may share the folder.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use pqcha_results::sweep::Status;
use pqcha_system::{FileError, cannot_read, cannot_write, write_private, write_whole};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::error::SweepError;
use super::lock::Lock;
use super::task::{Kind, Task};
use crate::sweep::outcome::Outcome;

/// The version of every JSON file in the folder.
const SCHEMA: u32 = 1;

/// In a task's folder: the steps that it has done so far, from which it goes on.
pub(crate) const JOURNAL: &str = "clocks.json";

/// In a task's folder: the best that it has found so far.
const INTERIM: &str = "interim.json";

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    schema: u32,
    #[serde(flatten)]
    content: T,
}

pub(crate) fn save(path: &Path, content: &impl Serialize) -> Result<(), FileError> {
    let text = format!("{:#}\n", serde_json::json!(Versioned { schema: SCHEMA, content }));
    match fs::read(path).is_ok_and(|there| there == text.as_bytes()) {
        true => Ok(()),
        false => write_whole(path, text.as_bytes()),
    }
}

/// `None` if there is no such file.
pub(crate) fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, FileError> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|error| cannot_read(path, &error))?,
    };
    let damaged = |error: serde_json::Error| {
        FileError::new(path.display(), format!("is damaged: {error}"))
            .advise("remove it, and the next run does that step again")
    };
    let Versioned::<serde_json::Value> { schema, content } =
        serde_json::from_slice(&bytes).map_err(damaged)?;
    if schema != SCHEMA {
        let cause = format!("has schema {schema}, and this pqcha reads {SCHEMA}");
        return Err(FileError::new(path.display(), cause).advise("install a newer pqcha"));
    }
    serde_json::from_value(content).map(Some).map_err(damaged)
}

#[derive(Serialize, Deserialize)]
struct Plan {
    tasks: Vec<String>,
}

pub(crate) struct Store {
    folder: PathBuf,
}

impl Store {
    /// The store in `folder`, which need not exist yet.
    pub fn at(folder: &Path) -> Result<Self, FileError> {
        let absolute = std::path::absolute(folder).map_err(|error| cannot_read(folder, &error))?;
        let resolved = absolute.ancestors().find_map(|existing| {
            let rest = absolute.strip_prefix(existing).ok()?;
            Some(fs::canonicalize(existing).ok()?.components().chain(rest.components()).collect())
        });
        Ok(Self { folder: resolved.unwrap_or(absolute) })
    }

    /// Absolute, and without symbolic links.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn path(&self, within: impl AsRef<Path>) -> PathBuf {
        self.folder.join(within)
    }

    pub fn is_begun(&self) -> bool {
        self.path("plan.json").exists()
    }

    /// Fails if the folder holds something else than a sweep, whose files a run could replace.
    pub fn check_place(&self) -> Result<(), FileError> {
        let is_used = fs::read_dir(&self.folder).is_ok_and(|mut entries| entries.next().is_some());
        let has_plan = matches!(load::<Plan>(&self.path("plan.json")), Ok(Some(_)));
        if is_used && !has_plan && !self.path("sweep.lock").exists() {
            let error = FileError::new(self.folder.display(), "is not empty, and holds no sweep");
            return Err(error.advise(
                "name another with `folder` in the sweep file, or use this one with --force",
            ));
        }
        Ok(())
    }

    /// The right to start tasks and to change the plan. It makes the folder.
    pub fn lock(&self) -> Result<Lock, SweepError> {
        fs::create_dir_all(&self.folder).map_err(|error| cannot_write(&self.folder, &error))?;
        Lock::take(&self.path("sweep.lock"), Duration::from_secs(2))?.ok_or_else(|| {
            let holder = Lock::holder(&self.path("sweep.lock")).unwrap_or("another process".into());
            SweepError::Busy(format!(
                "this sweep is being run by {holder}\n  --collect shows how far it is; Ctrl-C or \
                 `kill` stops it, and nothing finished is lost"
            ))
        })
    }

    /// The same right, if nobody has it and the folder can be written.
    pub fn try_lock(&self) -> Option<Lock> {
        Lock::take(&self.path("sweep.lock"), Duration::ZERO).ok().flatten()
    }

    pub fn is_locked(&self) -> bool {
        Lock::holder(&self.path("sweep.lock")).is_some()
    }

    /// Makes `tasks` the plan. The folders of earlier plans stay, and serve again if theirs returns.
    pub fn adopt(&self, tasks: &[Task]) -> Result<(), FileError> {
        if tasks.iter().any(|task| task.is_private) {
            // The tools make further copies, with modes of their own choice.
            fs::set_permissions(&self.folder, fs::Permissions::from_mode(0o700))
                .map_err(|error| cannot_write(&self.folder, &error))?;
        }
        for task in tasks {
            let write = if task.is_private { write_private } else { write_whole };
            for (path, content) in &task.files {
                let path = self.path(&task.name).join(path);
                if fs::read(&path).ok().as_ref() != Some(content) {
                    write(&path, content)?;
                }
            }
            save(&self.path(&task.name).join("task.json"), task)?;
        }
        let tasks = tasks.iter().map(|task| task.name.clone()).collect();
        save(&self.path("plan.json"), &Plan { tasks })
    }

    /// The plan that was adopted last.
    pub fn tasks(&self) -> Result<Vec<Task>, FileError> {
        let plan: Plan = load(&self.path("plan.json"))?.ok_or_else(|| {
            FileError::new(self.folder.display(), "this sweep has not been started")
        })?;
        plan.tasks.iter().map(|name| self.task(name)).collect()
    }

    pub fn task(&self, name: &str) -> Result<Task, FileError> {
        let path = self.path(name).join("task.json");
        load(&path)?.ok_or_else(|| {
            FileError::new(path.display(), "is gone").advise("run the sweep, which makes it again")
        })
    }

    /// How the task ended, if it has.
    pub fn outcome(&self, name: &str) -> Result<Option<Outcome>, FileError> {
        load(&self.path(name).join("result.json"))
    }

    /// The task's result, or else what it has found so far, unless a process is at it.
    pub fn latest(&self, name: &str) -> Result<Option<Outcome>, FileError> {
        match self.outcome(name)? {
            None if Lock::holder(&self.path(name).join("task.lock")).is_none() => {
                load(&self.path(name).join(INTERIM))
            }
            outcome => Ok(outcome),
        }
    }

    pub fn record(&self, name: &str, outcome: &Outcome) -> Result<(), FileError> {
        save(&self.path(name).join("result.json"), outcome)
    }

    fn retired(&self, name: &str, round: usize) -> PathBuf {
        self.path(name).join(format!("result.{}.json", round + 1))
    }

    /// How often the task has been given another try.
    pub fn round(&self, name: &str) -> usize {
        (0..).take_while(|&round| self.retired(name, round).exists()).count()
    }

    /// Keeps what an unfinished task has found so far.
    pub fn record_interim(&self, name: &str, outcome: &Outcome) -> Result<(), FileError> {
        save(&self.path(name).join(INTERIM), outcome)
    }

    /// `outcome`, with the best that the task had found if it says nothing of that itself.
    pub fn with_interim(&self, name: &str, outcome: Outcome) -> Result<Outcome, FileError> {
        let interim = load::<Outcome>(&self.path(name).join(INTERIM))?;
        Ok(match interim.filter(|_| outcome.attempts.is_empty()) {
            Some(Outcome { status, implementation, attempts, .. }) => {
                let implementation = implementation.filter(|_| status == Status::Ok);
                Outcome { implementation, attempts, ..outcome }
            }
            None => outcome,
        })
    }

    /// Whether `--retry` sets the task's result aside. A point's trial goes with it.
    pub fn is_retried(&self, task: &Task) -> Result<bool, FileError> {
        let point = task.needs.iter().filter(|_| task.kind == Kind::Trial);
        for name in [&task.name].into_iter().chain(point) {
            if self.outcome(name)?.is_some_and(|outcome| outcome.is_worth_retrying()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Sets the task's result aside, so that it runs again.
    pub fn retry(&self, name: &str) -> Result<(), FileError> {
        let (result, retired) =
            (self.path(name).join("result.json"), self.retired(name, self.round(name)));
        match result.exists() {
            true => fs::rename(result, &retired).map_err(|error| cannot_write(&retired, &error)),
            false => Ok(()),
        }
    }

    /// Like [`retry`](Self::retry), but the task starts from nothing. Its tools' folders stay.
    pub fn start_again(&self, name: &str) -> Result<(), FileError> {
        for file in [JOURNAL, INTERIM].map(|file| self.path(name).join(file)) {
            if file.exists() {
                fs::remove_file(&file).map_err(|error| cannot_write(&file, &error))?;
            }
        }
        self.retry(name)
    }

    /// Where the task stands. `None` for a trial that will not be, because its point is not `ok`.
    /// With `retry`, it is where the task will stand after [`retry`](Self::retry).
    pub fn standing(&self, task: &Task, retry: bool) -> Result<Option<Outcome>, FileError> {
        let outcome = |name| {
            Ok::<_, FileError>(self.outcome(name)?.filter(|it| !(retry && it.is_worth_retrying())))
        };
        if let Some(outcome) = self.outcome(&task.name)?
            && !(retry && self.is_retried(task)?)
        {
            return Ok(Some(outcome));
        }
        for name in &task.needs {
            if task.kind == Kind::Trial {
                // Its point may itself be waiting in vain.
                let point = self.task(name).ok().map(|point| self.standing(&point, retry));
                let status = point.transpose()?.flatten().map(|outcome| outcome.status);
                if status.is_some_and(|status| status.is_final() && status != Status::Ok) {
                    return Ok(None);
                }
            } else if let Some(need) = outcome(name)?.filter(|need| need.status != Status::Ok) {
                let cause = need.cause.unwrap_or_default();
                let cause = Some(format!("{}: {cause}", self.task(name)?.title));
                return Ok(Some(Outcome { cause, see: need.see, ..Outcome::new(need.status) }));
            }
        }
        let holder = Lock::holder(&self.path(&task.name).join("task.lock"));
        Ok(Some(Outcome::new(if holder.is_some() { Status::Running } else { Status::Pending })))
    }

    /// Those of `tasks` that have yet to run.
    pub fn left<'a>(&self, tasks: &'a [Task], retry: bool) -> Result<Vec<&'a Task>, FileError> {
        let mut left = Vec::new();
        for task in tasks {
            if self.standing(task, retry)?.is_some_and(|outcome| !outcome.status.is_final()) {
                left.push(task);
            }
        }
        let needed: Vec<_> = left.iter().copied().flat_map(|task| &task.needs).collect();
        left.retain(|task| task.kind != Kind::Shared || needed.contains(&&task.name));
        Ok(left)
    }
}
