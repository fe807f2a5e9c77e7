//! Decides whether a stream gets colour: by `--color`, the environment, and whether it is a terminal.

use std::fmt::Display;

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use pqcha_results::in_colour;

/// Sets the choice of `--color` for the whole process, clap's own messages included.
pub fn choose_colour(choice: clap::ColorChoice) {
    let choice = match choice {
        clap::ColorChoice::Auto => ColorChoice::Auto,
        clap::ColorChoice::Always => ColorChoice::Always,
        clap::ColorChoice::Never => ColorChoice::Never,
    };
    choice.write_global();
}

/// Writes `text` for `stream`, with its marked words in colour if that stream gets colour.
pub(super) fn text_for(stream: impl RawStream, text: &impl Display) -> String {
    match AutoStream::choice(&stream) {
        ColorChoice::Never => text.to_string(),
        _ => in_colour(text),
    }
}
