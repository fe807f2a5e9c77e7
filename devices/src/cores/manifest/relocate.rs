//! Writes a manifest again, for a copy of its core whose files lie elsewhere, or for a netlist of it.

use std::path::{Path, PathBuf};

use pqcha_system::FileError;
use pqcha_system::settings::Settings;
use toml::{Table, Value};

use super::keys::{self, SCHEMA};
use super::{FILE_NAME, Manifest};

/// The keys that a copy does not take over as they are written.
const REPLACED_KEYS: [&str; 8] =
    ["include", "presets", "parameters", "defines", "variables", "vhdl", "beside", "interfaces"];

impl Manifest {
    /// Returns the manifest for a copy of the core that has `sources` and `data`.
    ///
    /// The copy has no presets, but the parameters that are set by now. Each string among the
    /// parameters and macros passes through `rename`, since it may name a file.
    pub(crate) fn relocated(
        &self,
        sources: &[PathBuf],
        data: &[PathBuf],
        rename: &dyn Fn(&str) -> String,
    ) -> Result<Table, FileError> {
        let mut manifest: Table = self.text.parse(SCHEMA)?;
        manifest.retain(|key, _| !REPLACED_KEYS.contains(&key));
        insert_paths(&mut manifest, "sources", sources);
        insert_paths(&mut manifest, "data", data);

        let mut parameters = without_spans(&self.keys.parameters);
        for parameter in &self.overrides {
            parameters.insert(parameter.name.clone(), parameter.value.written().clone());
        }
        insert_values(&mut manifest, "parameters", parameters, rename);
        insert_values(&mut manifest, "defines", without_spans(&self.keys.defines), rename);
        Ok(manifest)
    }

    /// Makes `copy` name the top module `top`, which may be a wrapper. The core keeps its name.
    pub(crate) fn set_top(&self, copy: &mut Table, top: &str) {
        if copy.get("top").and_then(Value::as_str) != Some(top) {
            copy.insert("name".into(), self.pe.name.as_str().into());
            copy.insert("top".into(), top.into());
        }
    }

    /// Returns the manifest for a netlist of the core, which consists of `sources` in `folder` and has
    /// the top module `top`. A netlist has its parameters, macros and ROMs built in.
    pub fn for_netlist(
        &self,
        folder: &Path,
        top: &str,
        sources: &[PathBuf],
    ) -> Result<Self, FileError> {
        let mut manifest: Table = self.text.parse(SCHEMA)?;
        manifest.retain(|key, _| !REPLACED_KEYS.contains(&key));
        insert_paths(&mut manifest, "sources", sources);
        manifest.insert("data".into(), Value::Array(Vec::new()));
        self.set_top(&mut manifest, top);
        let text = Settings::new(&folder.join(FILE_NAME), manifest.to_string());
        Ok(Self { is_netlist: true, ..Self::parse(text)? })
    }
}

/// Sets `key` to the list of `paths`, unless there are none.
pub(super) fn insert_paths(manifest: &mut Table, key: &str, paths: &[PathBuf]) {
    if paths.is_empty() {
        return;
    }
    let strings = paths.iter().map(|path| Value::String(path.to_string_lossy().into_owned()));
    manifest.insert(key.into(), Value::Array(strings.collect()));
}

/// Sets `key` to the table of `values` with its strings renamed, unless there are no values.
fn insert_values(
    manifest: &mut Table,
    key: &str,
    mut values: Table,
    rename: &dyn Fn(&str) -> String,
) {
    if values.is_empty() {
        return;
    }
    for (_, value) in values.iter_mut() {
        if let Value::String(text) = value {
            *text = rename(text);
        }
    }
    manifest.insert(key.into(), Value::Table(values));
}

fn without_spans(values: &keys::Table<Value>) -> Table {
    values.iter().map(|(name, value)| (name.get_ref().clone(), value.clone())).collect()
}
