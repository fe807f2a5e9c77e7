//! Tells where the path of an output leads.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::error::FileError;

/// Tells whether `path` is `-`, or any other name for where standard output goes.
pub fn is_stdout(path: &Path) -> bool {
    if path == Path::new("-") || path == Path::new("/dev/stdout") {
        return true;
    }
    let Some(file) = regular_file(path) else { return false };
    Handle::stdout().is_ok_and(|stdout| stdout == file)
}

/// Gives the identity of the regular file at `path`. Nothing else is opened, since a pipe could block.
pub(super) fn regular_file(path: &Path) -> Option<Handle> {
    if path.is_file() { Handle::from_path(path).ok() } else { None }
}

/// Tells whether `path` is a folder, or a name that ends like one.
pub fn names_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

/// Gives one name for the file that `path` leads to, whether or not it exists yet.
pub(super) fn resolve(path: &Path) -> PathBuf {
    match fs::canonicalize(path) {
        Ok(existing) => existing,
        Err(_) => in_resolved_folder(path).unwrap_or_else(|| path.into()),
    }
}

fn in_resolved_folder(path: &Path) -> Option<PathBuf> {
    let absolute = std::path::absolute(path).ok()?;
    let folder = fs::canonicalize(absolute.parent()?).ok()?;
    Some(folder.join(path.file_name()?))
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
