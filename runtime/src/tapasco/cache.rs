//! Finds the user's cache folder for pqcha.

use std::env;
use std::fs::{self, DirBuilder};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::PathBuf;

const OWNER_ONLY: u32 = 0o700;
const WRITABLE_BY_GROUP_OR_OTHERS: u32 = 0o022;

/// Returns pqcha's cache folder, and creates it if it is missing. It is `$XDG_CACHE_HOME/pqcha`, or
/// else `~/.cache/pqcha`.
///
/// Returns `None` if the folder cannot be created. Code is loaded from the cache, so the result is also
/// `None` if another user may write to the folder.
pub fn cache() -> Option<PathBuf> {
    let folder = cache_home()?.join("pqcha");
    DirBuilder::new().recursive(true).mode(OWNER_ONLY).create(&folder).ok()?;
    let mode = fs::metadata(&folder).ok()?.mode();
    if mode & WRITABLE_BY_GROUP_OR_OTHERS != 0 {
        return None;
    }
    Some(folder)
}

/// Returns the folder that holds all of the user's caches. A relative path is ignored.
fn cache_home() -> Option<PathBuf> {
    if let Some(folder) = env::var_os("XDG_CACHE_HOME").map(PathBuf::from)
        && folder.is_absolute()
    {
        return Some(folder);
    }
    let home = env::home_dir().filter(|home| home.is_absolute())?;
    Some(home.join(".cache"))
}
