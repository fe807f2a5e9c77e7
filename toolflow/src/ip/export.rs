//! Writes a TaPaSCo workspace with our kernels, RTL cores as IP, and job files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use pqcha_devices::cores::manifest::Manifest;
use pqcha_devices::cores::words::{UNQUOTED_IN_TAPASCO, path_objection};
use pqcha_devices::cores::{input_files, package};
use pqcha_system::{
    FileError, Hint, OutputKind, Planned, Privacy, Protection, Recognition, cannot_read, write_set,
};

use super::{examples, tapasco_jobs};
use crate::error::ToolError;

/// People edit the sources and the job files, so only the ledger can tell that a file is from an
/// earlier export.
const EXPORTED: OutputKind = OutputKind {
    name: "file from `pqcha export`",
    privacy: Privacy::Public,
    recognition: Recognition::ByLedger,
};

/// The path and the text of each file that is for people to read.
const NOTICES: [(&str, &str); 3] = [
    ("jobs/README.md", include_str!("workspace.md")),
    ("hls/LICENSE-MIT", include_str!("../../LICENSE-MIT")),
    ("hls/LICENSE-APACHE", include_str!("../../LICENSE-APACHE")),
];

/// What an export has done.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exported {
    /// How many files were written.
    pub written: usize,
    /// How many files were there already, with the right content.
    pub unchanged: usize,
    /// Why TaPaSCo will not work in this folder, if it will not.
    pub warning: Option<String>,
    /// Which headers, data files and adapters have gone into each zip.
    pub notes: Vec<String>,
    /// For each zip, the command that imports it into TaPaSCo.
    pub imports: Vec<String>,
}

/// Writes the workspace into `folder`, which may be one already. It gets IP for our cores, and for
/// each of `users_cores` under the name that comes with it.
///
/// If one file in the folder may not be replaced, nothing is written.
pub fn export(
    folder: &Path,
    users_cores: Vec<(String, Manifest)>,
    protection: Protection,
) -> Result<Exported, ToolError> {
    let inputs = users_cores.iter().flat_map(|(_, core)| input_files(core));
    let protection = protection.with_inputs(inputs);
    let mut cores: BTreeMap<_, _> =
        Manifest::built_in()?.iter().flat_map(package::variants).collect();
    cores.extend(users_cores);

    let mut files = Vec::new();
    for (path, text) in text_files() {
        let path = folder.join(path);
        // A core that is packaged from the workspace's own `rtl/` keeps its sources.
        if !protection.is_input(&path) {
            files.push(Planned { path, kind: EXPORTED, content: text.into() });
        }
    }

    let mut imports = Vec::new();
    let mut notes = Vec::new();
    for (name, manifest) in &cores {
        let ip = package::ip(manifest, name)?;
        let zip = format!("ip/{name}.zip");
        imports.push(format!("tapasco import {zip} as {}", ip.id));
        if ip.has_adapter {
            let manifest = folder.join(format!("adapted/{name}/core.toml"));
            let init = Hint::new("core init").operand(folder.join(&zip).display());
            notes.push(format!(
                "{zip} has an adapter around the core; to test the two together, run {}, and then {}",
                init.option("-o", manifest.display()),
                Hint::new("kat").option("--core", manifest.display())
            ));
        }
        if !ip.unlisted.is_empty() {
            let unlisted = ip.unlisted.join(", ");
            notes.push(format!("beside its Verilog sources, {zip} holds {unlisted}"));
        }
        let kind = OutputKind { privacy: ip.privacy, ..EXPORTED };
        files.push(Planned { path: folder.join(zip), kind, content: ip.zip });
    }

    let written = write_set(&files, &protection)?;
    let unchanged = files.len() - written;
    Ok(Exported { written, unchanged, warning: path_warning(folder)?, notes, imports })
}

/// Returns the path and the text of each file in a workspace's `jobs/`, which are also those of the
/// repository's `tapasco-jobs/`. The sweep files among them take their kernels from the folder
/// `kernels`, or else from pqcha.
pub fn job_files(kernels: Option<&str>) -> Vec<(String, String)> {
    [tapasco_jobs::files(), examples::files(kernels)].concat()
}

/// Returns the path and the text of each file of the workspace, apart from the IP.
fn text_files() -> Vec<(PathBuf, String)> {
    let mut files = Vec::new();
    for &(path, text) in pqcha_kernels::SOURCES {
        let path = match path.strip_prefix("pe/") {
            // TaPaSCo looks for `kernel/<name>/kernel.json`, and no deeper.
            Some(kernel_file) => Path::new("kernel").join(kernel_file),
            None => path.into(),
        };
        files.push((path, text.into()));
    }
    for (path, text) in job_files(Some("../kernel")) {
        files.push((Path::new("jobs").join(path), text));
    }
    for (path, text) in NOTICES {
        files.push((path.into(), text.into()));
    }
    files
}

/// Says why TaPaSCo cannot work in `folder`, if its path has a character that TaPaSCo mishandles.
fn path_warning(folder: &Path) -> Result<Option<String>, FileError> {
    let path = fs::canonicalize(folder).map_err(|error| cannot_read(folder, &error))?;
    Ok(path_objection(&path).map(|objection| {
        format!(
            "the path {} {objection}, and {UNQUOTED_IN_TAPASCO}: move the folder before use",
            path.display()
        )
    }))
}
