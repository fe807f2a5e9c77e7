//! Breaks running text into lines for a terminal.

use pqcha_system::printable;
use textwrap::{Options, WordSplitter};

/// The most characters in a line.
const COLUMNS: usize = 100;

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
