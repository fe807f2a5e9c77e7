//! A manifest's text again, for sources that lie elsewhere.

use std::path::PathBuf;

use pqcha_system::FileError;
use toml::{Table, Value};

use super::Manifest;

impl Manifest {
    /// With `sources` and `data`, and the parameters that it has now in place of presets. `rename` is for their strings.
    pub(crate) fn moved(
        &self,
        sources: &[PathBuf],
        data: &[PathBuf],
        rename: &dyn Fn(&str) -> String,
    ) -> Result<Table, FileError> {
        let mut table: Table = self.text.parse(1)?;
        table.retain(|key, _| !["include", "presets", "parameters", "defines"].contains(&key));
        for (key, paths) in [("sources", sources), ("data", data)] {
            let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
            if !paths.is_empty() {
                table.insert(
                    key.into(),
                    paths.iter().map(|path| &**path).collect::<Vec<_>>().into(),
                );
            }
        }

        let given =
            self.overrides.iter().map(|given| (given.name.clone(), given.value.written().clone()));
        let written = |values: &super::keys::Table<Value>| -> Vec<_> {
            values.iter().map(|(name, value)| (name.get_ref().clone(), value.clone())).collect()
        };
        let parameters = written(&self.keys.parameters).into_iter().chain(given).collect();
        for (key, values) in [("parameters", parameters), ("defines", written(&self.keys.defines))]
        {
            let renamed = |(name, value): (String, Value)| {
                (name, value.as_str().map(rename).map_or(value, Value::String))
            };
            let values: Table = values.into_iter().map(renamed).collect();
            table.extend((!values.is_empty()).then(|| (key.into(), values.into())));
        }
        Ok(table)
    }
}
