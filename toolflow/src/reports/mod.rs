//! The reports of Vivado and of its HLS compilers, in the layouts of 2015 to 2025.
//!
//! A figure is found by its row's and column's names. A report that lacks one, or is cut short, is an
//! error: nothing defaults to zero.

mod hls;
mod timing;
mod utilization;

use std::fs;
use std::path::Path;

pub use hls::HlsEstimate;
use pqcha_system::{FileError, cannot_read, excerpt};
pub use timing::Timing;
pub use utilization::Utilization;

/// A report's text, with its name for errors.
struct Report<'a> {
    path: &'a Path,
    text: String,
}

impl<'a> Report<'a> {
    fn read(path: &'a Path) -> Result<Self, FileError> {
        let bytes = fs::read(path).map_err(|error| cannot_read(path, &error))?;
        Ok(Self { path, text: String::from_utf8_lossy(&bytes).replace('\r', "") })
    }

    /// Each line without its margins, and its number.
    fn lines(&self) -> impl Iterator<Item = (u64, &str)> + Clone {
        (1..).zip(self.text.lines().map(str::trim))
    }

    fn error(&self, line: u64, cause: impl Into<String>) -> FileError {
        FileError::new(self.path.display(), cause).at(line)
    }

    fn lacks(&self, what: &str) -> FileError {
        self.error(self.text.lines().count().max(1) as u64, format!("ends without {what}"))
            .advise("was it cut short, as by a full disk or a killed run?")
    }

    /// Vivado ends each text report with empty lines.
    fn check_end(&self) -> Result<(), FileError> {
        match self.text.ends_with("\n\n\n") {
            true => Ok(()),
            false => Err(self.lacks("the empty lines that close a Vivado report")),
        }
    }

    fn number(&self, line: u64, what: &str, text: &str) -> Result<f64, FileError> {
        let number = text.parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| self.error(line, format!("{what} is {}, not a number", excerpt(text))))
    }

    /// Such as `Vivado v.2025.2`, from the header.
    fn tool(&self) -> Option<String> {
        let (_, line) =
            self.lines().take(8).find(|(_, line)| line.starts_with("| Tool Version"))?;
        Some(line.split_once(':')?.1.split(" (").next()?.trim().to_owned())
    }
}
