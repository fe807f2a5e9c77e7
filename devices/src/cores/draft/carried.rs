//! The manifest that IP from `pqcha export` carries beside its `component.xml`.

use std::path::{Path, PathBuf};

use pqcha_system::FileError;
use pqcha_system::settings::Settings;
use toml::{Table, Value};

use super::location::Location;
use crate::cores::manifest::{FILE_NAME, SCHEMA};
use crate::cores::sources::files_below;

/// The keys of a manifest that list paths.
const PATH_KEYS: [&str; 3] = ["sources", "include", "data"];

/// A manifest that came with its core.
pub(super) struct CarriedManifest {
    /// The manifest, with paths that count from the folder of the draft.
    pub text: String,
    /// The name of the top module.
    pub top: String,
}

impl CarriedManifest {
    /// Reads the manifest of the IP at `location`, if there is one and it names a top module.
    pub fn find(location: &Location) -> Result<Option<Self>, FileError> {
        let Some(path) = manifest_path(location.on_disk) else { return Ok(None) };
        let mut manifest: Table = Settings::read(&path)?.parse(SCHEMA)?;
        let Some(top) = manifest.get("top").and_then(Value::as_str).map(String::from) else {
            return Ok(None);
        };
        let folder = location.in_manifest(&path).with_file_name("");
        for key in PATH_KEYS {
            if let Some(Value::Array(paths)) = manifest.get_mut(key) {
                put_in_folder(paths, &folder);
            }
        }
        Ok(Some(Self { text: manifest.to_string(), top }))
    }
}

fn manifest_path(folder: &Path) -> Option<PathBuf> {
    let components = files_below(folder, &["component.xml"]);
    let mut candidates = components.iter().map(|component| component.with_file_name(FILE_NAME));
    candidates.find(|candidate| candidate.is_file())
}

/// Puts `folder` in front of each of `paths`.
fn put_in_folder(paths: &mut [Value], folder: &Path) {
    for path in paths {
        if let Value::String(path) = path {
            *path = folder.join(&*path).to_string_lossy().into_owned();
        }
    }
}
