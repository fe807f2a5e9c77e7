//! Locks that end with their process, however that ends.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use pqcha_system::{FileError, cannot_write};

pub(crate) struct Lock {
    _file: File,
}

impl Lock {
    /// `None` if it is still taken after `patience`. A file system without locks grants every one.
    pub fn take(path: &Path, patience: Duration) -> Result<Option<Self>, FileError> {
        let failed = |error| cannot_write(path, &error);
        let mut file = File::options().create(true).append(true).open(path).map_err(failed)?;
        let deadline = Instant::now() + patience;
        while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            if Instant::now() >= deadline {
                return Ok(None);
            }
            thread::sleep(Duration::from_millis(50));
        }
        let host = fs::read_to_string("/proc/sys/kernel/hostname");
        let host = host.map(|host| format!(" on {}", host.trim())).unwrap_or_default();
        file.set_len(0)
            .and_then(|()| writeln!(file, "process {}{host}", std::process::id()))
            .map_err(failed)?;
        Ok(Some(Self { _file: file }))
    }

    /// Who has the lock, if anyone does.
    pub fn holder(path: &Path) -> Option<String> {
        let is_taken =
            matches!(File::open(path).ok()?.try_lock_shared(), Err(TryLockError::WouldBlock));
        is_taken.then(|| fs::read_to_string(path).unwrap_or_default().trim().to_owned())
    }
}
