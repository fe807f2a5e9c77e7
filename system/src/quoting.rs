//! Keeps users' text as text in a message, a line for a shell, or a cell of a spreadsheet.

/// How many characters of a text [`excerpt`] shows.
const EXCERPT_CHARACTERS: usize = 32;

/// Escapes every character of `text` that a terminal would obey or XML would refuse.
pub fn printable(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if needs_escape(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

fn needs_escape(character: char) -> bool {
    let is_invisible =
        matches!(character, '\u{200b}'..='\u{200f}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    let changes_direction =
        matches!(character, '\u{61c}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    character.is_control() || is_invisible || changes_direction
}

/// Quotes the start of a text from a file, for a message.
pub fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(EXCERPT_CHARACTERS).collect();
    let ellipsis = if start.len() < text.len() { "..." } else { "" };
    format!("`{start}{ellipsis}`")
}

/// Quotes `text` as one word for a shell. A control character is escaped too, so that the word stays
/// on its line and a terminal does not obey it.
pub fn shell_word(text: &str) -> String {
    match shlex::try_quote(text) {
        Ok(word) if !text.contains(needs_escape) => word.into(),
        _ => with_octal_escapes(text),
    }
}

/// Quotes `text` in the shell's `$'...'` form.
fn with_octal_escapes(text: &str) -> String {
    let mut escaped = String::new();
    for byte in text.bytes() {
        let is_plain = matches!(byte, b' '..=b'~') && !matches!(byte, b'\'' | b'\\');
        if is_plain {
            escaped.push(char::from(byte));
        } else {
            escaped += &format!("\\{byte:03o}");
        }
    }
    format!("$'{escaped}'")
}

/// Puts a `'` before `text`, if a spreadsheet would take it for a formula.
pub fn csv_text(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}") } else { text.into() }
}
