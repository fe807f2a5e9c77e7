//! HLS kernels, as TaPaSCo's `kernel.json` describes them, and their builds for the host.
//!
//! This folder may use [`cores`](crate::cores). It uses neither the virtual card, a simulation nor
//! a target.
//!
//! | Module | Job |
//! |---|---|
//! | `origin` | Reading a file from the disk, or from the kernels that the binary carries |
//! | `flags` | The compiler's flags, and the paths in them |
//! | `description` | Reading and checking a `kernel.json` |
//! | `includes` | Following `#include` lines |
//! | `directives` | Following the Tcl script of `OtherDirectives` |
//! | `files` | All files of a kernel, where they lie or gathered for a copy |
//! | `host` | Compiling a kernel's C for the host |

mod description;
mod directives;
mod files;
mod flags;
pub mod host;
mod includes;
mod origin;

use std::path::{Path, PathBuf};
use std::{fs, io};

pub use description::{Description, KernelFile};
pub use directives::ScriptFiles;
pub use origin::Origin;

use crate::cores::manifest;

const FILE_NAME: &str = "kernel.json";

/// Lists the descriptions that `path` stands for, in the order of their paths. A file stands for
/// itself, and a folder for the `kernel.json` in it and in each folder one level down.
pub fn find(path: &Path) -> io::Result<Vec<PathBuf>> {
    if fs::metadata(path)?.is_file() {
        return Ok(vec![path.into()]);
    }
    let mut found = vec![path.join(FILE_NAME)];
    for entry in fs::read_dir(path)? {
        found.push(entry?.path().join(FILE_NAME));
    }
    found.retain(|file| file.is_file());
    found.sort();
    Ok(found)
}

/// Tells whether `--core` with `path` names HLS kernels, and no manifest.
pub(crate) fn is_named_by(path: &Path) -> bool {
    if !path.is_dir() {
        return path.extension().is_some_and(|ending| ending == "json");
    }
    let has_manifest = path.join(manifest::FILE_NAME).exists();
    !has_manifest && find(path).is_ok_and(|found| !found.is_empty())
}
