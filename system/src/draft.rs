//! Writes a file as a draft: a temporary file beside its target, which takes the target's name in one
//! step. So nobody ever sees half a file.

use std::collections::LinkedList;
use std::ffi::CString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::fs::{Mode, OFlags};
use tempfile::TempPath;

use crate::error::{FileError, cannot_write};

/// The usual mode of a new file, before the umask.
pub(crate) const SHARED: u32 = 0o666;

/// The mode of a file that only its owner may read.
pub(crate) const OWNER_ONLY: u32 = 0o600;

/// The paths of this process's drafts, for [`abandon_drafts`].
///
/// A failed allocation takes this lock, so its holder must not allocate. That is why it is a linked
/// list: a node can be made first, and added under the lock.
static UNFINISHED: Mutex<LinkedList<CString>> = Mutex::new(LinkedList::new());

fn unfinished() -> MutexGuard<'static, LinkedList<CString>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every draft, for a process that is about to end without running its destructors.
///
/// It allocates nothing. A thread that begins or ends a draft afterwards waits for ever.
pub fn abandon_drafts() {
    let drafts = unfinished();
    for path in drafts.iter() {
        // It fails for a draft that has just taken its target's name.
        let _ = rustix::fs::unlink(path.as_c_str());
    }
    std::mem::forget(drafts);
}

/// The path of a draft. The file is removed when this is dropped.
pub(crate) struct DraftPath {
    path: TempPath,
    /// This is dropped after `path`, so that the file never exists without being listed.
    _listing: Listing,
}

impl DraftPath {
    /// Gives the draft the name `target`, in place of any file that has it.
    pub fn replace(self, target: &Path) -> io::Result<()> {
        self.path.persist(target).map_err(|failure| failure.error)
    }

    /// Gives the draft the name `target`, unless a file has it.
    pub fn place_if_vacant(self, target: &Path) -> io::Result<()> {
        self.path.persist_noclobber(target).map_err(|failure| failure.error)
    }
}

impl std::ops::Deref for DraftPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.path
    }
}

/// An entry of [`UNFINISHED`], which is taken out when this is dropped.
struct Listing {
    path: CString,
}

impl Drop for Listing {
    fn drop(&mut self) {
        unfinished().extract_if(|path| *path == self.path).for_each(drop);
    }
}

/// Creates a draft with `mode`, in the folder of `target`.
pub(crate) fn draft_of(target: &Path, mode: u32) -> io::Result<(File, DraftPath)> {
    let folder = match target.parent() {
        Some(folder) if folder != Path::new("") => folder,
        _ => Path::new("."),
    };
    // A missing folder is reported here, without the temporary name.
    fs::metadata(folder)?;
    let create = |path: &Path| create_listed(path, mode);
    let draft = tempfile::Builder::new().prefix(".pqcha-").make_in(folder, create)?;
    let ((file, listing), path) = draft.into_parts();
    Ok((file, DraftPath { path, _listing: listing }))
}

/// Creates the file and lists it in one step, as far as [`abandon_drafts`] can tell.
fn create_listed(path: &Path, mode: u32) -> io::Result<(File, Listing)> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    let mut node = LinkedList::from([path.clone()]);
    let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
    let mut drafts = unfinished();
    let file = rustix::fs::open(path.as_c_str(), flags, Mode::from_raw_mode(mode as _))?;
    drafts.append(&mut node);
    Ok((file.into(), Listing { path }))
}

/// Writes `content` to `path` in one step, and makes the folders above it.
///
/// It replaces whatever is there, so it is only for folders that are pqcha's own: the cache, and a
/// sweep's. A path that the user names needs an [`Output`](crate::Output).
pub fn write_whole(path: &Path, content: &[u8]) -> Result<(), FileError> {
    write_with_mode(path, content, SHARED)
}

/// Does what [`write_whole`] does, for a file that only its owner may read.
pub fn write_private(path: &Path, content: &[u8]) -> Result<(), FileError> {
    write_with_mode(path, content, OWNER_ONLY)
}

fn write_with_mode(path: &Path, content: &[u8], mode: u32) -> Result<(), FileError> {
    make_folder_of(path)?;
    let write = || {
        let (mut file, draft) = draft_of(path, mode)?;
        file.write_all(content)?;
        file.sync_all()?;
        draft.replace(path)
    };
    write().map_err(|error| cannot_write(path, &error))
}

/// Makes the folders above `path`.
pub(crate) fn make_folder_of(path: &Path) -> Result<(), FileError> {
    let Some(folder) = path.parent() else { return Ok(()) };
    fs::create_dir_all(folder).map_err(|error| cannot_write(folder, &error))
}
