//! Where the path of an output leads.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::error::FileError;

/// Whether `path` is `-`, or any other name for where standard output goes.
pub fn is_stdout(path: &Path) -> bool {
    let is_redirected_there = || match (Handle::stdout(), Handle::from_path(path)) {
        (Ok(stdout), Ok(file)) => stdout == file,
        _ => false,
    };
    ["-", "/dev/stdout"].map(Path::new).contains(&path) || (path.is_file() && is_redirected_there())
}

/// Whether `path` is a folder, or a name that ends like one.
pub fn names_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

/// One name for the file that `path` leads to, whether or not it exists yet.
pub(super) fn resolve(path: &Path) -> PathBuf {
    let in_its_folder = || {
        let absolute = std::path::absolute(path).ok()?;
        Some(fs::canonicalize(absolute.parent()?).ok()?.join(path.file_name()?))
    };
    fs::canonicalize(path).ok().or_else(in_its_folder).unwrap_or_else(|| path.into())
}

/// Fails if two of `paths` lead to one file.
pub fn check_distinct<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<(), FileError> {
    let mut seen = HashSet::new();
    for path in paths {
        let place = if is_stdout(path) { "-".into() } else { resolve(path) };
        if !seen.insert(place) {
            let cause = "two outputs of this run would both go here";
            return Err(FileError::new(path.display(), cause).advise("give them different names"));
        }
    }
    Ok(())
}
