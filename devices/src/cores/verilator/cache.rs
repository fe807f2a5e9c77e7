//! Names, locks and seals in the cache, which many processes share.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use pqcha_system::{cache_folder, cannot_write};
use serde::Serialize;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::cores::error::BuildError;

pub fn digest(content: &impl Serialize) -> String {
    hex::encode(&Sha256::digest(serde_json::json!(content).to_string())[..12])
}

/// The digest of each of `files`, or nothing for one that cannot be read.
pub fn contents(folder: &Path, files: &[PathBuf]) -> Vec<Option<String>> {
    files.iter().map(|file| content(&folder.join(file)).ok()).collect()
}

fn content(file: &Path) -> io::Result<String> {
    Ok(hex::encode(Sha256::digest(fs::read(file)?)))
}

/// Waits for the right to make `path`. Without locks, work may be done twice.
pub fn lock(path: &Path) -> io::Result<File> {
    let file = File::create(path.with_extension("lock"))?;
    let _ = file.lock();
    Ok(file)
}

/// A folder for a tool to work in, which is removed when it is dropped.
pub(crate) fn scratch_folder() -> Result<TempDir, BuildError> {
    let cache = cache_folder("rtl").map_err(BuildError::Tool)?;
    let folder = tempfile::Builder::new().prefix("building-").tempdir_in(&cache);
    folder.map_err(|error| BuildError::Tool(cannot_write(&cache, &error).to_string()))
}

/// Moves the finished `draft` to `path`, and keeps its digest beside it.
pub(super) fn seal(draft: &Path, path: &Path) -> io::Result<()> {
    let digest = content(draft)?;
    fs::rename(draft, path)?;
    fs::write(path.with_extension("sha256"), digest)
}

/// Whether `path` is as it was sealed. A full disk or a crash can cut a file short, and a library
/// that is cut ends the process which loads it.
pub(super) fn is_intact(path: &Path) -> bool {
    let sealed = fs::read_to_string(path.with_extension("sha256"));
    sealed.is_ok_and(|sealed| content(path).is_ok_and(|now| now == sealed))
}
