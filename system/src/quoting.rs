//! Users' text, kept as text in a line for a shell or a cell for a spreadsheet.

use crate::error::printable;

/// `text` as one word. A control character is escaped too, so that the word stays on its line and
/// a terminal does not obey it.
pub fn shell_word(text: &str) -> String {
    match shlex::try_quote(text) {
        Ok(word) if printable(text) == text => word.into(),
        _ => {
            let escape = |byte: u8| match byte {
                b' '..=b'~' if !b"'\\".contains(&byte) => char::from(byte).to_string(),
                _ => format!("\\{byte:03o}"),
            };
            format!("$'{}'", text.bytes().map(escape).collect::<String>())
        }
    }
}

/// `text` with a `'` before it, if a spreadsheet would take it for a formula.
pub fn csv_text(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}") } else { text.into() }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn bash_reads_a_quoted_word_back() {
        for text in ["plain", "a b'c\"$HOME`id`", "a\nb\u{1b}[31m'\\é", ""] {
            let word = shell_word(text);
            assert!(!word.contains(char::is_control), "{word}");
            let echoed = Command::new("bash").args(["-c", &format!("printf %s {word}")]).output();
            assert_eq!(echoed.unwrap().stdout, text.as_bytes());
        }
    }
}
