//! A TaPaSCo workspace with our kernels, RTL cores as IP, and job files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use pqcha_cores::manifest::Manifest;
use pqcha_cores::package;
use pqcha_cores::verilator::BuildError;
use pqcha_files::{FileError, cannot_read, write_whole};

use crate::jobs;
use crate::program::ToolError;
use crate::words::{WHY, path_objection};

/// What an export did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exported {
    pub written: usize,
    pub unchanged: usize,
    /// Why TaPaSCo will not work in this folder.
    pub warning: Option<String>,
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
        ("hls/LICENSE-MIT", include_str!("../LICENSE-MIT")),
        ("hls/LICENSE-APACHE", include_str!("../LICENSE-APACHE")),
    ];
    kernels
        .chain(jobs.map(|(path, text)| (Path::new("jobs").join(path), text)))
        .chain(notes.map(|(path, text)| (path.into(), text.into())))
        .collect()
}

/// Writes the workspace into `folder`, which may be one already, with `more` cores by their names as IP.
/// If a file there differs from ours, nothing is written, unless `overwrite` is set.
pub fn export(
    folder: &Path,
    more: Vec<(String, Manifest)>,
    overwrite: bool,
) -> Result<Exported, ToolError> {
    let mut cores: BTreeMap<_, _> =
        Manifest::built_in()?.iter().flat_map(package::variants).collect();
    cores.extend(more);
    let (mut all, mut imports): (Vec<_>, _) =
        (files().into_iter().map(|it| (it.0, it.1.into_bytes())).collect(), Vec::new());
    for (name, manifest) in &cores {
        let ip = package::ip(manifest, name).map_err(|error| match error {
            BuildError::File(error) => error.into(),
            BuildError::Verilog(said) => ToolError::Sources(said),
            BuildError::Tool(said) => ToolError::Tool(said),
        })?;
        imports.push(format!("tapasco import ip/{name}.zip as {}", ip.id));
        all.push((Path::new("ip").join(format!("{name}.zip")), ip.zip));
    }
    Ok(Exported { imports, ..write(folder, &all, overwrite)? })
}

fn write(
    folder: &Path,
    all: &[(PathBuf, Vec<u8>)],
    overwrite: bool,
) -> Result<Exported, FileError> {
    let (mut to_write, mut differing) = (Vec::new(), Vec::new());
    for (path, text) in all {
        let path = folder.join(path);
        match fs::read(&path) {
            Ok(there) if there == *text => continue,
            Ok(_) => differing.push(path.clone()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) if error.kind() == io::ErrorKind::NotADirectory => {
                let file = path.ancestors().find(|it| it.is_file()).unwrap_or(folder);
                return Err(FileError::new(file.display(), "is a file, where a folder has to go"));
            }
            Err(error) => return Err(cannot_read(&path, &error)),
        }
        to_write.push((path, text));
    }
    if let (Some(first), false) = (differing.first(), overwrite) {
        let others = match differing.len() - 1 {
            0 => String::new(),
            count => format!(", and so do {count} more"),
        };
        let cause = format!("differs from pqcha's file{others}; nothing was written");
        return Err(FileError::new(first.display(), cause)
            .advise("export to a new folder, or replace them with --force"));
    }
    to_write.iter().try_for_each(|(path, text)| write_whole(path, text))?;

    let whole = fs::canonicalize(folder).map_err(|error| cannot_read(folder, &error))?;
    let warning = path_objection(&whole).map(|objection| {
        format!("the path {} {objection}, and {WHY}: move the folder before use", whole.display())
    });
    Ok(Exported {
        written: to_write.len(),
        unchanged: all.len() - to_write.len(),
        warning,
        imports: Vec::new(),
    })
}
