//! Writes running text: joins lists, and breaks lines for a terminal.

use pqcha_system::printable;
use textwrap::{Options, WordSplitter};

use crate::Tone;

/// The most characters in a line.
pub(crate) const COLUMNS: usize = 100;

/// Joins `items` as in `a, b and c`.
pub(crate) fn listed(items: &[String]) -> String {
    match items {
        [earlier @ .., last] if !earlier.is_empty() => format!("{} and {last}", earlier.join(", ")),
        _ => items.concat(),
    }
}

/// Writes `lead` and then `text`, in lines that each end with a newline. Further lines stand below the
/// beginning of `text`. A name such as `ml-kem-768` is not broken, and control characters are escaped.
pub(crate) fn wrapped(lead: &str, text: &str) -> String {
    let indent = " ".repeat(lead.chars().count());
    let options = Options::new(COLUMNS)
        .initial_indent(lead)
        .subsequent_indent(&indent)
        .word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(&printable(text), options) + "\n"
}

/// Writes `text` as a warning, in lines like those of [`wrapped`].
pub(crate) fn wrapped_warning(text: &str) -> String {
    const LEAD: &str = "warning:";
    // The colour comes last, so that it takes no room in the first line.
    let lines = wrapped(&format!("{LEAD} "), text);
    lines.replacen(LEAD, &Tone::Warning.mark(LEAD).to_string(), 1)
}
