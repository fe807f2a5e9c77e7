//! One entry of the cache: its lock, and the seals of its files.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use pqcha_runtime::Cancel;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{CacheError, Digest};
use crate::draft::write_whole;
use crate::error::cannot_write;

/// The pause between two tries to get a lock.
const LOCK_PAUSE: Duration = Duration::from_millis(20);

/// A folder of the cache, which no other thread or process gets until this is dropped.
///
/// Its intact files may still be read after that: they are only ever replaced in one step.
#[derive(Debug)]
pub struct Entry {
    folder: PathBuf,
    /// The locked file. Its lock ends with the process, however that ends.
    _lock: File,
}

impl Entry {
    /// Waits for the lock on `folder`. On a file system without locks, work may be done twice.
    pub(super) fn lock(
        folder: PathBuf,
        cancel: &Cancel,
        on_wait: &dyn Fn(),
    ) -> Result<Self, CacheError> {
        let mut lock_path = folder.clone();
        lock_path.as_mut_os_string().push(".lock");
        let lock = File::create(&lock_path).map_err(|error| cannot_write(&lock_path, &error))?;
        while matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
            if cancel.is_cancelled() {
                return Err(CacheError::Interrupted);
            }
            on_wait();
            thread::sleep(LOCK_PAUSE);
        }
        Ok(Self { folder, _lock: lock })
    }

    /// Gives the entry's folder, which exists once a file has been written to it. A tool whose logs
    /// should be kept can work in it.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Gives the path of the file `name`, if that file is there and matches its seal.
    pub fn intact_file(&self, name: &str) -> Option<PathBuf> {
        self.read(name)?;
        Some(self.folder.join(name))
    }

    /// Reads the file `name`, if that file is there and matches its seal.
    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        let seal = fs::read_to_string(self.seal_path(name)).ok()?;
        let content = fs::read(self.folder.join(name)).ok()?;
        let is_intact = Digest::of_bytes(&content).to_string() == seal;
        is_intact.then_some(content)
    }

    /// Reads the value that [`write_json`](Self::write_json) has stored as `name`, if it is intact.
    pub fn read_json<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&self.read(name)?).ok()
    }

    /// Stores `value` as the JSON file `name`, and seals it.
    pub fn write_json(&self, name: &str, value: &impl Serialize) -> Result<(), CacheError> {
        let path = self.folder.join(name);
        let json = serde_json::to_vec(value).map_err(|error| cannot_write(&path, &error.into()))?;
        write_whole(&path, &json)?;
        self.seal(name)?;
        Ok(())
    }

    /// Moves a `finished` file from a scratch folder into the entry as `name`, and seals it. Gives its
    /// new path.
    pub fn move_in(&self, finished: &Path, name: &str) -> Result<PathBuf, CacheError> {
        let path = self.folder.join(name);
        let unwritable = |error| cannot_write(&path, &error);
        fs::create_dir_all(&self.folder).map_err(unwritable)?;
        fs::rename(finished, &path).map_err(unwritable)?;
        self.seal(name)?;
        Ok(path)
    }

    /// Declares the file `name` finished, after a tool has written it in the entry's folder.
    pub fn seal(&self, name: &str) -> Result<(), CacheError> {
        let seal_path = self.seal_path(name);
        let unwritable = |error| cannot_write(&seal_path, &error);
        let digest = Digest::of_file(&self.folder.join(name)).map_err(unwritable)?;
        // A seal that is cut short matches nothing, so it need not be written in one step.
        fs::write(&seal_path, digest.to_string()).map_err(unwritable)?;
        Ok(())
    }

    fn seal_path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.sha256"))
    }
}
