//! All that a tool needs to elaborate a core, and how a name in its Verilog leads to a file.

use std::fs;
use std::path::{Path, PathBuf};

use crate::cores::sources::read_text;

/// All that a tool needs to elaborate a core. The other paths count from `folder`.
#[derive(Clone)]
pub struct Design {
    /// The folder in which the tools run: that of the manifest.
    pub folder: PathBuf,
    /// The name of the top module.
    pub top: String,
    /// The sources, in the order of compilation.
    pub files: Vec<PathBuf>,
    /// The files that the manifest lists as `data`.
    pub data: Vec<PathBuf>,
    /// The folders in which headers, ROM files and modules are sought, in that search's order.
    pub search: Vec<PathBuf>,
    /// The name of each macro, and its value as Verilog text.
    pub defines: Vec<(String, String)>,
    /// The name of each parameter of the top module that is set, and its value as Verilog text.
    pub parameters: Vec<(String, String)>,
}

impl Design {
    /// Returns `file` as the user would name it.
    pub fn shown(&self, file: &Path) -> String {
        let path: PathBuf = self.folder.join(file).components().collect();
        path.strip_prefix(".").unwrap_or(&path).display().to_string()
    }

    /// Returns the one path of `file`, whichever links lead to it.
    pub(crate) fn real(&self, file: &Path) -> PathBuf {
        let path = self.folder.join(file);
        fs::canonicalize(&path).unwrap_or(path)
    }

    /// Returns the text of `file`, or no text if it cannot be read.
    pub(crate) fn text_of(&self, file: &Path) -> String {
        read_text(&self.folder.join(file)).unwrap_or_default()
    }

    /// Lists each name that leads to `file` from one of the folders that are searched.
    pub(crate) fn names_of<'a>(&'a self, file: &'a Path) -> impl Iterator<Item = &'a Path> {
        self.search.iter().filter_map(|folder| file.strip_prefix(folder).ok())
    }

    /// Lists the files that `name` leads to, in the order of the folders that are searched.
    pub(crate) fn find(&self, name: &Path) -> Vec<PathBuf> {
        let candidates = self.search.iter().map(|folder| dotted(&folder.join(name)));
        candidates.filter(|candidate| self.folder.join(candidate).is_file()).collect()
    }

    /// Lists the files that a core could mean as it reads `name`: those that the whole path leads
    /// to, or if there is none, those that its last part leads to.
    pub(crate) fn all_data(&self, name: &str) -> Vec<PathBuf> {
        let name = Path::new(name);
        let by_path = self.find(name);
        match name.file_name() {
            Some(last_part) if by_path.is_empty() => self.find(last_part.as_ref()),
            _ => by_path,
        }
    }

    /// Finds the file that a simulation opens for `name`.
    pub(crate) fn find_data(&self, name: &str) -> Option<PathBuf> {
        self.all_data(name).into_iter().next()
    }
}

/// Returns `path` with `./` in front unless it is absolute, so that no name can pass for an option.
pub(crate) fn dotted(path: &Path) -> PathBuf {
    Path::new(".").join(path).components().collect()
}
