//! What an HLS compiler has made of a kernel.

use std::collections::BTreeMap;
use std::fs::{self, DirEntry};

use pqcha_results::PartialArea;
use pqcha_system::cache::Digest;
use pqcha_system::{FileError, cannot_read};

/// The Verilog of a PE, and what its manifest and its record must say.
pub(super) struct Product {
    /// The name of the top module.
    pub top: String,
    /// The content of each Verilog file and ROM file, by its name.
    pub files: BTreeMap<String, Vec<u8>>,
    /// Further lines for the manifest.
    pub manifest_lines: Vec<String>,
    /// The compiler's guess at the area.
    pub estimate: PartialArea,
}

impl Product {
    /// Returns a digest that changes with any byte that the compiler has given.
    pub fn digest(&self) -> Digest {
        Digest::of_json(&(self.file_digests(), self.estimate))
    }

    pub fn file_digests(&self) -> BTreeMap<String, Digest> {
        self.files.iter().map(|(name, content)| (name.clone(), Digest::of_bytes(content))).collect()
    }
}

/// Reads a file that a compiler has written. Returns its name and its content.
pub(super) fn read_file(entry: &DirEntry) -> Result<(String, Vec<u8>), FileError> {
    let path = entry.path();
    let content = fs::read(&path).map_err(|error| cannot_read(&path, &error))?;
    Ok((entry.file_name().display().to_string(), content))
}
