//! Reads and prints the names of schemes and operations.

use std::fmt;
use std::str::FromStr;

use super::{Op, Scheme};

/// A text that names no [`Scheme`] or no [`Op`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{given:?} is not one of {known}")]
pub struct UnknownName {
    given: String,
    known: String,
}

/// Returns `name` as names are compared: in lower case, and without `-` and `_`.
pub fn fold_name(name: &str) -> String {
    name.replace(['-', '_'], "").to_ascii_lowercase()
}

/// Finds the item of `all` whose name is `text`.
fn find<T: Copy>(text: &str, all: &[T], name: fn(T) -> &'static str) -> Result<T, UnknownName> {
    let wanted = fold_name(text.trim());
    let found = all.iter().copied().find(|&item| fold_name(name(item)) == wanted);
    found.ok_or_else(|| {
        let names: Vec<_> = all.iter().map(|&item| name(item)).collect();
        UnknownName { given: text.to_owned(), known: names.join(", ") }
    })
}

impl FromStr for Scheme {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        find(text, Self::ALL, Self::name)
    }
}

impl FromStr for Op {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        find(text, Self::ALL, Self::name)
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
