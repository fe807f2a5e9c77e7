//! Where a core lies for which a manifest is drafted.

use std::path::{Path, PathBuf};

use pqcha_system::FileError;

/// The three paths of one core's folder.
pub(super) struct Location<'a> {
    /// The folder or the archive as the user has named it. Messages use this.
    pub as_given: &'a Path,
    /// The folder in which the files can be read. For an archive it is a temporary one.
    pub on_disk: &'a Path,
    /// The way to the files from the folder of the draft. The draft's paths begin with this.
    pub from_manifest: &'a Path,
}

impl Location<'_> {
    /// Returns the path within the core's folder of `file`, which is a path on the disk.
    pub fn within<'a>(&self, file: &'a Path) -> &'a Path {
        file.strip_prefix(self.on_disk).unwrap_or(file)
    }

    /// Returns `file` as a message names it.
    pub fn shown(&self, file: &Path) -> PathBuf {
        self.as_given.join(self.within(file))
    }

    /// Returns `file` as the draft names it.
    pub fn in_manifest(&self, file: &Path) -> PathBuf {
        self.from_manifest.join(self.within(file))
    }

    /// Makes an error about the folder or the archive as a whole.
    pub fn error(&self, cause: impl Into<String>) -> FileError {
        FileError::new(self.as_given.display(), cause)
    }
}
