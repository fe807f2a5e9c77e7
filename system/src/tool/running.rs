//! The programs that this process runs now, and the two ways in which a signal ends them.

use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, mem};

use pqcha_runtime::Cancel;

use super::mark::{GRACE, Mark, end_marked};
use super::start::{Process, Streams};

/// The mark of each run that has begun and not ended.
static RUNNING: Mutex<Vec<Mark>> = Mutex::new(Vec::new());

fn running() -> MutexGuard<'static, Vec<Mark>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Gives the flag that interrupts this whole process. Once it is cancelled, each [`Run`](super::Run)
/// ends its program and fails with [`Interrupted`](super::RunError::Interrupted), and none starts.
pub fn interruption() -> &'static Cancel {
    static INTERRUPTION: LazyLock<Cancel> = LazyLock::new(Cancel::default);
    &INTERRUPTION
}

/// Ends the program of every [`Run`](super::Run) with its descendants, for a process that is about to
/// exit without running its destructors. They get `grace` between SIGTERM and SIGKILL.
///
/// A thread that begins or ends a run afterwards waits for ever. So none can take its program's death
/// for a failure of the tool, and act on that.
pub fn abandon_programs(grace: Duration) {
    let marks = running();
    if !marks.is_empty() {
        end_marked(&marks, grace);
    }
    mem::forget(marks);
}

/// A process that has a mark of its own, and is known to [`abandon_programs`] until it is dropped.
pub(super) struct MarkedProcess {
    pub process: Process,
    mark: Mark,
}

impl MarkedProcess {
    /// Starts `command` and lists it in one step, as far as [`abandon_programs`] can tell.
    pub fn start(mut command: Command, streams: Streams) -> io::Result<Self> {
        let mark = Mark::unique();
        mark.put_on(&mut command);
        let mut marks = running();
        let process = Process::start(command, streams)?;
        marks.push(mark.clone());
        Ok(Self { process, mark })
    }

    /// Ends the process, if it still runs, and all that it has started.
    pub fn end_with_descendants(self) {
        end_marked(std::slice::from_ref(&self.mark), GRACE);
    }
}

impl Drop for MarkedProcess {
    fn drop(&mut self) {
        running().retain(|mark| *mark != self.mark);
    }
}
