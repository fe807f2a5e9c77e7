//! Names and locks in the cache, which many processes share.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use sha2::{Digest, Sha256};

/// The cache's folder `name`. It holds code that is run, so it must be the user's alone.
#[doc(hidden)]
pub fn cache_folder(name: &str) -> Result<PathBuf, String> {
    #[cfg(unix)]
    if let Some(folder) = pqcha_runtime::tapasco::cache().map(|it| it.join(name))
        && fs::create_dir_all(&folder).is_ok()
    {
        return Ok(folder);
    }
    Err("there is no cache folder that only you can write to: set XDG_CACHE_HOME".into())
}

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
