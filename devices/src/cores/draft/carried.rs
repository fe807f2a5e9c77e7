//! The manifest that IP from `pqcha export` carries with it.

use std::path::Path;

use pqcha_system::FileError;
use pqcha_system::settings::Settings;
use toml::{Table, Value};

use crate::cores::manifest::FILE_NAME;
use crate::cores::sources::files_below;

/// Its text, for a place from which `route` leads to `folder`, and its top module.
pub(super) fn manifest(folder: &Path, route: &Path) -> Result<Option<(String, String)>, FileError> {
    let components = files_below(folder, &["component.xml"]);
    let Some(path) =
        components.iter().map(|it| it.with_file_name(FILE_NAME)).find(|it| it.is_file())
    else {
        return Ok(None);
    };
    let mut table: Table = Settings::read(&path)?.parse(1)?;
    let home = route.join(path.strip_prefix(folder).unwrap_or(&path)).with_file_name("");
    for (_, paths) in
        table.iter_mut().filter(|(key, _)| ["sources", "include", "data"].contains(&key.as_str()))
    {
        for named in paths.as_array_mut().into_iter().flatten() {
            *named = named
                .as_str()
                .map_or(named.clone(), |it| Value::from(&*home.join(it).to_string_lossy()));
        }
    }
    let top = table.get("top").and_then(Value::as_str).map(String::from);
    Ok(top.map(|top| (table.to_string(), top)))
}
