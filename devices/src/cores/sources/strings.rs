//! Finds and replaces the strings of Verilog text, by which it names headers and ROM files.
//!
//! A string is whatever stands between two double quotes on one line, even within a comment.

use std::collections::BTreeMap;

/// Lists the strings of `text`, without their quotes.
pub(crate) fn quoted_strings(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('"').skip(1).step_by(2))
}

/// Tells whether `text` has an `include` directive that names its header by a macro.
pub(crate) fn includes_by_macro(text: &str) -> bool {
    text.split("`include").skip(1).any(|after| !after.trim_start().starts_with('"'))
}

/// Returns `text` with each string that is a key of `replacements` replaced by its value.
/// Bytes that are no UTF-8, as in an old comment, stay as they are.
pub(crate) fn replace_strings(text: &[u8], replacements: &BTreeMap<String, String>) -> Vec<u8> {
    let mut replaced = Vec::with_capacity(text.len());
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        for (index, part) in line.split(|&byte| byte == b'"').enumerate() {
            if index > 0 {
                replaced.push(b'"');
            }
            let is_between_quotes = index % 2 == 1;
            if is_between_quotes
                && let Ok(string) = std::str::from_utf8(part)
                && let Some(replacement) = replacements.get(string)
            {
                replaced.extend_from_slice(replacement.as_bytes());
            } else {
                replaced.extend_from_slice(part);
            }
        }
    }
    replaced
}
