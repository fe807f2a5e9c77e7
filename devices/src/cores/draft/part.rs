//! One part of a draft, and how names are written into it.

use pqcha_system::printable;
use serde_json::json;

/// What stands for all that only the user knows.
pub(super) const UNKNOWN: &str = "\"?\"";

/// Some lines of a draft, with what they leave to the user.
#[derive(Default)]
pub(super) struct Part {
    /// The lines as TOML, with comments.
    pub lines: Vec<String>,
    /// Each thing that only the user can do. It ends a sentence that begins with "Before use,".
    pub to_do: Vec<String>,
    /// The name of each register, pin and channel that the lines have as an argument.
    pub arguments: Vec<String>,
}

impl Part {
    /// Adds a comment, and the same words as something to do.
    pub fn warn(&mut self, to_do: String) {
        self.lines.push(format!("# To do: {}.", printable(&to_do)));
        self.to_do.push(to_do);
    }

    pub fn text(&self) -> String {
        self.lines.join("\n") + "\n"
    }
}

/// Writes `name` as a string of TOML, which has JSON's escapes.
pub(super) fn quoted(name: &str) -> String {
    json!(printable(name)).to_string()
}

/// Makes of `name` a key that TOML takes without quotes.
pub(super) fn bare_key(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_")
}

/// Lists `names` for a sentence, each in backticks.
pub(super) fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let names: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    names.join(", ")
}
