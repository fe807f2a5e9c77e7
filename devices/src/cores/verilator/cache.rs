//! The section `rtl` of the cache, which holds the simulators and what is known of each design.

use std::path::PathBuf;

use pqcha_system::cache::{Cache, CacheError};
use pqcha_system::write_whole;
use tempfile::TempDir;

use crate::cores::error::BuildError;

/// Trouble with the cache is the machine's, and never the fault of the user's files.
impl From<CacheError> for BuildError {
    fn from(error: CacheError) -> Self {
        Self::Tool(error.to_string())
    }
}

pub(crate) fn open() -> Result<Cache, CacheError> {
    Cache::open("rtl")
}

/// Makes a folder for a tool to work in, which is removed when it is dropped.
pub(crate) fn scratch_folder() -> Result<TempDir, BuildError> {
    Ok(open()?.scratch_folder()?)
}

/// Writes each name and text of the generated `files` into one entry of `cache`, unless they are there
/// already. Returns their paths.
pub(crate) fn store(
    cache: &Cache,
    label: &str,
    files: &[(String, String)],
) -> Result<Vec<PathBuf>, BuildError> {
    let entry = cache.lock_entry(label, &files)?;
    let mut paths = Vec::new();
    for (name, text) in files {
        let path = entry.folder().join(name);
        if entry.intact_file(name).is_none() {
            write_whole(&path, text.as_bytes())?;
            entry.seal(name)?;
        }
        paths.push(path);
    }
    Ok(paths)
}
