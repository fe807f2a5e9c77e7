//! Where a core lies for which a manifest is drafted.

use std::fs;
use std::path::{Path, PathBuf};

use pqcha_system::FileError;

/// The paths of one core's folder.
pub(super) struct Location<'a> {
    /// The folder, the archive or the file list as the user has named it. Messages use this.
    pub as_given: &'a Path,
    /// The real path of the folder in which the files can be read. For an archive it is a temporary one.
    pub on_disk: &'a Path,
    /// The folder beside the draft into which an archive is going to be unpacked.
    pub unpacked: Option<&'a Path>,
    /// The draft's own path, as the user has given it.
    pub manifest: &'a Path,
    /// The file list in the folder that names the sources, if the user has named one.
    pub file_list: Option<&'a Path>,
}

impl Location<'_> {
    /// Returns the path within the core's folder of `file`, which is a path on the disk.
    pub fn within<'a>(&self, file: &'a Path) -> &'a Path {
        file.strip_prefix(self.on_disk).unwrap_or(file)
    }

    /// Returns `file` as a message names it.
    pub fn shown(&self, file: &Path) -> PathBuf {
        match self.file_list {
            Some(_) => self.as_given.with_file_name(self.within(file)),
            None => self.as_given.join(self.within(file)),
        }
    }

    /// Returns `file` as the draft names it.
    pub fn in_manifest(&self, file: &Path) -> PathBuf {
        match self.unpacked {
            Some(folder) => folder.join(self.within(file)),
            None => self.for_now(file),
        }
    }

    /// Returns the way from the folder of the draft to where `file` lies now. An archive is not yet at
    /// the place that the draft names.
    pub fn for_now(&self, file: &Path) -> PathBuf {
        let folder = folder_of(self.manifest);
        let folder = fs::canonicalize(folder).unwrap_or_else(|_| folder.into());
        pathdiff::diff_paths(file, folder).unwrap_or_else(|| file.into())
    }

    /// Makes an error about the folder or the archive as a whole.
    pub fn error(&self, cause: impl Into<String>) -> FileError {
        FileError::new(self.as_given.display(), cause)
    }
}

/// Returns the folder that holds `file`, which is `.` for a bare name.
pub(super) fn folder_of(file: &Path) -> &Path {
    match file.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}
