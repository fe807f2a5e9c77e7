//! The exported workspace that a sweep file lies in. Its copies of our cores and kernels are there
//! to be edited, so they take the place of those in the binary.

use std::fs;
use std::path::{Path, PathBuf};

use pqcha_devices::cores::manifest::{FILE_NAME, Manifest};
use pqcha_system::FileError;

use crate::stored::has_content;

/// A folder is a workspace if it has the control registers, on which all our cores are built. The
/// second path is where release 0.1.0 has exported them.
const MARKER_FILES: [&str; 2] =
    ["rtl/lib/axi/pqcha_control_registers.sv", "rtl/axi/control_registers.sv"];

/// A folder that `pqcha export` has written.
pub(crate) struct Workspace {
    folder: PathBuf,
}

impl Workspace {
    /// Finds the nearest workspace that holds `file`.
    pub fn around(file: &Path) -> Option<Self> {
        let file = fs::canonicalize(file).ok()?;
        let folder = file.ancestors().find(|folder| is_workspace(folder))?;
        Some(Self { folder: folder.into() })
    }

    /// Returns the workspace's copy of `built_in`, which is one of our cores. If the workspace's RTL
    /// is the same as the binary's, it returns `built_in`, whose files are known without Verilator.
    pub fn core(&self, built_in: Manifest) -> Result<Manifest, FileError> {
        let copy = self.folder.join("rtl").join(&built_in.pe.name).join(FILE_NAME);
        if copy.is_file() && self.has_other_rtl() { Manifest::find(&copy) } else { Ok(built_in) }
    }

    /// Tells whether a source or a manifest in `rtl/` was edited, or comes from another release.
    fn has_other_rtl(&self) -> bool {
        pqcha_kernels::SOURCES
            .iter()
            .filter(|(path, _)| path.starts_with("rtl/") && !path.ends_with(".md"))
            .any(|(path, text)| !has_content(&self.folder.join(path), text.as_bytes()))
    }

    /// Returns the workspace's `kernel.json` for our kernel `name`, if it has one.
    pub fn kernel(&self, name: &str) -> Option<PathBuf> {
        let path = self.folder.join("kernel").join(name).join("kernel.json");
        path.is_file().then_some(path)
    }
}

fn is_workspace(folder: &Path) -> bool {
    MARKER_FILES.iter().any(|marker| folder.join(marker).is_file())
}

#[cfg(test)]
mod tests {
    use pqcha_system::write_whole;

    use super::*;

    #[test]
    fn a_workspace_of_the_first_release_gives_its_own_copy_of_a_core() {
        let folder = tempfile::tempdir().unwrap();
        let manifest = "name = 'sha3'\nid = 77\ntop = 'sha3_pe'\n[function.f]\n0x20 = 'n'\n";
        for (path, text) in [
            ("rtl/axi/control_registers.sv", ""),
            ("rtl/sha3/core.toml", manifest),
            ("jobs/first.toml", ""),
        ] {
            write_whole(&folder.path().join(path), text.as_bytes()).unwrap();
        }

        let workspace = Workspace::around(&folder.path().join("jobs/first.toml")).unwrap();
        let built_in = Manifest::find(Path::new("sha3")).unwrap();
        assert_eq!(workspace.core(built_in).unwrap().pe.id, 77);
    }
}
