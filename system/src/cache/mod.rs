//! The cache: what took long to make, kept under a digest of all that it was made from.
//!
//! Several processes may share it, and the user may remove it at any time. An [`Entry`] is a folder
//! that one thread holds at a time. Each file in it has a seal, which is its digest in a file beside
//! it, and is used only while it matches that. A full disk or a crash can cut a file short, and a
//! library that is cut ends the process which loads it.
//!
//! ```no_run
//! use pqcha_system::cache::{Cache, CacheError};
//!
//! fn count_luts(tool_version: &str, source: &str) -> Result<u64, CacheError> {
//!     let entry = Cache::open("synth")?.lock_entry("adder", &(tool_version, source))?;
//!     if let Some(luts) = entry.read_json("luts.json") {
//!         return Ok(luts);
//!     }
//!     let luts = 32; // The slow work goes here.
//!     entry.write_json("luts.json", &luts)?;
//!     Ok(luts)
//! }
//! ```
//!
//! This folder may use the drafts, and the interruption of `tool`.

mod digest;
mod entry;

use std::fs;
use std::path::{Path, PathBuf};

pub use digest::Digest;
pub use entry::Entry;
use pqcha_runtime::Cancel;
use serde::Serialize;
use tempfile::TempDir;

use crate::error::{FileError, cannot_write};
use crate::tool::interruption;

/// How many hex digits of its key's digest stand in the name of an entry.
const KEY_DIGITS: usize = 24;

/// Why the cache cannot be used. A damaged entry is no error: it counts as absent.
#[derive(Debug, thiserror::Error)]
pub enum CacheError {
    /// The cache holds code that is run, so it must be the user's alone, and no such folder exists.
    #[error("there is no cache folder that only you can write to: set XDG_CACHE_HOME")]
    NoFolder,
    /// A file or a folder of the cache cannot be written.
    #[error(transparent)]
    File(#[from] FileError),
    /// The wait for an entry that another process holds was cancelled.
    #[error("interrupted")]
    Interrupted,
}

/// One section of the cache, such as `rtl` for the simulators that Verilator builds.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// Opens the section `name` of the user's cache, and makes its folder if there is none.
    pub fn open(name: &str) -> Result<Self, CacheError> {
        let root = pqcha_runtime::tapasco::cache().ok_or(CacheError::NoFolder)?;
        Self::in_folder(root.join(name))
    }

    /// Opens a cache in `folder`, which the caller knows that nobody else can write to.
    pub fn in_folder(folder: PathBuf) -> Result<Self, CacheError> {
        fs::create_dir_all(&folder).map_err(|error| cannot_write(&folder, &error))?;
        Ok(Self { folder })
    }

    /// Gives the folder that holds the entries.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Makes a folder for a tool to work in, which is removed when it is dropped. It lies on the file
    /// system of the entries, so [`Entry::move_in`] can take a file from it in one step.
    pub fn scratch_folder(&self) -> Result<TempDir, CacheError> {
        let scratch = tempfile::Builder::new().prefix("building-").tempdir_in(&self.folder);
        scratch.map_err(|error| cannot_write(&self.folder, &error).into())
    }

    /// Takes the entry for `key`, and waits while another thread or process holds it.
    ///
    /// `key` must hold all that decides the entry's content: the digests of the sources, the options,
    /// and the versions of the tools. `label` begins the folder's name, for people who look into the
    /// cache. The process's [`interruption`] ends the wait.
    pub fn lock_entry(&self, label: &str, key: &impl Serialize) -> Result<Entry, CacheError> {
        self.lock_entry_with(label, key, interruption(), &|| {})
    }

    /// Does what [`lock_entry`](Self::lock_entry) does, but `cancel` ends the wait, and `on_wait` is
    /// called again and again during it.
    pub fn lock_entry_with(
        &self,
        label: &str,
        key: &impl Serialize,
        cancel: &Cancel,
        on_wait: &dyn Fn(),
    ) -> Result<Entry, CacheError> {
        let digest = Digest::of_json(key).abbreviated(KEY_DIGITS);
        Entry::lock(self.folder.join(format!("{label}-{digest}")), cancel, on_wait)
    }
}
