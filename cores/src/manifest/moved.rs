//! A manifest's text again, for sources that lie elsewhere.

use std::path::PathBuf;

use pqcha_files::FileError;
use toml::{Table, Value};

use super::Manifest;

impl Manifest {
    /// With `sources`, and the parameters that it has now in place of presets. `rename` is for their strings.
    pub(crate) fn moved(
        &self,
        sources: &[PathBuf],
        rename: &dyn Fn(&str) -> String,
    ) -> Result<Table, FileError> {
        let mut table: Table = self.text.parse(1)?;
        table.retain(|key, _| !["include", "presets", "parameters", "defines"].contains(&key));
        let sources = sources.iter().map(|path| Value::from(&*path.to_string_lossy()));
        table.insert("sources".into(), Value::Array(sources.collect()));

        let given = self.overrides.iter().map(|(name, text)| {
            (name.clone(), text.parse().map_or_else(|_| Value::from(text.as_str()), Value::Integer))
        });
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
