//! Tells what one line of a `key = value` file is.

use std::ops::Range;

use pqcha_runtime::Scheme;
use pqcha_system::excerpt;

use crate::problem::Problem;

/// A comment of this many bytes or more is no scheme's name, and is not looked up.
const TOO_LONG_FOR_A_NAME: usize = 20;

const CUT_SHORT: &str = "the file ends inside this line: was it cut short?";

/// Gives the lower-case form of a key, if the file's reader knows that key.
pub(crate) type KnownKey = fn(&str) -> Option<&'static str>;

/// A line as it was read, without its line end.
pub(super) struct Line {
    pub text: String,
    /// Its number in the file, from 1.
    pub number: u64,
    pub has_line_end: bool,
}

pub(super) enum LineKind {
    Empty,
    Comment,
    /// `[section]`, or a header such as `# Kyber768`.
    Section,
    /// A known key, and where its value stands in the line.
    Field(&'static str, Range<usize>),
    UnknownField,
}

impl Line {
    /// Fails if the line is none of the kinds.
    pub fn kind(&self, known_key: KnownKey) -> Result<LineKind, Problem> {
        let (content, comment) = self.text.split_at(comment_start(&self.text));
        let trimmed = content.trim_matches(is_blank);
        if trimmed.is_empty() {
            return Ok(kind_of_comment(comment));
        }
        if trimmed.starts_with('[') && trimmed.ends_with(']') {
            return Ok(LineKind::Section);
        }
        if trimmed.starts_with('[') && !trimmed.contains(']') && !self.has_line_end {
            let cause = format!("{} lacks its `]`", excerpt(trimmed));
            return Err(Problem::at(self.number, cause).hint(CUT_SHORT));
        }
        // CAVP marks a forgery with this word alone.
        if let Some(key @ "fail") = known_key(trimmed) {
            return Ok(LineKind::Field(key, 0..0));
        }
        let Some((key, value)) = content.split_once(['=', ':']) else {
            return Err(self.lacks_equals_sign(trimmed));
        };
        let Some(key) = known_key(key.trim_matches(is_blank)) else {
            return Ok(LineKind::UnknownField);
        };
        let value = value.trim_start_matches(is_blank);
        let start = content.len() - value.len();
        let end = start + value.trim_end_matches(is_blank).len();
        Ok(LineKind::Field(key, start..end))
    }

    fn lacks_equals_sign(&self, content: &str) -> Problem {
        let hint = if !self.has_line_end && self.number > 1 {
            CUT_SHORT
        } else if content.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            "a value must stand on one line: was it wrapped?"
        } else {
            "a comment starts with `#`"
        };
        let cause = format!("expected `key = value`, found {}", excerpt(content));
        Problem::at(self.number, cause).hint(hint)
    }
}

/// Returns where the comment of `line` begins, at `#`, `;` or `//`, or else the line's length.
fn comment_start(line: &str) -> usize {
    // Lines of hex are long, and the search for one character is much faster than that for two.
    let slashes = if line.contains('/') { line.find("//") } else { None };
    [line.find('#'), line.find(';'), slashes].into_iter().flatten().min().unwrap_or(line.len())
}

/// Tells the kind of a line that holds nothing but `comment`, which may be empty.
fn kind_of_comment(comment: &str) -> LineKind {
    let text = comment.trim_start_matches('#');
    if comment.is_empty() {
        LineKind::Empty
    } else if text.len() < TOO_LONG_FOR_A_NAME && text.parse::<Scheme>().is_ok() {
        LineKind::Section
    } else {
        LineKind::Comment
    }
}

/// Tells whether `character` means nothing around a key or a value.
///
/// Quotes come with values that were pasted from a program, and zero-width spaces with those from a
/// web page. Byte-order marks turn up inside files that were joined, and DOS ends a file with Ctrl-Z.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '"' | '\u{200b}' | '\u{feff}' | '\u{1a}')
}
