//! Why a file cannot be used: where, what, and what to do about it.

use std::path::Path;
use std::{fmt, io};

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

#[doc(hidden)]
impl FileError {
    pub fn new(file: impl fmt::Display, cause: impl Into<String>) -> Self {
        Self { file: file.to_string(), line: None, cause: cause.into(), hint: None }
    }

    pub fn at(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn advise(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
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
pub fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(32).collect();
    format!("`{start}{}`", if start.len() < text.len() { "..." } else { "" })
}

/// The system's `error`, about `path`.
pub fn cannot_read(path: &Path, error: &io::Error) -> FileError {
    FileError::new(path.display(), format!("cannot be read: {error}"))
}

/// The system's `error`, about `path`.
pub fn cannot_write(path: &Path, error: &io::Error) -> FileError {
    FileError::new(path.display(), format!("cannot be written: {error}"))
}
