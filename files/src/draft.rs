//! A temporary file beside its target, which takes the target's name in one step.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::error::{FileError, cannot_write};

/// The usual mode of a new file, before the umask.
pub(crate) const SHARED: u32 = 0o666;

/// The mode of a file that only its owner may read.
pub(crate) const OWNER_ONLY: u32 = 0o600;

/// A new file with `mode`, in the folder of `target`. It is removed when it is dropped.
pub(crate) fn draft_of(target: &Path, mode: u32) -> io::Result<NamedTempFile> {
    let folder = target.parent().filter(|folder| *folder != Path::new(""));
    let folder = folder.unwrap_or(Path::new("."));
    // A missing folder is reported here, without the temporary name.
    fs::metadata(folder)?;
    let open = |path: &Path| File::options().write(true).create_new(true).mode(mode).open(path);
    tempfile::Builder::new().prefix(".pqcha-").make_in(folder, open)
}

/// Writes `content` to `path` in one step, and makes the folders above it.
///
/// It replaces whatever is there, so it is only for folders that are pqcha's own: the cache, and a
/// sweep's. A path that the user names needs an [`Output`](crate::Output).
pub fn write_whole(path: &Path, content: &[u8]) -> Result<(), FileError> {
    write_with_mode(path, content, SHARED)
}

/// Like [`write_whole`], for a file that only its owner may read.
pub fn write_private(path: &Path, content: &[u8]) -> Result<(), FileError> {
    write_with_mode(path, content, OWNER_ONLY)
}

fn write_with_mode(path: &Path, content: &[u8], mode: u32) -> Result<(), FileError> {
    make_folder_of(path)?;
    let write = || {
        let mut draft = draft_of(path, mode)?;
        draft.as_file_mut().write_all(content)?;
        draft.as_file().sync_all()?;
        draft.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|error| cannot_write(path, &error))
}

/// Makes the folders above `path`.
pub(crate) fn make_folder_of(path: &Path) -> Result<(), FileError> {
    let Some(folder) = path.parent() else { return Ok(()) };
    fs::create_dir_all(folder).map_err(|error| cannot_write(folder, &error))
}
