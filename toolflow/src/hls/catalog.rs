//! The kernels that can be named: ours, and those that a user adds.

use std::collections::BTreeMap;
use std::fs;
use std::path::{self, Path, PathBuf};

use pqcha_devices::kernel::{KernelFile, Origin};
use pqcha_system::{FileError, cannot_read};
use serde_json::Value;

use super::kernel::Kernel;
use crate::ip::workspace::Workspace;

/// The cause for a folder that was said to hold kernels, and holds none.
pub(crate) const NO_KERNEL_IN_FOLDER: &str = "has no kernel.json, in it or one folder down";

/// Kernels by their names. A user's kernel hides ours of the same name.
pub(crate) struct Catalog {
    /// A description that cannot be read keeps its error until the kernel is asked for. So an
    /// unfinished kernel stops only the sweeps that name it.
    entries: BTreeMap<String, Result<KernelFile, FileError>>,
}

impl Catalog {
    /// Makes the catalog of our own kernels.
    pub fn built_in() -> Result<Self, FileError> {
        let mut entries = BTreeMap::new();
        for (path, _) in pqcha_kernels::SOURCES {
            let path = Path::new("/").join(path);
            if path.ends_with("kernel.json") {
                let kernel_file = KernelFile::read(Origin::BuiltIn, &path)?;
                entries.insert(kernel_file.description.name.clone(), Ok(kernel_file));
            }
        }
        Ok(Self { entries })
    }

    /// Adds the user's `kernel.json` at `path`. Fails if another of the user's has the same name.
    pub fn add(&mut self, path: &Path) -> Result<(), FileError> {
        let kernel_file = match KernelFile::read(Origin::Disk, &absolute(path)?) {
            Ok(kernel_file) => kernel_file,
            Err(error) => {
                let Some(name) = name_of_unfinished(path) else { return Err(error) };
                self.entries.insert(name, Err(error));
                return Ok(());
            }
        };
        let name = kernel_file.description.name.clone();
        if let Some(Ok(earlier)) = self.entries.get(&name)
            && earlier.origin == Origin::Disk
            && earlier.path != kernel_file.path
        {
            let cause = format!("`{name}` is also the name of {}", earlier.path.display());
            return Err(kernel_file.error(&name, cause));
        }
        self.entries.insert(name, Ok(kernel_file));
        Ok(())
    }

    /// Takes the copies in `workspace` in place of those of our kernels that no other kernel hides.
    pub fn take_copies(&mut self, workspace: &Workspace) {
        for (name, entry) in &mut self.entries {
            let is_ours =
                entry.as_ref().is_ok_and(|kernel_file| kernel_file.origin == Origin::BuiltIn);
            if is_ours && let Some(copy) = workspace.kernel(name) {
                *entry = KernelFile::read(Origin::Disk, &copy);
            }
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.entries.contains_key(name)
    }

    /// Reads the sources of the kernel `name`. Returns `None` if there is no such kernel.
    pub fn load(&self, name: &str) -> Result<Option<Kernel>, FileError> {
        match self.entries.get(name) {
            Some(Ok(kernel_file)) => Kernel::gather(kernel_file).map(Some),
            Some(Err(error)) => Err(error.clone()),
            None => Ok(None),
        }
    }
}

/// Reads the sources of the kernel that the `kernel.json` at `path` describes.
pub(super) fn load_file(path: &Path) -> Result<Kernel, FileError> {
    Kernel::gather(&KernelFile::read(Origin::Disk, &absolute(path)?)?)
}

fn absolute(path: &Path) -> Result<PathBuf, FileError> {
    path::absolute(path).map_err(|error| cannot_read(path, &error))
}

/// Reads the name from a `kernel.json` whose other keys are wrong or missing.
fn name_of_unfinished(path: &Path) -> Option<String> {
    let json: Value = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
    json["Name"].as_str().map(String::from)
}
