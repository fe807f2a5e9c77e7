//! Finds the user's libtapasco.

use std::env;
use std::path::{Path, PathBuf};

use crate::Error;

const VARIABLE: &str = "PQCHA_LIBTAPASCO";

/// Where `tapasco-build-libs` leaves the library, below the workspace.
const IN_WORKSPACE: [&str; 3] =
    ["build/install/usr/local/lib", "build/install/usr/local/lib64", "build/libtapasco"];

const IN_SYSTEM: [&str; 4] = ["/usr/local/lib", "/usr/local/lib64", "/usr/lib", "/usr/lib64"];

fn in_folder(folder: &Path) -> Option<PathBuf> {
    ["libtapasco.so", "libtapasco.a"]
        .into_iter()
        .map(|name| folder.join(name))
        .find(|path| path.is_file())
}

/// What `PQCHA_LIBTAPASCO` names; without it the workspace's library, or else the system's.
pub(super) fn locate() -> Result<PathBuf, Error> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    if let Some(path) = variable(VARIABLE) {
        return path.is_file().then(|| path.clone()).or_else(|| in_folder(&path)).ok_or_else(
            || {
                Error::Device(format!(
                    "{VARIABLE} is {}, but no libtapasco is there\n  \
                 set it to libtapasco.a, libtapasco.so or their folder",
                    path.display()
                ))
            },
        );
    }
    let workspace = variable("TAPASCO_WORK_DIR");
    let multiarch = PathBuf::from(format!("/usr/lib/{}-linux-gnu", env::consts::ARCH));
    let own =
        workspace.iter().flat_map(|workspace| IN_WORKSPACE.map(|folder| workspace.join(folder)));
    let mut folders = own.chain(IN_SYSTEM.map(PathBuf::from)).chain([multiarch]);
    folders.find_map(|folder| in_folder(&folder)).ok_or_else(|| not_found(workspace.as_deref()))
}

fn not_found(workspace: Option<&Path>) -> Error {
    let place = workspace.map(|folder| format!("in the workspace {} or ", folder.display()));
    let advice = match workspace {
        Some(_) => "run `tapasco-build-libs` there",
        None => "source `tapasco-setup.sh` of a workspace in which `tapasco-build-libs` has run",
    };
    Error::Device(format!(
        "libtapasco was not found {}on the system\n  {advice}, or set {VARIABLE} to the library",
        place.unwrap_or_default()
    ))
}
