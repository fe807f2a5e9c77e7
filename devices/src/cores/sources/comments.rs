//! Removes from Verilog what is no code.

/// Returns `text` with a space in place of each comment, each string and each `/`.
pub(crate) fn without_comments(text: &str) -> String {
    let mut code = String::new();
    let mut rest = text;
    while let Some(start) = rest.find(['/', '"']) {
        code.push_str(&rest[..start]);
        code.push(' ');
        rest = after_comment_or_string(&rest[start..]);
    }
    code.push_str(rest);
    code
}

/// Skips the comment, the string or the lone `/` with which `text` begins.
fn after_comment_or_string(text: &str) -> &str {
    if let Some(string) = text.strip_prefix('"') {
        // A string that is never closed ends with its line.
        string.split_once(['"', '\n']).map_or("", |(_, after)| after)
    } else if text.starts_with("//") {
        text.find('\n').map_or("", |line_end| &text[line_end..])
    } else if let Some(comment) = text.strip_prefix("/*") {
        comment.split_once("*/").map_or("", |(_, after)| after)
    } else {
        &text[1..]
    }
}
