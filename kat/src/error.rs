//! Why a file cannot be used: where, what, and what to do about it.

use std::sync::Arc;
use std::{fmt, io};

/// A [`FileError`] that does not know its file yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Problem {
    /// Set where a record comes from two files, and this is about the second.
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

    pub fn foreign(self) -> Self {
        Self { is_foreign: true, ..self }
    }

    pub fn in_file(self, file: impl fmt::Display) -> FileError {
        let file = self.file.map_or_else(|| file.to_string(), |other| other.to_string());
        FileError { file, line: self.line, cause: self.cause, hint: self.hint }
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Self::new(format!("cannot be read: {error}"))
    }
}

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

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line}: {}", printable(&self.file), printable(&self.cause))?;
        self.hint.iter().try_for_each(|hint| write!(f, "\n  {}", printable(hint)))
    }
}

impl std::error::Error for FileError {}

/// `text` with escapes for every character that a terminal would obey or XML would refuse.
pub fn printable(text: &str) -> String {
    let active = |c: char| {
        let invisible = matches!(c, '\u{200b}'..='\u{200f}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
        let direction = matches!(c, '\u{61c}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        c.is_control() || invisible || direction
    };
    text.chars()
        .map(|c| if active(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

/// The start of a text from a file, for a message.
pub(crate) fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(32).collect();
    format!("`{start}{}`", if start.len() < text.len() { "..." } else { "" })
}
