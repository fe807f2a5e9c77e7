//! Marks words as passed, failed or warning, so that a terminal can show them in colour.
//!
//! A `Display` marks a word with [`Tone::mark`], and a cell of a table with
//! [`Cell::with_tone`](crate::Cell::with_tone). A mark changes nothing in `to_string()`, or in any
//! other format of a table. It becomes colour only in the text that [`in_colour`] returns, which the
//! command line asks for when it prints to a terminal.
//!
//! ```
//! use pqcha_results::{Tone, in_colour};
//!
//! let word = Tone::Fail.mark("FAIL");
//! assert_eq!(format!("{word:<5} record 3"), "FAIL  record 3");
//! assert_eq!(in_colour(&word), "\x1b[1m\x1b[31mFAIL\x1b[0m");
//! ```
//!
//! No word is coloured for what it says, so a user's file cannot ask for colour. Mark last: pass users'
//! text through `printable`, and wrap or measure a line, before a marked word or the lines of a table
//! go into it.

use std::cell::Cell;
use std::fmt::{self, Display};

use anstyle::{AnsiColor, Style};

thread_local! {
    /// Whether this thread is inside [`in_colour`]. A formatter has no flag that reaches a nested `write!`.
    static IS_IN_COLOUR: Cell<bool> = const { Cell::new(false) };
}

/// What a word means to the reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    /// Something has passed, or has become better. It is green.
    Pass,
    /// Something has failed, or has become worse. It is bold and red.
    Fail,
    /// Something was skipped, or is in doubt. It is yellow.
    Warning,
}

impl Tone {
    /// Returns [`Pass`](Self::Pass) or [`Fail`](Self::Fail).
    pub fn of_success(is_success: bool) -> Self {
        if is_success { Self::Pass } else { Self::Fail }
    }

    /// Marks `text`. A width, as in `{:<8}`, counts only the characters of `text`.
    pub fn mark(self, text: impl Display) -> impl Display {
        Marked { tone: self, text }
    }

    fn style(self) -> Style {
        match self {
            Self::Pass => AnsiColor::Green.on_default(),
            Self::Fail => AnsiColor::Red.on_default().bold(),
            Self::Warning => AnsiColor::Yellow.on_default(),
        }
    }
}

struct Marked<Text> {
    tone: Tone,
    text: Text,
}

impl<Text: Display> Display for Marked<Text> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let style = if IS_IN_COLOUR.get() { self.tone.style() } else { Style::new() };
        write!(f, "{style}")?;
        self.text.fmt(f)?;
        write!(f, "{style:#}")
    }
}

/// Writes `text` with its marked words in the colours of a terminal.
pub fn in_colour(text: &(impl Display + ?Sized)) -> String {
    written(text, true)
}

/// Writes `text` with no colour, also inside [`in_colour`], so that it can be measured.
pub(crate) fn without_colour(text: &impl Display) -> String {
    written(text, false)
}

fn written(text: &(impl Display + ?Sized), has_colour: bool) -> String {
    let had_colour = IS_IN_COLOUR.replace(has_colour);
    let result = text.to_string();
    IS_IN_COLOUR.set(had_colour);
    result
}
