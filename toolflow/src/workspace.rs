//! The exported workspace that a sweep file lies in. Its copies of our cores and kernels are there
//! to be edited, so they take the place of those in the binary.

use std::fs;
use std::path::{Path, PathBuf};

use pqcha_devices::cores::manifest::{FILE_NAME, Manifest};
use pqcha_system::FileError;

/// Every core in a workspace is built on this file.
const SIGN: &str = "rtl/axi/control_registers.sv";

pub(crate) struct Workspace(PathBuf);

impl Workspace {
    /// The nearest workspace that holds `file`.
    pub fn around(file: &Path) -> Option<Self> {
        let file = fs::canonicalize(file).ok()?;
        let folder = file.ancestors().find(|folder| folder.join(SIGN).is_file())?;
        Some(Self(folder.into()))
    }

    /// The workspace's copy of our core `ours`.
    pub fn core(&self, ours: Manifest) -> Result<Manifest, FileError> {
        let copy = self.0.join("rtl").join(&ours.pe.name).join(FILE_NAME);
        // Copies that nobody has edited are the same design, and ours need no Verilator.
        if copy.is_file() && self.has_edited_rtl() { Manifest::find(&copy) } else { Ok(ours) }
    }

    fn has_edited_rtl(&self) -> bool {
        let mut rtl = pqcha_kernels::SOURCES.iter().filter(|(path, _)| path.starts_with("rtl/"));
        rtl.any(|(path, text)| {
            !fs::read(self.0.join(path)).is_ok_and(|copy| copy == text.as_bytes())
        })
    }

    /// The workspace's `kernel.json` for our kernel `name`.
    pub fn kernel(&self, name: &str) -> Option<PathBuf> {
        Some(self.0.join("kernel").join(name).join("kernel.json")).filter(|path| path.is_file())
    }
}
