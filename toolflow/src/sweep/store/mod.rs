//! The sweep's folder, which is all its memory. `docs/reference/sweeps.md` has the layout.
//!
//! Each file is replaced in one step, and a task's files are written by whoever has its lock. So a run
//! may be killed anywhere, and many machines may share the folder.
//!
//! | Module | Job |
//! |---|---|
//! | `lock` | The locks of the sweep and of each task |
//! | this one | The folder itself, and the plan |
//! | `outcomes` | The result of each task, and setting it aside for another try |
//! | `progress` | Where each task stands, and which are left |
//!
//! This folder may use the sweep's tasks, outcomes and errors.

mod lock;
mod outcomes;
mod progress;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};
use std::time::Duration;

pub(crate) use lock::Lock;
pub(crate) use outcomes::{JOURNAL_FILE, RESULT_FILE};
use pqcha_system::{FileError, cannot_read, cannot_write, write_private, write_whole};
use serde::{Deserialize, Serialize};

use super::error::SweepError;
use super::task::Task;
use crate::stored::{has_content, load, save};

const PLAN_FILE: &str = "plan.json";
const SWEEP_LOCK: &str = "sweep.lock";
const TASK_FILE: &str = "task.json";
const TASK_LOCK: &str = "task.lock";

/// How long a run waits for the sweep's lock, which a `--collect` holds for a moment.
const LOCK_PATIENCE: Duration = Duration::from_secs(2);

/// The mode of a folder that only its owner may enter.
const OWNER_ONLY: u32 = 0o700;

/// The content of `plan.json`.
#[derive(Serialize, Deserialize)]
struct Plan {
    /// The names of the tasks, each after those that it needs.
    tasks: Vec<String>,
}

pub(crate) struct Store {
    folder: PathBuf,
}

impl Store {
    /// Opens the store in `folder`, which need not exist yet.
    pub fn at(folder: &Path) -> Result<Self, FileError> {
        let absolute = path::absolute(folder).map_err(|error| cannot_read(folder, &error))?;
        Ok(Self { folder: without_links(&absolute) })
    }

    /// Returns the folder's path, which is absolute and has no symbolic links.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Returns the path of something `within` the folder.
    pub fn path(&self, within: impl AsRef<Path>) -> PathBuf {
        self.folder.join(within)
    }

    fn task_file(&self, task_name: &str, file: &str) -> PathBuf {
        self.path(task_name).join(file)
    }

    /// Tells whether a run has adopted a plan.
    pub fn is_begun(&self) -> bool {
        self.path(PLAN_FILE).exists()
    }

    /// Fails if the folder holds something other than a sweep, whose files a run could replace.
    pub fn check_holds_no_other_files(&self) -> Result<(), FileError> {
        let has_entries =
            fs::read_dir(&self.folder).is_ok_and(|mut entries| entries.next().is_some());
        let has_plan = matches!(load::<Plan>(&self.path(PLAN_FILE)), Ok(Some(_)));
        if has_entries && !has_plan && !self.path(SWEEP_LOCK).exists() {
            let advice =
                "name another with `folder` in the sweep file, or use this one with --force";
            let error = FileError::new(self.folder.display(), "is not empty, and holds no sweep");
            return Err(error.advise(advice));
        }
        Ok(())
    }

    /// Makes the folder, and takes the right to start tasks and to change the plan.
    pub fn lock(&self) -> Result<Lock, SweepError> {
        fs::create_dir_all(&self.folder).map_err(|error| cannot_write(&self.folder, &error))?;
        let path = self.path(SWEEP_LOCK);
        Lock::take(&path, LOCK_PATIENCE)?.ok_or_else(|| {
            let holder = Lock::holder(&path).unwrap_or("another process".into());
            SweepError::Busy(format!(
                "this sweep is being run by {holder}\n  --collect shows how far it is; Ctrl-C or \
                 `kill` stops it, and nothing finished is lost"
            ))
        })
    }

