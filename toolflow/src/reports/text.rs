//! The text of a report, and errors that name its lines.

use std::fs;
use std::path::Path;

use pqcha_system::{FileError, cannot_read, excerpt};

/// The most lines that the header of a Vivado report has.
const HEADER_LINES: usize = 8;

/// A report's text, with its path for errors.
pub(super) struct Report<'a> {
    path: &'a Path,
    pub text: String,
}

impl<'a> Report<'a> {
    pub fn read(path: &'a Path) -> Result<Self, FileError> {
        let bytes = fs::read(path).map_err(|error| cannot_read(path, &error))?;
        Ok(Self { path, text: String::from_utf8_lossy(&bytes).replace('\r', "") })
    }

    /// Lists the lines without their margins.
    pub fn lines(&self) -> impl Iterator<Item = &str> + Clone {
        self.text.lines().map(str::trim)
    }

    /// Lists the [`lines`](Self::lines), each with its number.
    pub fn numbered_lines(&self) -> impl Iterator<Item = (u64, &str)> {
        (1..).zip(self.lines())
    }

    pub fn error(&self, line: u64, cause: impl Into<String>) -> FileError {
        FileError::new(self.path.display(), cause).at(line)
    }

    /// Makes the error for a report that ends without `what`.
    pub fn lacks(&self, what: &str) -> FileError {
        let last_line = self.lines().count().max(1) as u64;
        self.error(last_line, format!("ends without {what}"))
            .advise("was it cut short, as by a full disk or a killed run?")
    }

    /// Fails unless the report has the empty lines with which Vivado ends each text report.
    pub fn check_end(&self) -> Result<(), FileError> {
        if self.text.ends_with("\n\n\n") {
            return Ok(());
        }
        Err(self.lacks("the empty lines that close a Vivado report"))
    }

    /// Reads `text`, which stands on `line`, as a finite number. An error calls it `what`.
    pub fn number(&self, line: u64, what: &str, text: &str) -> Result<f64, FileError> {
        match text.parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(number),
            _ => Err(self.error(line, format!("{what} is {}, not a number", excerpt(text)))),
        }
    }

    /// Returns the tool that the header names, such as `Vivado v.2025.2`.
    pub fn tool(&self) -> Option<String> {
        let mut header = self.lines().take(HEADER_LINES);
        let line = header.find(|line| line.starts_with("| Tool Version"))?;
        let (_, with_build) = line.split_once(':')?;
        let tool = with_build.split(" (").next()?;
        Some(tool.trim().to_owned())
    }
}
