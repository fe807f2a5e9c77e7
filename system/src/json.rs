//! JSON files that programs have written, and people may have edited.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::error::Category;
use serde_json::{Map, Value};

use crate::decode::decode;
use crate::error::{FileError, cannot_read};
use crate::settings::plain;

const MOST_BYTES: u64 = 64 << 20;

/// The text of a file that holds one JSON object.
#[derive(Clone, Debug)]
pub struct Json {
    path: PathBuf,
    text: String,
    top: Map<String, Value>,
}

impl Json {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let mut text = String::new();
        File::open(path)
            .and_then(decode)
            .and_then(|input| input.take(MOST_BYTES + 1).read_to_string(&mut text))
            .map_err(|error| cannot_read(path, &error))?;
        if text.len() as u64 > MOST_BYTES {
            return Err(FileError::new(path.display(), "is above 64 MiB: is it the right file?"));
        } else if text.trim().is_empty() {
            return Err(FileError::new(path.display(), "is empty"));
        }
        let unread = Self { path: path.into(), text, top: Map::new() };
        Ok(Self { top: unread.parse()?, ..unread })
    }

    /// Whether the object has `key`.
    pub fn has(&self, key: &str) -> bool {
        self.top.contains_key(key)
    }

    /// Fails unless its `schema` is from 1 to `newest`.
    pub fn check_schema(&self, newest: u32) -> Result<(), FileError> {
        match self.top.get("schema") {
            Some(it) if it.as_u64().is_some_and(|it| (1..=newest.into()).contains(&it)) => Ok(()),
            Some(it) if !it.is_u64() => {
                Err(self.error_at("schema", format!("`schema` is {it}, and no whole number")))
            }
            Some(it) => {
                let cause = format!("schema {it} is unknown: this pqcha reads up to {newest}");
                Err(self.error_at("schema", cause).advise("install a newer pqcha"))
            }
            None => Err(FileError::new(self.path.display(), "missing key `schema`")),
        }
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, FileError> {
        serde_json::from_str(&self.text).map_err(|failure| {
            let text = failure.to_string();
            let cause = plain(text.rsplit_once(" at line ").map_or(&text, |it| it.0));
            let error =
                |cause| FileError::new(self.path.display(), cause).at(failure.line() as u64);
            match failure.classify() {
                Category::Eof => {
                    error("the JSON ends too early".into()).advise("was it cut short?")
                }
                Category::Syntax => error(format!("this is no JSON: {cause}")),
                _ => error(cause.replace("a table", "an object").replace("f64", "a number")),
            }
        })
    }

    /// An error on the first line that has `key`.
    pub fn error_at(&self, key: &str, cause: impl Into<String>) -> FileError {
        let line = self.text.lines().position(|line| line.contains(&format!("\"{key}\"")));
        FileError {
            line: line.map(|it| it as u64 + 1),
            ..FileError::new(self.path.display(), cause)
        }
    }
}
