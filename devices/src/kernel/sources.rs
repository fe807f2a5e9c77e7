//! Follows `#include` lines to every file that a kernel may read.
//!
//! Conditions are ignored, so it may find too many, which costs a needless synthesis at worst. A header
//! that is not found is taken for one of the compiler's.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use pqcha_system::FileError;
use walkdir::WalkDir;

/// Where files come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// Our own kernels, as if they lay in `/`.
    BuiltIn,
    Disk,
}

impl Origin {
    pub fn read(self, path: &Path) -> io::Result<Vec<u8>> {
        if self == Self::Disk {
            return fs::read(path);
        }
        let wanted = normal(path);
        let found = pqcha_kernels::SOURCES.iter().find(|it| Path::new("/").join(it.0) == wanted);
        found.map(|(_, text)| text.as_bytes().to_vec()).ok_or(io::ErrorKind::NotFound.into())
    }
}

/// `path` without `.` and `..`, by its text alone, as TaPaSCo reads it.
pub(super) fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(normal.pop()),
            Component::CurDir => {}
            part => normal.push(part),
        }
    }
    normal
}

/// The files found so far.
pub(super) struct Closure {
    origin: Origin,
    search: Vec<PathBuf>,
    files: BTreeMap<PathBuf, Vec<u8>>,
}

impl Closure {
    pub fn new(origin: Origin, search: Vec<PathBuf>) -> Self {
        Self { origin, search, files: BTreeMap::new() }
    }

    /// Adds the file at `path`, and all that it includes.
    pub fn add(&mut self, path: &Path) -> Result<(), FileError> {
        if self.files.contains_key(&normal(path)) {
            return Ok(());
        }
        let bytes =
            self.origin.read(path).map_err(|it| FileError::new(path.display(), it.to_string()))?;
        let text = String::from_utf8_lossy(&bytes).into_owned();
        self.files.insert(normal(path), bytes);
        let folders: Vec<_> =
            path.parent().map(Path::to_owned).into_iter().chain(self.search.clone()).collect();
        for target in text.lines().filter_map(included) {
            let candidates: Vec<_> = match target.strip_prefix(['"', '<']) {
                Some(rest) => {
                    let name = rest.split(['"', '>']).next().unwrap_or_default();
                    folders.iter().map(|folder| folder.join(name)).collect()
                }
                // A macro names the header, so it may be any, here or two folders down.
                None => folders.iter().flat_map(|folder| self.headers(folder)).collect(),
            };
            for candidate in candidates {
                let exists = match self.origin {
                    Origin::Disk => candidate.is_file(),
                    Origin::BuiltIn => self.origin.read(&candidate).is_ok(),
                };
                if exists {
                    self.add(&candidate)?;
                }
            }
        }
        Ok(())
    }

    /// Our own kernels name every header outright.
    fn headers(&self, folder: &Path) -> Vec<PathBuf> {
        let walk = (self.origin == Origin::Disk).then(|| WalkDir::new(folder).max_depth(3));
        let is_header = |path: &PathBuf| {
            path.extension()
                .is_some_and(|it| ["h", "hh", "hpp", "inc"].iter().any(|kind| it == *kind))
        };
        walk.into_iter().flatten().flatten().map(|it| it.into_path()).filter(is_header).collect()
    }

    /// The deepest folder that holds every file and every folder of headers.
    pub fn root(&self) -> PathBuf {
        let folders = self.files.keys().filter_map(|file| file.parent());
        let shared =
            |a: &'_ Path, b: &Path| a.ancestors().find(|it| b.starts_with(it)).map(Path::to_owned);
        let mut folders = folders.chain(self.search.iter().map(PathBuf::as_path));
        let first = folders.next().unwrap_or(Path::new("/")).to_owned();
        folders.fold(first, |root, folder| shared(&root, folder).unwrap_or_default())
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.files.keys().cloned().collect()
    }

    pub fn into_files(self, root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
        let within = |path: PathBuf| path.strip_prefix(root).map(Path::to_owned).unwrap_or(path);
        self.files.into_iter().map(|(path, bytes)| (within(path), bytes)).collect()
    }
}

/// What follows `#include` on this line.
fn included(line: &str) -> Option<&str> {
    let directive = line.trim_start_matches(['\u{feff}', ' ', '\t']).strip_prefix('#')?;
    Some(directive.trim_start().strip_prefix("include")?.trim())
}
