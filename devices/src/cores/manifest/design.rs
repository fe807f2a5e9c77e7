//! All that a tool needs to elaborate a core, and how a name in its Verilog leads to a file.

use std::fs;
use std::path::{Path, PathBuf};

use crate::cores::sources::read_text;

/// The characters that the tools would misread in a path, beside the control characters.
///
/// Verilator and Yosys put a variable's value for `$NAME`, and have no escape for it. Verilator
/// cannot write a `"` or a `\` into its own `line` directives. The replacement character stands for
/// bytes that are no UTF-8.
const MISREAD_IN_PATHS: [char; 4] = ['$', '"', '\\', char::REPLACEMENT_CHARACTER];

/// All that a tool needs to elaborate a core. The other paths count from `folder`.
#[derive(Clone, Default)]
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
    /// The files that the design is made from, and that no reader of Verilog is given: file lists,
    /// and VHDL.
    pub origins: Vec<PathBuf>,
}

impl Design {
    /// Returns `file` as the user would name it.
    pub fn shown(&self, file: &Path) -> String {
        shown(&self.folder, file)
    }

    /// Returns the one path of `file`, whichever links lead to it.
    pub(crate) fn real(&self, file: &Path) -> PathBuf {
        let path = self.folder.join(file);
        fs::canonicalize(&path).unwrap_or(path)
    }

    /// Adds a source that pqcha has written into the cache. It is compiled last.
    pub(crate) fn add_generated(&mut self, file: PathBuf) {
        self.search.extend(file.parent().map(Path::to_owned));
        self.files.push(file);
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
        let by_path = self.find(Path::new(name));
        // A path that was written on Windows has backslashes.
        match name.rsplit(['/', '\\']).next() {
            Some(last_part) if by_path.is_empty() => self.find(Path::new(last_part)),
            _ => by_path,
        }
    }

    /// Finds the file that a simulation opens for `name`.
    pub(crate) fn find_data(&self, name: &str) -> Option<PathBuf> {
        self.all_data(name).into_iter().next()
    }
}

/// Returns `file`, which counts from `folder`, as the user would name it.
pub(super) fn shown(folder: &Path, file: &Path) -> String {
    let path: PathBuf = folder.join(file).components().collect();
    path.strip_prefix(".").unwrap_or(&path).display().to_string()
}

/// Returns `path` with `./` in front unless it is absolute, so that no name can pass for an option.
pub(crate) fn dotted(path: &Path) -> PathBuf {
    Path::new(".").join(path).components().collect()
}

/// Returns `path` as the tools are given it, or says why they would misread it.
pub(super) fn for_tools(path: &Path) -> Result<PathBuf, String> {
    let shown = path.to_string_lossy();
    let is_misread = |letter: &char| letter.is_control() || MISREAD_IN_PATHS.contains(letter);
    match shown.chars().find(is_misread) {
        Some(letter) => {
            Err(format!("{shown} has {letter:?} in its path, which the tools would misread"))
        }
        None => Ok(dotted(path)),
    }
}
