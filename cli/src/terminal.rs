//! Results go to standard output. Errors and progress go to standard error.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish};
use pqcha_system::{FileError, Output, OutputKind, Privacy, Protection, Recognition, printable};

/// Standard output, for text that is as private as `privacy` says.
pub fn open(privacy: Privacy) -> Result<Output, FileError> {
    let kind = OutputKind { name: "text", privacy, recognition: Recognition::ByContent(|_| false) };
    Output::create(Path::new("-"), &kind, &Protection::default())
}

pub fn print(text: &str) -> Result<(), FileError> {
    let mut output = open(Privacy::Public)?;
    output.write(|out| out.write_all(text.as_bytes()))?;
    output.finish()
}

pub fn log(text: &str) {
    // With standard error closed, there is nobody left to tell.
    let _ = io::stderr().write_all(text.as_bytes());
}

pub fn note(text: &str) {
    log(&format!("note: {}\n", printable(text)));
}

pub fn error(message: &dyn std::fmt::Display) {
    log(&format!("error: {message}\n"));
}

/// A line of progress that shows only on a terminal, and goes when it is dropped.
pub fn progress() -> ProgressBar {
    let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(200));
    }
    spinner
}
