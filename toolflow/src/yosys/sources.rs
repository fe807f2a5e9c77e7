//! Finds the files of a core for Yosys.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use pqcha_devices::cores::manifest::{Design, Manifest};
use pqcha_devices::cores::{BuildError, CoreFiles};
use pqcha_system::cache::Digest;
use pqcha_system::{FileError, cannot_write};

use super::links;
use crate::tools::work_folder::WorkFolder;

/// Makes an error about the core of `manifest`.
pub(crate) fn manifest_error(manifest: &Manifest, cause: impl Into<String>) -> FileError {
    FileError::new(manifest.path().display(), cause)
}

/// The files of the core that Yosys reads.
pub(crate) struct Sources {
    pub core: CoreFiles,
    /// Whether the core reads no other files. Yosys does not tell which it has read, so where
    /// Verilator cannot tell either, no result is reused.
    pub is_complete: bool,
}

impl Sources {
    /// Has Verilator find the files. If it cannot, they are those that the manifest lists.
    pub fn find(manifest: &Manifest) -> Result<Self, BuildError> {
        let verilators_error = match CoreFiles::find(manifest) {
            Ok(core) => return Ok(Self { is_complete: core.gap.is_none(), core }),
            Err(error @ BuildError::File(_)) => return Err(error),
            Err(error) => error,
        };
        match CoreFiles::listed(manifest) {
            Ok(core) => Ok(Self { core, is_complete: false }),
            Err(BuildError::Tool(_)) => Err(verilators_error),
            Err(error) => Err(error),
        }
    }

    /// Hashes the files as they are now.
    pub fn digests(&self) -> Vec<Option<Digest>> {
        Digest::of_files(&self.core.design.folder, &self.core.all())
    }

    /// Returns the real path of the core's folder. Yosys notes the place of each cell by its file's real
    /// path, so for a result that names such places, a copy elsewhere is another core.
    pub fn real_folder(&self) -> Option<OsString> {
        fs::canonicalize(self.core.design.folder.join(".")).ok().map(PathBuf::into_os_string)
    }

    /// Returns the design with the parameters and macros that Yosys is given.
    pub fn design_for_yosys(&self) -> Design {
        self.core.design_with(&links::new_names(&self.core.data))
    }

    /// Puts the links to the files into `work`.
    pub fn link_into(&self, work: &WorkFolder) -> Result<(), FileError> {
        let CoreFiles { design, data, .. } = &self.core;
        let texts = self.core.texts_with(&links::new_names(data))?;
        let further =
            if self.is_complete { Vec::new() } else { links::all_in_search_folders(design) };
        links::create(design, data, &further, &texts, work.path())
            .map_err(|error| cannot_write(work.path(), &error))
    }
}
