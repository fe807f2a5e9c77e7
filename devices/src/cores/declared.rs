//! Splits Verilog or C into tokens, finely enough to find what the code declares.

/// Keywords that may stand between `module` and a module's name, and that no reader of tokens needs.
const LIFETIME_KEYWORDS: [&str; 2] = ["automatic", "static"];

/// Splits `code`, which has no comments, into its words and each other character by itself.
/// White space and the keywords `automatic` and `static` are left out.
pub(crate) fn tokens(code: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = code.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = if is_word_letter(first) {
            rest.find(|letter| !is_word_letter(letter)).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        let (token, after) = rest.split_at(length);
        if !LIFETIME_KEYWORDS.contains(&token) {
            tokens.push(token);
        }
        rest = after.trim_start();
    }
    tokens
}

/// Tells whether `letter` can be part of a name, a keyword or a number.
pub(crate) fn is_word_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || letter == '$'
}
