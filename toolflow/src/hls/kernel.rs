//! An HLS kernel as a closed set of sources, which can be copied and hashed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use pqcha_devices::kernel::{Description, KernelFile};
use pqcha_results::CoreIdentity;
use pqcha_system::FileError;
use pqcha_system::cache::Digest;

/// The folder for the copy of a kernel's sources, within the folder where a compiler works.
pub(crate) const SOURCES: &str = "sources";

/// A kernel with every file that it reads.
pub(crate) struct Kernel {
    /// The kernel's `kernel.json`. Its paths count from the folder that `files` are put in.
    pub description: Description,
    /// The content of each file, by its path.
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    /// A digest that changes with anything that HLS sees, and not with where the sources lie.
    pub digest: String,
    /// The kernel as a result names it.
    pub identity: CoreIdentity,
}

impl Kernel {
    /// Reads all files of the kernel that `kernel_file` describes.
    pub(super) fn gather(kernel_file: &KernelFile) -> Result<Self, FileError> {
        let script_files = kernel_file.script_files()?;
        let (description, files) = kernel_file.gather(&script_files.beside)?;
        let mut file_digests = Vec::new();
        for (path, content) in &files {
            file_digests.push((path, Digest::of_bytes(content).to_string()));
        }
        for (path, digest) in &script_files.absolute {
            file_digests.push((path, digest.clone()));
        }
        let digest = Digest::of_json(&(&description, file_digests)).short();
        Ok(Self { description, files, digest, identity: kernel_file.identity() })
    }

    /// Counts the AXI masters that the kernel is certain to have.
    ///
    /// TaPaSCo gives each pointer a master. If the kernel's own directives name bundles, they may
    /// join them all, so only one is certain.
    pub fn masters(&self) -> u32 {
        let pointers = pointer_names(&self.description).count() as u32;
        let has_bundles = self.files.iter().any(|(path, content)| names_a_bundle(path, content));
        if has_bundles { pointers.min(1) } else { pointers }
    }
}

/// Lists the arguments of `kernel` that are pointers.
pub(super) fn pointer_names(kernel: &Description) -> impl Iterator<Item = &str> {
    kernel.arguments().filter(|&(_, is_pointer)| is_pointer).map(|(name, _)| name)
}

fn names_a_bundle(path: &Path, content: &[u8]) -> bool {
    let is_script = path.extension().is_some_and(|ending| ending == "tcl");
    is_script && String::from_utf8_lossy(content).contains("-bundle")
}
