//! Names and locks in the cache, which many processes share.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use sha2::{Digest, Sha256};

pub fn digest(content: &impl Serialize) -> String {
    hex::encode(&Sha256::digest(serde_json::json!(content).to_string())[..12])
}

/// The digest of each of `files`, or nothing for one that cannot be read.
pub fn contents(folder: &Path, files: &[PathBuf]) -> Vec<Option<String>> {
    let content = |file| fs::read(folder.join(file)).ok().map(|it| hex::encode(Sha256::digest(it)));
    files.iter().map(content).collect()
}

/// Waits for the right to make `path`. Without locks, work may be done twice.
pub fn lock(path: &Path) -> io::Result<File> {
    let file = File::create(path.with_extension("lock"))?;
    let _ = file.lock();
    Ok(file)
}
