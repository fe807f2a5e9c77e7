//! HLS kernels, as TaPaSCo's `kernel.json` describes them.

mod description;
mod directives;
pub mod host;
mod sources;

use std::path::{Path, PathBuf};
use std::{fs, io};

pub use description::{Described, Description};
pub use sources::Origin;

const FILE_NAME: &str = "kernel.json";

/// The `kernel.json` files that `path` stands for: itself, the one in it, or those one level down.
pub fn find(path: &Path) -> io::Result<Vec<PathBuf>> {
    if fs::metadata(path)?.is_file() {
        return Ok(vec![path.into()]);
    }
    let folders = fs::read_dir(path)?.map(|entry| entry.map(|entry| entry.path()));
    let folders = folders.chain([Ok(path.into())]).collect::<io::Result<Vec<_>>>()?;
    let candidates = folders.iter().map(|folder| folder.join(FILE_NAME));
    let mut found: Vec<_> = candidates.filter(|file| file.is_file()).collect();
    found.sort();
    Ok(found)
}

/// Whether `--core` with `path` names HLS kernels, and no manifest.
pub fn is_named_by(path: &Path) -> bool {
    if path.is_dir() {
        let has_manifest = path.join(crate::cores::manifest::FILE_NAME).exists();
        !has_manifest && find(path).is_ok_and(|found| !found.is_empty())
    } else {
        path.extension().is_some_and(|ending| ending == "json")
    }
}
