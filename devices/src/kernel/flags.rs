//! The `CompilerFlags` of a kernel, and the paths in them.

use std::path::Path;

/// Stands in a flag for the folder of the copied sources, until that folder is known. No flag of a
/// user's can have braces.
pub(super) const SOURCES_PLACEHOLDER: &str = "{sources}/";

/// The flags that name a folder of headers.
const FOLDER_FLAGS: [&str; 3] = ["-I", "-iquote", "-isystem"];

/// The flag that names a header, which is read before each source.
const HEADER_FLAG: &str = "-include";

/// One flag for the compiler.
pub(super) struct Flag<'a> {
    /// The flag without its path, such as `-I` or `-DLEVEL=3`.
    pub name: &'a str,
    /// The header or the folder of headers that the flag names.
    pub path: Option<&'a Path>,
}

impl<'a> Flag<'a> {
    /// Reads `words` as flags. A flag's path may be joined to it, or be the next word.
    pub fn parse_all(mut words: impl Iterator<Item = &'a str>) -> Vec<Self> {
        let mut flags = Vec::new();
        while let Some(word) = words.next() {
            let mut with_path = FOLDER_FLAGS.into_iter().chain([HEADER_FLAG]);
            flags.push(match with_path.find(|name| word.starts_with(name)) {
                Some(name) if name == word => Self { name, path: words.next().map(Path::new) },
                Some(name) => Self { name, path: Some(Path::new(&word[name.len()..])) },
                None => Self { name: word, path: None },
            });
        }
        flags
    }

    /// Returns the header that the flag names, if it names one.
    pub fn header(&self) -> Option<&'a Path> {
        if self.name == HEADER_FLAG { self.path } else { None }
    }

    /// Returns the folder of headers that the flag names, if it names one.
    pub fn header_folder(&self) -> Option<&'a Path> {
        if self.name == HEADER_FLAG { None } else { self.path }
    }

    /// Writes the flag with `path` in place of its own. That path counts from the copied sources.
    pub fn with_copied_path(&self, path: &Path) -> String {
        let gap = if self.name == "-I" { "" } else { " " };
        format!("{}{gap}{SOURCES_PLACEHOLDER}{}", self.name, path.display())
    }
}
