//! Which names, paths and flags may be handed to TaPaSCo.
//!
//! TaPaSCo pastes them into Tcl and shell commands with no quoting, so only text that means nothing
//! to Tcl or a shell may get that far. Each function here returns its objection as the end of a
//! sentence, such as "has a space", or `None` if the text is safe.

use std::path::Path;

/// The advice that goes with each objection of this module.
pub const UNQUOTED_IN_TAPASCO: &str =
    "TaPaSCo pastes it into Tcl and shell commands without quoting";

/// The characters that a path may have beside letters and digits.
const PATH_PUNCTUATION: &str = "/._+-@";

/// The mark of a placeholder in TaPaSCo's templates.
const PLACEHOLDER_MARK: &str = "@@";

/// Objects to `text` unless it is made of ASCII letters, digits and the characters of `punctuation`.
pub fn objection(text: &str, punctuation: &str) -> Option<String> {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || punctuation.contains(letter);
    match text.chars().find(|&letter| !is_allowed(letter)) {
        Some(' ') => Some("has a space".into()),
        Some(letter) => Some(format!("has the character `{letter}`")),
        None if text.is_empty() => Some("is empty".into()),
        None if text.contains(PLACEHOLDER_MARK) => Some(format!("has `{PLACEHOLDER_MARK}`")),
        None => None,
    }
}

/// Objects to the name of a kernel, function, argument or platform as [`objection`] does, and also
/// if it does not begin with a letter.
pub fn name_objection(name: &str, punctuation: &str) -> Option<String> {
    if let Some(objection) = objection(name, punctuation) {
        return Some(objection);
    }
    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return Some("does not begin with a letter".into());
    }
    None
}

/// Objects to a path that Tcl or a shell would not take as it is.
pub fn path_objection(path: &Path) -> Option<String> {
    objection(&path.to_string_lossy(), PATH_PUNCTUATION)
}

/// Returns `name` with `_` in place of every character that is no ASCII letter or digit.
pub fn underscored(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_character_that_tcl_or_a_shell_obeys_passes() {
        for letter in " \t\n\"'`$[]{}()<>|&;\\*?!#~%=,:é".chars() {
            assert!(path_objection(Path::new(&format!("/a{letter}b"))).is_some(), "{letter:?}");
            assert!(name_objection(&format!("a{letter}b"), "_").is_some(), "{letter:?}");
        }
        assert!(path_objection(Path::new("/a/@@PART@@")).is_some());
        assert!(name_objection("-p", "-").is_some());
        assert_eq!(path_objection(Path::new("/home/me@lab/c++/run-1.sweep")), None);
    }
}
