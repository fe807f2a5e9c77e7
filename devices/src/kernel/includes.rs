//! Follows `#include` lines to every file that a kernel may read.
//!
//! Conditions are ignored, so it may find too many, which costs a needless synthesis at worst. A header
//! that is not found is taken for one of the compiler's.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use pqcha_system::FileError;
use walkdir::{DirEntry, WalkDir};

use super::origin::{Origin, without_dots};

const HEADER_ENDINGS: [&str; 4] = ["h", "hh", "hpp", "inc"];

/// How deep a header is sought whose name comes from a macro: in a folder, and two folders down.
const MACRO_SEARCH_DEPTH: usize = 3;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Some files, and all that they include.
pub(super) struct IncludedFiles {
    origin: Origin,
    /// The folders of headers that the compiler's flags name.
    search: Vec<PathBuf>,
    /// The content of each file found so far, by its path.
    contents: BTreeMap<PathBuf, Vec<u8>>,
}

impl IncludedFiles {
    /// Starts with no file. A header is sought beside the file that includes it, and in `search`.
    pub fn new(origin: Origin, search: Vec<PathBuf>) -> Self {
        Self { origin, search, contents: BTreeMap::new() }
    }

    /// Adds the file at `path`, and all that it includes.
    pub fn add(&mut self, path: &Path) -> Result<(), FileError> {
        let key = without_dots(path);
        if self.contents.contains_key(&key) {
            return Ok(());
        }
        let content = self.origin.read(path);
        let content = content.map_err(|error| FileError::new(path.display(), error.to_string()))?;
        let text = String::from_utf8_lossy(&content).into_owned();
        self.contents.insert(key, content);

        for operand in text.lines().filter_map(include_operand) {
            for header in self.headers_meant_by(operand, path) {
                self.add(&header)?;
            }
        }
        Ok(())
    }

    /// Returns the deepest folder that holds every file and every folder of headers.
    pub fn root(&self) -> PathBuf {
        let folders_of_files = self.contents.keys().filter_map(|file| file.parent());
        let folders = folders_of_files.chain(self.search.iter().map(PathBuf::as_path));
        folders.reduce(common_ancestor).unwrap_or(Path::new("/")).to_owned()
    }

    /// Lists the paths of all files.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.contents.keys().cloned().collect()
    }

    /// Returns the content of each file by its path from `root`.
    pub fn into_contents(self, root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
        let mut contents = BTreeMap::new();
        for (path, content) in self.contents {
            contents.insert(path.strip_prefix(root).unwrap_or(&path).to_owned(), content);
        }
        contents
    }

    /// Lists every file that `#include` with `operand` may read in the file `includer`.
    fn headers_meant_by(&self, operand: &str, includer: &Path) -> Vec<PathBuf> {
        let folders = includer.parent().into_iter().chain(self.search.iter().map(PathBuf::as_path));
        let mut candidates = Vec::new();
        for folder in folders {
            match header_name(operand) {
                Some(name) => candidates.push(folder.join(name)),
                // A macro names the header, so it may be any. Our own kernels never do that.
                None if self.origin == Origin::Disk => candidates.extend(headers_below(folder)),
                None => {}
            }
        }
        candidates.retain(|candidate| self.origin.has_file(candidate));
        candidates
    }
}

/// Returns what follows `#include`, if `line` is such a directive.
fn include_operand(line: &str) -> Option<&str> {
    let directive = line.trim_start_matches([BYTE_ORDER_MARK, ' ', '\t']).strip_prefix('#')?;
    Some(directive.trim_start().strip_prefix("include")?.trim())
}

/// Returns the name in `"name"` or `<name>`, or `None` if `operand` is a macro.
fn header_name(operand: &str) -> Option<&str> {
    operand.strip_prefix(['"', '<'])?.split(['"', '>']).next()
}

fn headers_below(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder).max_depth(MACRO_SEARCH_DEPTH).into_iter().flatten();
    entries.map(DirEntry::into_path).filter(|path| {
        let ending = path.extension().and_then(OsStr::to_str).unwrap_or_default();
        HEADER_ENDINGS.contains(&ending)
    })
}

/// Returns the deepest folder that holds both `one` and `other`.
fn common_ancestor<'a>(one: &'a Path, other: &'a Path) -> &'a Path {
    one.ancestors().find(|ancestor| other.starts_with(ancestor)).unwrap_or(Path::new(""))
}
