//! Why a file cannot be used: where, what, and what to do about it.

use std::path::Path;
use std::{fmt, io};

use crate::quoting::printable;

/// A file that cannot be read or written, is malformed, or is of an unsupported revision.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileError {
    /// The file, as the user named it.
    pub file: String,
    /// The line, counted from 1.
    pub line: Option<u64>,
    /// What is wrong.
    pub cause: String,
    /// What to do, or what probably happened.
    pub hint: Option<String>,
}

impl FileError {
    /// Makes an error about `file` as a whole, with no line and no hint.
    pub fn new(file: impl fmt::Display, cause: impl Into<String>) -> Self {
        Self { file: file.to_string(), line: None, cause: cause.into(), hint: None }
    }

    /// Adds the line, counted from 1.
    pub fn at(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Adds a hint, which is printed on a line of its own.
    pub fn advise(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", printable(&self.file))?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", printable(&self.cause))?;
        if let Some(hint) = &self.hint {
            write!(f, "\n  {}", printable(hint))?;
        }
        Ok(())
    }
}

impl std::error::Error for FileError {}

/// Says that `path` cannot be read, with the operating system's `error` as the reason.
pub fn cannot_read(path: &Path, error: &io::Error) -> FileError {
    FileError::new(path.display(), format!("cannot be read: {error}"))
}

/// Says that `path` cannot be written, with the operating system's `error` as the reason.
pub fn cannot_write(path: &Path, error: &io::Error) -> FileError {
    FileError::new(path.display(), format!("cannot be written: {error}"))
}
