//! Locks that tell who holds them, and that end with their process, however that ends.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{process, thread};

use pqcha_system::{FileError, cannot_write};

/// The pause between two tries to get a lock.
const RETRY_PAUSE: Duration = Duration::from_millis(50);

/// A locked file, which is released when this is dropped.
pub(crate) struct Lock {
    _file: File,
}

impl Lock {
    /// Locks the file at `path`. Returns `None` if another process still has it after `patience`. A
    /// file system without locks grants every one.
    pub(super) fn take(path: &Path, patience: Duration) -> Result<Option<Self>, FileError> {
        let unwritable = |error| cannot_write(path, &error);
        let mut file = File::options().create(true).append(true).open(path).map_err(unwritable)?;
        let deadline = Instant::now() + patience;
        while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            if Instant::now() >= deadline {
                return Ok(None);
            }
            thread::sleep(RETRY_PAUSE);
        }
        file.set_len(0).map_err(unwritable)?;
        writeln!(file, "{}", this_process()).map_err(unwritable)?;
        Ok(Some(Self { _file: file }))
    }

    /// Names the process that has the lock at `path`, if one does.
    pub(super) fn holder(path: &Path) -> Option<String> {
        let file = File::open(path).ok()?;
        if !matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)) {
            return None;
        }
        Some(fs::read_to_string(path).unwrap_or_default().trim().to_owned())
    }
}

fn this_process() -> String {
    let id = process::id();
    match fs::read_to_string("/proc/sys/kernel/hostname") {
        Ok(host) => format!("process {id} on {}", host.trim()),
        Err(_) => format!("process {id}"),
    }
}
