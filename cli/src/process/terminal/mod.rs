//! Prints results to standard output, and errors, notes and progress to standard error.
//!
//! This file prints, `colour` decides which stream gets colour, and `progress` is the line of progress.

mod colour;
mod progress;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

pub use colour::choose_colour;
use pqcha_results::{Document, Provenance, Tone};
use pqcha_system::{FileError, Output, OutputKind, Privacy, Protection, Recognition, printable};
pub use progress::Progress;

use super::provenance::with_commit;

const LAYOUT_CHARACTERS: [char; 2] = ['\n', '\t'];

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

/// Prints `text` to standard output, with its marked words in colour if that stream gets colour.
pub fn print_marked(text: &impl Display) -> Result<(), FileError> {
    print(&colour::text_for(io::stdout(), text))
}

/// Prints `document` to standard output, as JSON if `as_json` is set and otherwise as text.
pub fn print_document(
    document: &(impl Document + Display),
    provenance: Provenance,
    as_json: bool,
) -> Result<(), FileError> {
    if as_json {
        print(&document.to_json(&with_commit(provenance)))
    } else {
        print_marked(document)
    }
}

/// Prints `text` to standard error as it is.
pub fn log(text: &str) {
    progress::above_line(|| {
        // With standard error closed, there is nobody left to tell.
        let _ = io::stderr().write_all(text.as_bytes());
    });
}

/// Prints `text` to standard error, with its marked words in colour if that stream gets colour.
pub fn log_marked(text: &impl Display) {
    log(&colour::text_for(io::stderr(), text));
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
    log_marked(&format_args!("{} {}\n", Tone::Warning.mark("warning:"), printable(text)));
}

/// Prints an error to standard error. It keeps its lines and tabs, and other control characters are escaped.
pub fn error(message: &dyn Display) {
    let mut escaped = String::new();
    for piece in message.to_string().split_inclusive(LAYOUT_CHARACTERS) {
        let text = piece.trim_end_matches(LAYOUT_CHARACTERS);
        escaped += &printable(text);
        escaped += &piece[text.len()..];
    }
    log_marked(&format_args!("{} {escaped}\n", Tone::Fail.mark("error:")));
}
