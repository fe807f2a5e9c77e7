//! The section `rtl` of the cache, which holds the simulators and what is known of each design.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use pqcha_system::cache::{Cache, CacheError, Digest};
use serde::Serialize;
use tempfile::TempDir;

use crate::cores::error::BuildError;

/// Trouble with the cache is the machine's, and never the fault of the user's files.
impl From<CacheError> for BuildError {
    fn from(error: CacheError) -> Self {
        Self::Tool(error.to_string())
    }
}

pub(super) fn open() -> Result<Cache, CacheError> {
    Cache::open("rtl")
}

/// Makes a folder for a tool to work in, which is removed when it is dropped.
pub(crate) fn scratch_folder() -> Result<TempDir, BuildError> {
    Ok(open()?.scratch_folder()?)
}

/// Names `content` by 24 hex digits, for the folder of a synthesis.
pub fn digest(content: &impl Serialize) -> String {
    Digest::of_json(content).abbreviated(24)
}

/// Hashes each of `files`, for the key of a synthesis.
pub fn contents(folder: &Path, files: &[PathBuf]) -> Vec<Option<Digest>> {
    Digest::of_files(folder, files)
}

/// Waits for the right to make the folder of a synthesis. Without locks, work may be done twice.
pub fn lock(path: &Path) -> io::Result<File> {
    let file = File::create(path.with_extension("lock"))?;
    let _ = file.lock();
    Ok(file)
}
