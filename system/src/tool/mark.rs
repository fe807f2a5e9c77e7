//! Finds and ends all that a program has started, by a mark in the environment.
//!
//! A process group would not do. TaPaSCo runs HLS under `timeout`, which makes its own, and a group's
//! number means nothing to the run that follows a killed one. So each program gets a variable in its
//! environment, which its descendants inherit. The search reads `/proc`, so on a system other than
//! Linux only the program itself is ended.

use std::collections::HashSet;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{self, Command};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};

/// How long programs get between SIGTERM and SIGKILL, to give back their licences.
pub const GRACE: Duration = Duration::from_secs(5);

/// How long a killed process is waited for. One that is stuck in the kernel may never go.
const WAIT_AFTER_KILL: Duration = Duration::from_secs(5);

/// The pause between two searches for marked processes.
const SEARCH_PAUSE: Duration = Duration::from_millis(50);

/// The variable that holds the folder of a task. A later pqcha seeks what an earlier one has left by
/// this name, so it must not change.
const TASK_VARIABLE: &str = "PQCHA_SWEEP_TASK";

/// An environment variable by which a program and its descendants are found.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Mark {
    name: String,
    value: OsString,
}

impl Mark {
    /// Makes a mark that no other run has.
    ///
    /// The name is unique, so that a pqcha which is run by another adds its mark and replaces none.
    /// The value is the time, since an earlier process may have had our id.
    pub fn unique() -> Self {
        static RUNS: AtomicU64 = AtomicU64::new(0);
        let number = RUNS.fetch_add(1, Ordering::Relaxed);
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Self {
            name: format!("PQCHA_RUN_{}_{number}", process::id()),
            value: now.as_nanos().to_string().into(),
        }
    }

    /// Makes the mark that all programs of the task in `folder` share.
    pub fn of_task(folder: &Path) -> Self {
        Self { name: TASK_VARIABLE.into(), value: folder.into() }
    }

    pub fn put_on(&self, command: &mut Command) {
        command.env(&self.name, &self.value);
    }

    /// Tells whether the mark is in `environment`, where a zero byte ends each `NAME=value`.
    fn is_in(&self, environment: &[u8]) -> bool {
        let wanted = [self.name.as_bytes(), b"=", self.value.as_bytes()].concat();
        environment.split(|&byte| byte == 0).any(|variable| variable == wanted)
    }
}

/// Ends every process on this machine that was started for the task in `folder`, even by a pqcha that
/// has been killed since. [`Run::for_task`](super::Run::for_task) makes a run part of a task.
pub fn end_task(folder: &Path) {
    end_marked(&[Mark::of_task(folder)], GRACE);
}

/// Sends SIGTERM to each process that has one of `marks`, and SIGKILL to those left after `grace`.
pub(super) fn end_marked(marks: &[Mark], grace: Duration) {
    let began = Instant::now();
    let mut asked = HashSet::new();
    while began.elapsed() < grace + WAIT_AFTER_KILL {
        let processes = marked_processes(marks);
        if processes.is_empty() {
            return;
        }
        for process in processes {
            // A signal fails only for a process that has just ended.
            if began.elapsed() >= grace {
                let _ = kill_process(process, Signal::KILL);
            } else if asked.insert(process) {
                let _ = kill_process(process, Signal::TERM);
            }
        }
        thread::sleep(SEARCH_PAUSE);
    }
}

fn marked_processes(marks: &[Mark]) -> Vec<Pid> {
    let Ok(entries) = fs::read_dir("/proc") else { return Vec::new() };
    let mut processes = Vec::new();
    for entry in entries.flatten() {
        // The environment of another user's process cannot be read, and that of a dead one is empty.
        if let Ok(id) = entry.file_name().to_string_lossy().parse()
            && let Some(process) = Pid::from_raw(id)
            && let Ok(environment) = fs::read(entry.path().join("environ"))
            && marks.iter().any(|mark| mark.is_in(&environment))
        {
            processes.push(process);
        }
    }
    processes
}
