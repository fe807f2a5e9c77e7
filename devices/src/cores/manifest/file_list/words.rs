//! Splits a file list into its words, and puts the values of variables into them.

/// One word of a file list.
pub(super) struct Word {
    pub text: String,
    /// The line on which the word stands, counted from 1.
    pub line: u64,
}

/// Splits `text` at white space, except within double quotes, which stay part of their word.
///
/// A comment begins only where a word could, since a path may have `//` in it. If it has no end, `/*` is the
/// last word.
pub(super) fn words(text: &str) -> Vec<Word> {
    let mut words = Vec::new();
    let mut open_comment = None;
    for (line, mut rest) in (1..).zip(text.lines()) {
        loop {
            if open_comment.is_some() {
                let Some((_, after)) = rest.split_once("*/") else { break };
                rest = after;
                open_comment = None;
            }
            rest = rest.trim_start();
            // A backslash at the end only continues the line.
            if rest.starts_with("//") || rest.starts_with('#') || ["", "\\"].contains(&rest.trim())
            {
                break;
            }
            if let Some(comment) = rest.strip_prefix("/*") {
                rest = comment;
                open_comment = Some(Word { text: "/*".into(), line });
                continue;
            }
            let (word, after) = rest.split_at(word_length(rest));
            words.push(Word { text: word.into(), line });
            rest = after;
        }
    }
    words.extend(open_comment);
    words
}

/// Counts the bytes of the word with which `text` begins.
fn word_length(text: &str) -> usize {
    let mut is_quoted = false;
    for (index, letter) in text.char_indices() {
        if letter == '"' {
            is_quoted = !is_quoted;
        } else if letter.is_whitespace() && !is_quoted {
            return index;
        }
    }
    text.len()
}

/// Replaces each `${NAME}`, `$(NAME)` and `$NAME` in `word`. The error is a name that has no value.
pub(super) fn expand(
    word: &str,
    value_of: &dyn Fn(&str) -> Option<String>,
) -> Result<String, String> {
    let mut expanded = String::new();
    let mut rest = word;
    while let Some((before, after)) = rest.split_once('$') {
        let (name, after_name) = split_name(after);
        expanded += before;
        expanded += &if name.is_empty() { "$".into() } else { value_of(name).ok_or(name)? };
        rest = after_name;
    }
    Ok(expanded + rest)
}

/// Splits what follows a `$` into the variable's name and the rest.
pub(super) fn split_name(text: &str) -> (&str, &str) {
    for (open, close) in [('{', '}'), ('(', ')')] {
        if let Some(parts) = text.strip_prefix(open).and_then(|inner| inner.split_once(close)) {
            return parts;
        }
    }
    let end = text.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    text.split_at(end.unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_are_left_out_and_each_word_knows_its_line() {
        let text = "a//b.v // c.v\r\n# d.v\n/* e.v\nf.v */ -y \"g h\" \\\n i.v";
        let found: Vec<_> =
            words(text).iter().map(|word| format!("{}:{}", word.line, word.text)).collect();
        assert_eq!(found, ["1:a//b.v", "4:-y", "4:\"g h\"", "5:i.v"]);
    }

    #[test]
    fn a_variable_has_three_spellings() {
        let value_of = |name: &str| (name == "A_1").then(|| "x".to_owned());
        assert_eq!(expand("${A_1}a/$(A_1)b/$A_1/c$", &value_of), Ok("xa/xb/x/c$".into()));
        assert_eq!(expand("$A_1/${B}", &value_of), Err("B".into()));
    }
}
