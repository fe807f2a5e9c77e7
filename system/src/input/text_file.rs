//! A small text file, kept whole so that an error can name its line.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::decode::decode;
use crate::error::{FileError, cannot_read};

/// The text of a TOML or JSON file.
#[derive(Clone, Debug)]
pub(super) struct TextFile {
    /// The path as the user gave it.
    pub path: PathBuf,
    /// The content, as UTF-8 with LF line ends.
    pub text: String,
}

impl TextFile {
    /// Reads the file at `path`, and refuses one that has more than `most_mib` MiB of text.
    pub fn read(path: &Path, most_mib: u64) -> Result<Self, FileError> {
        let unreadable = |error| cannot_read(path, &error);
        let most_bytes = most_mib << 20;
        let input = File::open(path).and_then(decode).map_err(unreadable)?;
        let text = io::read_to_string(input.take(most_bytes + 1)).map_err(unreadable)?;
        let file = Self { path: path.into(), text };
        if file.text.len() as u64 > most_bytes {
            return Err(file.error(format!("is above {most_mib} MiB: is it the right file?")));
        }
        Ok(file)
    }

    /// Makes an error about the file as a whole.
    pub fn error(&self, cause: impl Into<String>) -> FileError {
        FileError::new(self.path.display(), cause)
    }

    /// Makes an error about the line that holds the byte at `offset`.
    pub fn error_at(&self, offset: usize, cause: impl Into<String>) -> FileError {
        let lines_before = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        self.error(cause).at(lines_before as u64 + 1)
    }
}

/// Fails unless a file's `schema` is from 1 to `newest`. `locate` gives the cause its file and line.
pub(super) fn check_schema(
    schema: u64,
    newest: u32,
    locate: impl FnOnce(String) -> FileError,
) -> Result<(), FileError> {
    if (1..=newest.into()).contains(&schema) {
        return Ok(());
    }
    let cause = format!("schema {schema} is unknown: this pqcha reads up to {newest}");
    Err(locate(cause).advise("install a newer pqcha"))
}
