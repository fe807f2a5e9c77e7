//! What the Tcl scripts of the installed TaPaSCo tell about it.

use std::path::PathBuf;
use std::{env, fs};

use pqcha_system::cache::Digest;
use walkdir::WalkDir;

/// The variable in which `tapasco-setup.sh` names the folder of the scripts.
pub(crate) const SCRIPTS_VARIABLE: &str = "TAPASCO_HOME_TCL";

/// Returns the folder of the scripts, if the environment names one.
pub(crate) fn scripts_folder() -> Option<PathBuf> {
    env::var_os(SCRIPTS_VARIABLE).map(PathBuf::from)
}

/// Reads the version that TaPaSCo's `get_tapasco_version` returns, such as `2025.12`.
pub(super) fn version() -> Option<String> {
    let script = fs::read_to_string(scripts_folder()?.join("common/common.tcl")).ok()?;
    let (_, body) = script.split_once("proc get_tapasco_version")?;
    body.split('"').nth(1).map(String::from)
}

/// Lists the names of the scripts that all platforms share, such as `common_2023.2.tcl`.
pub(super) fn common_scripts() -> Vec<String> {
    let Some(folder) = scripts_folder() else { return Vec::new() };
    let Ok(entries) = fs::read_dir(folder.join("common")) else { return Vec::new() };
    entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect()
}

/// Hashes all scripts and templates, which decide what TaPaSCo has Vivado build. The version would
/// not do, since a checkout of TaPaSCo keeps it between releases.
pub(crate) fn scripts_digest() -> Option<Digest> {
    let mut digests = Vec::new();
    for entry in WalkDir::new(scripts_folder()?).sort_by_file_name() {
        let path = entry.ok()?.into_path();
        if path.extension().is_some_and(|ending| ending == "tcl" || ending == "template") {
            digests.push(Digest::of_file(&path).ok()?);
        }
    }
    Some(Digest::of_json(&digests))
}
