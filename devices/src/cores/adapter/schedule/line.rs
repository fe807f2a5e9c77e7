//! One line of the schedule. Its parts are Verilog, in the names that `top.sv.j2` declares.

use serde::Serialize;

/// A comment quotes at most this many characters.
const MOST_COMMENT_CHARACTERS: usize = 100;

#[derive(Default, Serialize)]
pub(super) struct Line {
    pub comment: Option<String>,
    /// The line is left out unless this holds.
    pub condition: Option<String>,
    /// What it does as the token reaches it.
    pub statements: Vec<String>,
    /// How the token stays at the line, if that takes time.
    pub waiting: Option<Waiting>,
    /// Whether it is a `set` that may wait for the first word of a put after it.
    #[serde(skip)]
    pub may_wait: bool,
}

#[derive(Serialize)]
pub(super) struct Waiting {
    /// The value of `line_q` meanwhile.
    pub number: usize,
    /// The token goes on once this holds, and after one cycle at the earliest.
    pub until: String,
    /// What is done in each cycle in which the token stays.
    pub meanwhile: Option<String>,
}

impl Line {
    pub fn doing(statements: Vec<String>) -> Self {
        Self { statements, ..Self::default() }
    }

    /// Makes the token stay at the line until `condition` holds.
    pub fn until(self, condition: impl Into<String>) -> Self {
        Self {
            waiting: Some(Waiting { number: 0, until: condition.into(), meanwhile: None }),
            ..self
        }
    }
}

/// Makes a user's text safe to stand in a comment of one line.
pub(crate) fn as_comment(text: &str) -> String {
    let one_line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let is_safe =
        |letter: char| letter == ' ' || (letter.is_ascii_graphic() && !"\\`".contains(letter));
    let letters = one_line.chars().map(|letter| if is_safe(letter) { letter } else { '?' });
    letters.take(MOST_COMMENT_CHARACTERS).collect()
}
