//! The JSON files that pqcha writes and reads again: those in a sweep's folder, and `hls.json`.

use std::path::Path;
use std::{fs, io};

use pqcha_system::{FileError, cannot_read, write_whole};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The version of every such file.
const SCHEMA: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    schema: u32,
    #[serde(flatten)]
    content: T,
}

/// Replaces the file at `path` in one step, unless it holds `content` already.
pub(crate) fn save(path: &Path, content: &impl Serialize) -> Result<(), FileError> {
    let text = format!("{:#}\n", json!(Versioned { schema: SCHEMA, content }));
    if has_content(path, text.as_bytes()) {
        return Ok(());
    }
    write_whole(path, text.as_bytes())
}

/// Reads what [`save`] has written. Returns `None` if there is no such file.
pub(crate) fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, FileError> {
    let bytes = match fs::read(path) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(cannot_read(path, &error)),
    };
    let with_advice =
        |error| damaged(path, &error).advise("remove it, and the next run does that step again");

    let Versioned::<Value> { schema, content } =
        serde_json::from_slice(&bytes).map_err(with_advice)?;
    if schema != SCHEMA {
        let cause = format!("has schema {schema}, and this pqcha reads {SCHEMA}");
        return Err(FileError::new(path.display(), cause).advise("install a newer pqcha"));
    }
    serde_json::from_value(content).map(Some).map_err(with_advice)
}

/// Reads the JSON that a command such as `pqcha bench` has printed to `path`.
pub(crate) fn load_document<T: DeserializeOwned>(path: &Path) -> Result<T, FileError> {
    let bytes = fs::read(path).map_err(|error| cannot_read(path, &error))?;
    serde_json::from_slice(&bytes).map_err(|error| damaged(path, &error))
}

/// Tells whether the file at `path` holds exactly `content`.
pub(crate) fn has_content(path: &Path, content: &[u8]) -> bool {
    fs::read(path).is_ok_and(|stored| stored == content)
}

fn damaged(path: &Path, error: &serde_json::Error) -> FileError {
    FileError::new(path.display(), format!("is damaged: {error}"))
}
