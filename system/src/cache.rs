//! The folders of the cache, which the user may remove at any time.

use std::fs;
use std::path::PathBuf;

/// The cache's folder `name`. The cache holds code that is run, so it must be the user's alone.
pub fn cache_folder(name: &str) -> Result<PathBuf, String> {
    let cache = pqcha_runtime::tapasco::cache()
        .ok_or("there is no cache folder that only you can write to: set XDG_CACHE_HOME")?;
    let folder = cache.join(name);
    match fs::create_dir_all(&folder) {
        Ok(()) => Ok(folder),
        Err(error) => Err(crate::cannot_write(&folder, &error).to_string()),
    }
}
