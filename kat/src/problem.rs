//! What is wrong with a file. A reader sees only text, so its caller adds the file's name.

use std::sync::Arc;
use std::{fmt, io};

use pqcha_system::FileError;

/// A [`FileError`] that does not know its file yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Problem {
    /// The file that it is in. This is set only where a record comes from two files, and the problem
    /// is in the second.
    pub file: Option<Arc<str>>,
    pub line: Option<u64>,
    pub cause: String,
    pub hint: Option<String>,
    /// The file is sound, but not for this run. In a folder it is passed over with a note.
    pub is_foreign: bool,
}

impl Problem {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { file: None, line: None, cause: cause.into(), hint: None, is_foreign: false }
    }

    pub fn at(line: u64, cause: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::new(cause) }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Marks the file as sound, but not meant for this run.
    pub fn foreign(self) -> Self {
        Self { is_foreign: true, ..self }
    }

    /// Makes the error for the user. It names `file`, unless the problem knows its own.
    pub fn in_file(self, file: impl fmt::Display) -> FileError {
        let file = self.file.map_or_else(|| file.to_string(), |other| other.to_string());
        let mut error = FileError::new(file, self.cause);
        error.line = self.line;
        error.hint = self.hint;
        error
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Self::new(format!("cannot be read: {error}"))
    }
}

impl From<pqcha_runtime::Error> for Problem {
    fn from(error: pqcha_runtime::Error) -> Self {
        Self::new(error.to_string())
    }
}
