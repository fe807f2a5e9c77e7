//! What one file of VHDL declares and uses.

use std::path::Path;

use super::source::Source;
use crate::cores::declared::{is_word_letter, tokens};

/// Reads the VHDL `text` of the file at `path`. Its entities count as modules.
pub(super) fn source(path: &Path, text: String) -> Source {
    let code = without_vhdl_comments(&text);
    let spelled = tokens(&code);
    let lower_case: Vec<_> = spelled.iter().map(|token| token.to_ascii_lowercase()).collect();
    let mut source = Source { path: path.into(), is_vhdl: true, ..Source::default() };
    let mut before = ["", ""];
    for (index, word) in lower_case.iter().map(String::as_str).enumerate() {
        let next = lower_case.get(index + 1).map_or("", String::as_str);
        let name = || spelled[index].to_owned();
        match (before, next) {
            ([_, "entity"], "is") => source.modules.push(name()),
            ([_, "package"], "is") => source.packages.push(name()),
            ([_, "of"] | ["package", "body"], "is") => source.bodies.push(name()),
            ([":", "component"], _) => source.words.extend([word.to_owned()]),
            // Neither the declaration of a component nor the label of an `end` is a use.
            ([_, "component" | "end"] | ["end", _], _) => {}
            _ if word.starts_with(is_word_letter) => source.words.extend([word.to_owned()]),
            _ => {}
        }
        before = if word == ";" { ["", ""] } else { [before[1], word] };
    }
    source.text = text;
    source
}

/// Returns the VHDL `text` without its comments and strings.
pub(crate) fn without_vhdl_comments(text: &str) -> String {
    let mut code = String::new();
    let mut rest = text;
    while let Some(letter) = rest.chars().next() {
        let skipped = [("--", "\n"), ("/*", "*/"), ("'\"", "'"), ("\"", "\"")]
            .into_iter()
            .find_map(|(open, close)| Some(rest.strip_prefix(open)?.split_once(close)?.1));
        code.push(if skipped.is_some() { ' ' } else { letter });
        rest = skipped.unwrap_or(&rest[letter.len_utf8()..]);
    }
    code
}
