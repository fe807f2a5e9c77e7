//! Prints results to standard output, and errors, notes and progress to standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use pqcha_results::{Document, Provenance};
use pqcha_system::{FileError, Output, OutputKind, Privacy, Protection, Recognition, printable};

use super::provenance::with_commit;

/// The time between two turns of the spinner.
const SPINNER_TICK: Duration = Duration::from_millis(200);

/// The line of a command that knows its total.
const BAR_TEMPLATE: &str = "{bar:20} {pos}/{len}, {eta} left  {wide_msg}";

/// Opens standard output for text that is as private as `privacy` says.
pub fn open_stdout(privacy: Privacy) -> Result<Output, FileError> {
    let kind = OutputKind { name: "text", privacy, recognition: Recognition::ByContent(|_| false) };
    Output::create(Path::new("-"), &kind, &Protection::default())
}

/// Writes `text` as the whole content of `output`, and finishes that.
pub fn write_text(mut output: Output, text: &str) -> Result<(), FileError> {
    output.write(|writer| writer.write_all(text.as_bytes()))?;
    output.finish()
}

/// Prints text that holds no secret to standard output.
pub fn print(text: &str) -> Result<(), FileError> {
    write_text(open_stdout(Privacy::Public)?, text)
}

/// Prints `document` to standard output, as JSON if `as_json` is set and otherwise as text.
pub fn print_document(
    document: &(impl Document + Display),
    provenance: Provenance,
    as_json: bool,
) -> Result<(), FileError> {
    let text =
        if as_json { document.to_json(&with_commit(provenance)) } else { document.to_string() };
    print(&text)
}

/// Prints `text` to standard error as it is.
pub fn log(text: &str) {
    // With standard error closed, there is nobody left to tell.
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Prints `line` and a newline to standard error.
pub fn log_line(line: &str) {
    log(&format!("{line}\n"));
}

/// Prints a note to standard error, with control characters escaped.
pub fn note(text: &str) {
    log_line(&format!("note: {}", printable(text)));
}

/// Prints a warning to standard error, with control characters escaped.
pub fn warning(text: &str) {
    log_line(&format!("warning: {}", printable(text)));
}

/// Prints an error to standard error.
pub fn error(message: &dyn Display) {
    log_line(&format!("error: {message}"));
}

/// A line with a spinner that says what the command is doing. It shows only on a terminal, and is
/// cleared when it is dropped.
pub struct Progress {
    spinner: ProgressBar,
}

impl Progress {
    /// Shows the spinner, with no text yet.
    pub fn start() -> Self {
        let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        if !spinner.is_hidden() {
            spinner.enable_steady_tick(SPINNER_TICK);
        }
        Self { spinner }
    }

    /// Replaces the text beside the spinner.
    pub fn show(&self, step: &str) {
        self.spinner.set_message(step.to_owned());
    }

    /// Shows a bar with `done` of `total` steps, and the time that is left.
    pub fn count(&self, done: u64, total: u64) {
        if self.spinner.length().is_none()
            && let Ok(style) = ProgressStyle::with_template(BAR_TEMPLATE)
        {
            self.spinner.set_style(style);
        }
        self.spinner.set_length(total);
        self.spinner.set_position(done);
    }

    /// Prints a line that stays, above the spinner.
    pub fn log_line(&self, line: &str) {
        self.spinner.suspend(|| log_line(line));
    }

    /// Removes the line, so that a result can be printed in its place.
    pub fn clear(&self) {
        self.spinner.finish_and_clear();
    }
}
