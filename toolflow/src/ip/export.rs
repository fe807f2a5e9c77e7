//! A TaPaSCo workspace with our kernels, RTL cores as IP, and job files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use pqcha_devices::cores::manifest::Manifest;
use pqcha_devices::cores::words::{WHY, path_objection};
use pqcha_devices::cores::{input_files, package};
use pqcha_system::{OutputKind, Planned, Privacy, Protection, Recognition, cannot_read, write_set};

use crate::ip::jobs;
use crate::tools::work_folder::ToolError;

/// What an export did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exported {
    pub written: usize,
    pub unchanged: usize,
    /// Why TaPaSCo will not work in this folder.
    pub warning: Option<String>,
    /// Which headers and data files have gone into each zip.
    pub notes: Vec<String>,
    /// The command for each zip.
    pub imports: Vec<String>,
}

/// Each file of the workspace. TaPaSCo looks for `kernel/<name>/kernel.json`, and no deeper.
fn files() -> Vec<(PathBuf, String)> {
    let kernels = pqcha_kernels::SOURCES.iter().map(|&(path, text)| {
        (
            path.strip_prefix("pe/").map_or(path.into(), |pe| Path::new("kernel").join(pe)),
            text.into(),
        )
    });
    let jobs = jobs::files(Some("../kernel")).into_iter();
    let notes = [
        ("jobs/README.md", include_str!("workspace.md")),
        ("hls/LICENSE-MIT", include_str!("../../LICENSE-MIT")),
        ("hls/LICENSE-APACHE", include_str!("../../LICENSE-APACHE")),
    ];
    kernels
        .chain(jobs.map(|(path, text)| (Path::new("jobs").join(path), text)))
        .chain(notes.map(|(path, text)| (path.into(), text.into())))
        .collect()
}

/// People edit the sources and the job files, so only the ledger can tell an earlier export's.
const EXPORTED: OutputKind = OutputKind {
    name: "file from `pqcha export`",
    privacy: Privacy::Public,
    recognition: Recognition::ByLedger,
};

/// Writes the workspace into `folder`, which may be one already, with `more` cores by their names
/// as IP. If a file there may not be replaced, nothing is written.
pub fn export(
    folder: &Path,
    more: Vec<(String, Manifest)>,
    protection: Protection,
) -> Result<Exported, ToolError> {
    let protection = protection.with_inputs(more.iter().flat_map(|(_, core)| input_files(core)));
    let mut cores: BTreeMap<_, _> =
        Manifest::built_in()?.iter().flat_map(package::variants).collect();
    cores.extend(more);

    let mut all = Vec::new();
    for (path, text) in files() {
        let path = folder.join(path);
        // A core that is packaged from the workspace's own `rtl/` keeps its sources.
        if !protection.is_input(&path) {
            all.push(Planned { path, kind: EXPORTED, content: text.into() });
        }
    }
    let mut imports = Vec::new();
    let mut notes = Vec::new();
    for (name, manifest) in &cores {
        let ip = package::ip(manifest, name)?;
        let zip = format!("ip/{name}.zip");
        imports.push(format!("tapasco import {zip} as {}", ip.id));
        if !ip.unlisted.is_empty() {
            notes.push(format!(
                "beside its Verilog sources, {zip} holds {}",
                ip.unlisted.join(", ")
            ));
        }
        let kind = OutputKind { privacy: ip.privacy, ..EXPORTED };
        all.push(Planned { path: folder.join(zip), kind, content: ip.zip });
    }
    let written = write_set(&all, &protection)?;

    let whole = fs::canonicalize(folder).map_err(|error| cannot_read(folder, &error))?;
    let warning = path_objection(&whole).map(|objection| {
        format!("the path {} {objection}, and {WHY}: move the folder before use", whole.display())
    });
    Ok(Exported { written, unchanged: all.len() - written, warning, notes, imports })
}
