//! From what `--core` names to a manifest.

use std::ffi::OsStr;
use std::path::Path;

use pqcha_system::settings::Settings;
use pqcha_system::{FileError, Hint};

use super::{FILE_NAME, Manifest};
use crate::cores::built_in;

impl Manifest {
    /// Returns the manifests of our own cores.
    pub fn built_in() -> Result<Vec<Self>, FileError> {
        let mut manifests = Vec::new();
        for (path, text) in built_in::manifests() {
            let mut manifest = Self::parse(Settings::new(Path::new(path), text.into()))?;
            manifest.is_built_in = true;
            manifests.push(manifest);
        }
        Ok(manifests)
    }

    /// Reads what `--core` names: a manifest, a folder with one, or one of our cores. A user's
    /// manifest hides our core of the same name.
    pub fn find(path: &Path) -> Result<Self, FileError> {
        let file = if path.is_dir() { path.join(FILE_NAME) } else { path.into() };
        if !file.exists() {
            for manifest in Self::built_in()? {
                if Path::new(&manifest.pe.name) == path {
                    return Ok(manifest);
                }
            }
        }
        refuse_other_kinds(path, &file)?;
        Self::parse(Settings::read(&file)?)
    }
}

/// Fails, with advice, if `path` is something that users mistake for a manifest. `file` is where
/// the manifest would be.
fn refuse_other_kinds(path: &Path, file: &Path) -> Result<(), FileError> {
    let refuse =
        |cause: &str, advice: &str| Err(FileError::new(path.display(), cause).advise(advice));
    let ending = path.extension().and_then(OsStr::to_str).unwrap_or_default();
    if ending == "json" {
        let advice = format!("{} makes both from a kernel.json", Hint::hls([path.display()]));
        return refuse("is no manifest, and this needs Verilog", &advice);
    }
    if ["c", "h", "cpp"].contains(&ending) {
        let advice = "name the kernel.json that lists it, or that file's folder";
        return refuse("is a source, and no description of a core", advice);
    }
    let is_design_file = ["v", "sv", "zip", "xo"].contains(&ending);
    let is_folder_without_manifest = path.is_dir() && !file.exists();
    if is_design_file || is_folder_without_manifest {
        let advice = format!("{} drafts one", init_command(path, ending));
        return refuse(&format!("is no manifest, and has no {FILE_NAME}"), &advice);
    }
    Ok(())
}

/// Makes the command that drafts a manifest for the folder, Verilog file or archive at `path`.
fn init_command(path: &Path, ending: &str) -> Hint {
    let (input, folder) = match ending {
        _ if path.is_dir() => (path, path.to_owned()),
        "v" | "sv" => {
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
            let folder = folder.unwrap_or(Path::new("."));
            (folder, folder.to_owned())
        }
        _ => (path, path.with_extension("")),
    };
    Hint::new("core init").operand(input.display()).option("-o", folder.join(FILE_NAME).display())
}
