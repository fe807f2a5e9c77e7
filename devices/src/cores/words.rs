//! What may be handed to TaPaSCo. It pastes names, paths and flags into Tcl and shell commands with
//! no quoting, so only text that means nothing to either gets that far.

use std::path::Path;

/// Why `text` is not made of ASCII letters, digits and `others`.
pub fn objection(text: &str, others: &str) -> Option<String> {
    let plain = |c: &char| c.is_ascii_alphanumeric() || others.contains(*c);
    match text.chars().find(|c| !plain(c)) {
        Some(' ') => Some("has a space".into()),
        Some(c) => Some(format!("has the character `{c}`")),
        None if text.is_empty() => Some("is empty".into()),
        // The mark of a placeholder in TaPaSCo's templates.
        None => text.contains("@@").then(|| "has `@@`".into()),
    }
}

/// For the name of a kernel, function, argument or platform.
pub fn name_objection(name: &str, others: &str) -> Option<String> {
    let begins_well = name.starts_with(|c: char| c.is_ascii_alphabetic());
    objection(name, others).or((!begins_well).then(|| "does not begin with a letter".into()))
}

pub fn path_objection(path: &Path) -> Option<String> {
    objection(&path.to_string_lossy(), "/._+-@")
}

pub const WHY: &str = "TaPaSCo pastes it into Tcl and shell commands without quoting";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_character_that_tcl_or_a_shell_obeys_passes() {
        for c in " \t\n\"'`$[]{}()<>|&;\\*?!#~%=,:é".chars() {
            assert!(path_objection(Path::new(&format!("/a{c}b"))).is_some(), "{c:?}");
            assert!(name_objection(&format!("a{c}b"), "_").is_some(), "{c:?}");
        }
        assert!(path_objection(Path::new("/a/@@PART@@")).is_some());
        assert!(name_objection("-p", "-").is_some());
        assert_eq!(path_objection(Path::new("/home/me@lab/c++/run-1.sweep")), None);
    }
}
