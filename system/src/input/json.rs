//! JSON files that programs have written, and people may have edited.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::error::Category;
use serde_json::{Map, Value};

use super::settings::plain;
use super::text_file::{TextFile, check_schema};
use crate::error::FileError;

/// The largest file that is read, in MiB.
const MOST_MIB: u64 = 64;

/// The text of a file that holds one JSON object.
#[derive(Clone, Debug)]
pub struct Json {
    file: TextFile,
    /// The members of the outermost object.
    members: Map<String, Value>,
}

impl Json {
    /// Reads the file at `path`, and fails unless it holds one object.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let file = TextFile::read(path, MOST_MIB)?;
        if file.text.trim().is_empty() {
            return Err(file.error("is empty"));
        }
        let mut json = Self { file, members: Map::new() };
        json.members = json.parse()?;
        Ok(json)
    }

    /// Tells whether the object has `key`.
    pub fn has(&self, key: &str) -> bool {
        self.members.contains_key(key)
    }

    /// Fails unless the object's `schema` is from 1 to `newest`.
    pub fn check_schema(&self, newest: u32) -> Result<(), FileError> {
        let locate = |cause| self.error_at("schema", cause);
        let Some(value) = self.members.get("schema") else {
            return Err(self.file.error("missing key `schema`"));
        };
        match value.as_u64() {
            Some(schema) => check_schema(schema, newest, locate),
            None => Err(locate(format!("`schema` is {value}, and no whole number"))),
        }
    }

    /// Parses the text as a `T`. An error names its line.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, FileError> {
        serde_json::from_str(&self.file.text).map_err(|failure| self.explain(&failure))
    }

    /// Makes an error on the first line that has `key`.
    pub fn error_at(&self, key: &str, cause: impl Into<String>) -> FileError {
        match self.file.text.find(&format!("\"{key}\"")) {
            Some(offset) => self.file.error_at(offset, cause),
            None => self.file.error(cause),
        }
    }

    /// Puts the parser's `failure` into words that a reader of JSON knows.
    fn explain(&self, failure: &serde_json::Error) -> FileError {
        let message = failure.to_string();
        let cause = match message.rsplit_once(" at line ") {
            Some((without_place, _)) => plain(without_place),
            None => plain(&message),
        };
        let error = match failure.classify() {
            Category::Eof => self.file.error("the JSON ends too early").advise("was it cut short?"),
            Category::Syntax => self.file.error(format!("this is no JSON: {cause}")),
            _ => self.file.error(cause.replace("a table", "an object").replace("f64", "a number")),
        };
        error.at(failure.line() as u64)
    }
}
