//! HLS kernels, ours or a user's, each as a closed set of sources that can be copied and hashed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use pqcha_devices::kernel::{Described, Description, Origin};
use pqcha_system::{FileError, cannot_read};
use serde_json::Value;

use crate::digest::{digest, sha256};
use crate::ip::workspace::Workspace;

/// A kernel with every file that it reads.
pub(crate) struct Kernel {
    /// Its paths count from the folder that `files` are put in.
    pub description: Description,
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    /// It changes with anything that HLS sees, and not with where the sources lie.
    pub digest: String,
}

impl Kernel {
    /// TaPaSCo gives each pointer a master. If the kernel's own directives name bundles, they may
    /// join them all, so only one is certain.
    pub fn masters(&self) -> u32 {
        let pointers = self.description.arguments().filter(|(_, is_pointer)| *is_pointer).count();
        let names_bundles = |(path, bytes): (&PathBuf, &Vec<u8>)| {
            path.extension().is_some_and(|ending| ending == "tcl")
                && String::from_utf8_lossy(bytes).contains("-bundle")
        };
        if self.files.iter().any(names_bundles) { pointers.min(1) as u32 } else { pointers as u32 }
    }

    fn gather(described: &Described) -> Result<Self, FileError> {
        let script = described.script_files()?;
        let (description, files) = described.gather(&script.beside)?;
        let mut contents: Vec<_> =
            files.iter().map(|(path, bytes)| (path, sha256(bytes))).collect();
        contents.extend(script.absolute.iter().map(|(path, digest)| (path, digest.clone())));
        Ok(Self { digest: digest(&(&description, contents)), description, files })
    }
}

/// The kernels that can be named. A user's kernel hides ours of the same name.
pub(crate) struct Catalog(BTreeMap<String, Result<Described, FileError>>);

impl Catalog {
    pub fn built_in() -> Result<Self, FileError> {
        let paths = pqcha_kernels::SOURCES.iter().map(|(path, _)| Path::new("/").join(path));
        let described = |path: PathBuf| {
            Described::read(Origin::BuiltIn, &path).map(|it| (it.description.name.clone(), Ok(it)))
        };
        paths
            .filter(|path| path.ends_with("kernel.json"))
            .map(described)
            .collect::<Result<_, _>>()
            .map(Self)
    }

    pub fn add(&mut self, path: &Path) -> Result<(), FileError> {
        let absolute = std::path::absolute(path).map_err(|error| cannot_read(path, &error))?;
        let described = match Described::read(Origin::Disk, &absolute) {
            Ok(described) => described,
            // An unfinished kernel stops only the sweeps that name it.
            Err(error) => {
                let json =
                    fs::read(path).ok().and_then(|it| serde_json::from_slice::<Value>(&it).ok());
                let name = json.as_ref().and_then(|it| it["Name"].as_str()).ok_or(error.clone())?;
                self.0.insert(name.into(), Err(error));
                return Ok(());
            }
        };
        let name = described.description.name.clone();
        let is_another = |old: &&Described| old.origin == Origin::Disk && old.path != absolute;
        if let Some(old) = self.0.get(&name).and_then(|it| it.as_ref().ok()).filter(is_another) {
            let cause = format!("`{name}` is also the name of {}", old.path.display());
            return Err(described.error(&name, cause));
        }
        self.0.insert(name, Ok(described));
        Ok(())
    }

    /// Takes the copies in `workspace` for those of our kernels that no other hides.
    pub fn take_copies(&mut self, workspace: &Workspace) {
        for (name, entry) in &mut self.0 {
            let is_ours = entry.as_ref().is_ok_and(|described| described.origin == Origin::BuiltIn);
            if let Some(copy) = workspace.kernel(name).filter(|_| is_ours) {
                *entry = Described::read(Origin::Disk, &copy);
            }
        }
    }

    /// The kernel that the `kernel.json` at `path` describes.
    pub fn single(path: &Path) -> Result<Kernel, FileError> {
        let absolute = std::path::absolute(path).map_err(|error| cannot_read(path, &error))?;
        Kernel::gather(&Described::read(Origin::Disk, &absolute)?)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Reads the sources of the kernel `name`, if there is one.
    pub fn load(&self, name: &str) -> Option<Result<Kernel, FileError>> {
        let described = self.0.get(name)?.as_ref().map_err(FileError::clone);
        Some(described.and_then(Kernel::gather))
    }
}