    /// Takes the same right as [`lock`](Self::lock), if nobody has it and the folder can be written.
    pub fn try_lock(&self) -> Option<Lock> {
        Lock::take(&self.path(SWEEP_LOCK), Duration::ZERO).ok().flatten()
    }

    pub fn is_locked(&self) -> bool {
        Lock::holder(&self.path(SWEEP_LOCK)).is_some()
    }

    /// Takes the right to run the task `name`. Returns `None` if another process still has it after
    /// `patience`.
    pub fn lock_task(&self, name: &str, patience: Duration) -> Result<Option<Lock>, FileError> {
        Lock::take(&self.task_file(name, TASK_LOCK), patience)
    }

    fn is_task_running(&self, name: &str) -> bool {
        Lock::holder(&self.task_file(name, TASK_LOCK)).is_some()
    }

    /// Locks each task, of any plan, that was begun and has no result, and that no process is at.
    /// Yields the task's folder with the lock.
    pub fn abandoned_tasks(&self) -> impl Iterator<Item = (PathBuf, Lock)> {
        // A task's folder lies two levels down, as in `hls/vc709-kyber2_enc-0123456789ab`.
        let task_folders = entries(&self.folder).into_iter().flat_map(|group| entries(&group));
        task_folders.filter_map(|folder| {
            let lock_path = folder.join(TASK_LOCK);
            if !lock_path.exists() || folder.join(RESULT_FILE).exists() {
                return None;
            }
            let lock = Lock::take(&lock_path, Duration::ZERO).ok()??;
            Some((folder, lock))
        })
    }

    /// Makes `tasks` the plan. The folders of earlier plans stay, and serve again if their plan returns.
    pub fn adopt(&self, tasks: &[Task]) -> Result<(), FileError> {
        if tasks.iter().any(|task| task.is_private) {
            // The tools make further copies of the sources, with modes of their own choice.
            fs::set_permissions(&self.folder, fs::Permissions::from_mode(OWNER_ONLY))
                .map_err(|error| cannot_write(&self.folder, &error))?;
        }
        for task in tasks {
            self.write_task(task)?;
        }
        let names = tasks.iter().map(|task| task.name.clone()).collect();
        save(&self.path(PLAN_FILE), &Plan { tasks: names })
    }

    fn write_task(&self, task: &Task) -> Result<(), FileError> {
        let write = if task.is_private { write_private } else { write_whole };
        for (path, content) in &task.files {
            let path = self.path(&task.name).join(path);
            if !has_content(&path, content) {
                write(&path, content)?;
            }
        }
        save(&self.task_file(&task.name, TASK_FILE), task)
    }

    /// Reads the tasks of the plan that was adopted last. Fails if there is none.
    pub fn tasks(&self) -> Result<Vec<Task>, FileError> {
        let Some(plan) = load::<Plan>(&self.path(PLAN_FILE))? else {
            return Err(FileError::new(self.folder.display(), "this sweep has not been started"));
        };
        plan.tasks.iter().map(|name| self.task(name)).collect()
    }

    pub fn task(&self, name: &str) -> Result<Task, FileError> {
        let path = self.task_file(name, TASK_FILE);
        load(&path)?.ok_or_else(|| {
            FileError::new(path.display(), "is gone").advise("run the sweep, which makes it again")
        })
    }
}

/// Resolves the symbolic links in the part of the absolute `path` that exists.
fn without_links(path: &Path) -> PathBuf {
    for ancestor in path.ancestors() {
        if let Ok(resolved) = fs::canonicalize(ancestor)
            && let Ok(rest) = path.strip_prefix(ancestor)
        {
            return resolved.components().chain(rest.components()).collect();
        }
    }
    path.into()
}

/// Lists what is in `folder`, or nothing if it cannot be read.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    match fs::read_dir(folder) {
        Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
        Err(_) => Vec::new(),
    }
}
