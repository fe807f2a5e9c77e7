//! Folders of Verilog, and what their files declare and use. It reads words, and is no parser.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use pqcha_system::{FileError, cannot_read};
use walkdir::WalkDir;

/// Every file below `folder` with one of `endings`, in the order of names. Hidden ones are left out.
pub(crate) fn files_below(folder: &Path, endings: &[&str]) -> Vec<PathBuf> {
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let is_wanted = |path: &PathBuf| {
        let name = path.to_string_lossy().to_ascii_lowercase();
        path.is_file() && endings.iter().any(|ending| name.ends_with(ending))
    };
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    walk.filter_entry(is_shown).flatten().map(|entry| entry.into_path()).filter(is_wanted).collect()
}

pub(crate) const VERILOG: [&str; 2] = [".v", ".sv"];

pub(crate) struct Source {
    pub path: PathBuf,
    pub text: String,
    pub modules: Vec<String>,
    pub packages: Vec<String>,
    /// Every name outside comments and strings, but for those that it declares with nothing more.
    pub words: BTreeSet<String>,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let bytes = fs::read(path).map_err(|error| cannot_read(path, &error))?;
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let (mut modules, mut packages, mut words) = (Vec::new(), Vec::new(), BTreeSet::new());
        let mut before = "";
        let code = without_comments(&text);
        let all = code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '$');
        for word in all.filter(|word| !["", "automatic", "static"].contains(word)) {
            match before {
                "module" | "interface" => modules.push(word.to_owned()),
                "package" => packages.push(word.to_owned()),
                "endmodule" if modules.last().is_some_and(|last| last == word) => {}
                _ => drop(words.insert(word.to_owned())),
            }
            before = word;
        }
        Ok(Self { path: path.into(), text, modules, packages, words })
    }

    /// Whether it names something that `other` declares.
    pub fn uses(&self, other: &Self) -> bool {
        other.modules.iter().chain(&other.packages).any(|name| self.words.contains(name))
    }
}

/// `text` with a space in place of each comment and each string.
pub(crate) fn without_comments(mut text: &str) -> String {
    let mut code = String::new();
    while let Some(at) = text.find(['/', '"']) {
        code.push_str(&text[..at]);
        code.push(' ');
        let rest = &text[at + 1..];
        let end = match (&text[at..=at], rest.chars().next()) {
            ("\"", _) => rest.find(['"', '\n']).map(|end| end + 1),
            (_, Some('/')) => rest.find('\n'),
            (_, Some('*')) => rest[1..].find("*/").map(|end| end + 3),
            _ => Some(0),
        };
        text = end.map_or("", |end| &rest[end..]);
    }
    code + text
}

/// The order in which a compiler needs `sources`: files of macros, packages after those they use, the rest.
pub(crate) fn in_order(sources: Vec<Source>) -> Vec<Source> {
    let (mut early, modules): (Vec<_>, Vec<_>) =
        sources.into_iter().partition(|it| it.modules.is_empty() || !it.packages.is_empty());
    early.sort_by_key(|source| !source.packages.is_empty());
    let mut ordered = Vec::new();
    while !early.is_empty() {
        let is_ready =
            |it: &Source| early.iter().all(|other| other.path == it.path || !it.uses(other));
        ordered.push(early.remove(early.iter().position(is_ready).unwrap_or(0)));
    }
    ordered.into_iter().chain(modules).collect()
}
