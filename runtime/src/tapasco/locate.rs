//! Finds the user's libtapasco.

use std::env;
use std::path::{Path, PathBuf};

use crate::Error;

/// The environment variable that names the library, or its folder.
const LIBRARY_VARIABLE: &str = "PQCHA_LIBTAPASCO";

/// The library's file names, the preferred one first.
const FILE_NAMES: [&str; 2] = ["libtapasco.so", "libtapasco.a"];

/// The folders in which `tapasco-build-libs` leaves the library, relative to the workspace.
const WORKSPACE_FOLDERS: [&str; 3] =
    ["build/install/usr/local/lib", "build/install/usr/local/lib64", "build/libtapasco"];

const SYSTEM_FOLDERS: [&str; 4] = ["/usr/local/lib", "/usr/local/lib64", "/usr/lib", "/usr/lib64"];

/// Returns the library that `PQCHA_LIBTAPASCO` names. Without that variable, it returns the library of
/// the TaPaSCo workspace, or else the system's.
pub(super) fn locate() -> Result<PathBuf, Error> {
    if let Some(path) = path_from_variable(LIBRARY_VARIABLE) {
        return named_library(path);
    }
    let workspace = path_from_variable("TAPASCO_WORK_DIR");
    let mut folders = Vec::new();
    if let Some(workspace) = &workspace {
        folders.extend(WORKSPACE_FOLDERS.map(|folder| workspace.join(folder)));
    }
    folders.extend(SYSTEM_FOLDERS.map(PathBuf::from));
    folders.push(PathBuf::from(format!("/usr/lib/{}-linux-gnu", env::consts::ARCH)));

    let library = folders.iter().find_map(|folder| library_in(folder));
    library.ok_or_else(|| not_found(workspace.as_deref()))
}

/// Reads a path from the environment. An empty variable counts as unset.
fn path_from_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Returns the library at `path`, which the user has given as a file or as a folder.
fn named_library(path: PathBuf) -> Result<PathBuf, Error> {
    if path.is_file() {
        return Ok(path);
    }
    library_in(&path).ok_or_else(|| {
        Error::Device(format!(
            "{LIBRARY_VARIABLE} is {}, but no libtapasco is there\n  \
             set it to libtapasco.a, libtapasco.so or their folder",
            path.display()
        ))
    })
}

fn library_in(folder: &Path) -> Option<PathBuf> {
    FILE_NAMES.iter().map(|name| folder.join(name)).find(|path| path.is_file())
}

fn not_found(workspace: Option<&Path>) -> Error {
    let places = match workspace {
        Some(folder) => format!("in the workspace {} or on the system", folder.display()),
        None => "on the system".to_owned(),
    };
    let advice = match workspace {
        Some(_) => "run `tapasco-build-libs` there",
        None => "source `tapasco-setup.sh` of a workspace in which `tapasco-build-libs` has run",
    };
    Error::Device(format!(
        "libtapasco was not found {places}\n  {advice}, or set {LIBRARY_VARIABLE} to the library"
    ))
}
