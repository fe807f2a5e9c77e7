//! What one file of Verilog declares and uses, and the order in which such files are compiled.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use pqcha_system::{FileError, cannot_read};

use super::comments::without_comments;
use crate::cores::declared::{is_word_letter, tokens};

/// One file of Verilog or SystemVerilog.
pub(crate) struct Source {
    /// Where the file was read.
    pub path: PathBuf,
    /// The whole file, with its comments.
    pub text: String,
    /// The modules and interfaces that the file declares.
    pub modules: Vec<String>,
    /// The packages that the file declares.
    pub packages: Vec<String>,
    /// Every word outside comments and strings. The name of one of the file's own modules or
    /// packages is among them only if the file also uses it.
    pub words: BTreeSet<String>,
}

impl Source {
    /// Reads the file at `path`.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let text = read_text(path)?;
        let code = without_comments(&text);
        let mut modules = Vec::new();
        let mut packages = Vec::new();
        let mut words = BTreeSet::new();
        let mut previous = "";
        for word in tokens(&code).into_iter().filter(|token| token.starts_with(is_word_letter)) {
            match previous {
                "module" | "interface" => modules.push(word.to_owned()),
                "package" => packages.push(word.to_owned()),
                // The label in `endmodule : name` is no use of the module.
                "endmodule" if modules.last().is_some_and(|module| module == word) => {}
                _ => {
                    words.insert(word.to_owned());
                }
            }
            previous = word;
        }
        Ok(Self { path: path.into(), text, modules, packages, words })
    }

    /// Reads each of the files at `paths`.
    pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Self>, FileError> {
        paths.iter().map(|path| Self::read(path)).collect()
    }

    /// Returns the file's path from `folder`, or its whole path if it lies elsewhere.
    pub fn path_within(&self, folder: &Path) -> &Path {
        self.path.strip_prefix(folder).unwrap_or(&self.path)
    }

    /// Lists the names of the modules and packages that the file declares.
    pub fn declared_names(&self) -> impl Iterator<Item = &String> {
        self.modules.iter().chain(&self.packages)
    }

    /// Tells whether the file declares a module or an interface called `name`.
    pub fn has_module(&self, name: &str) -> bool {
        self.modules.iter().any(|module| module == name)
    }

    /// Tells whether the file names something that `other` declares.
    pub fn uses(&self, other: &Self) -> bool {
        other.declared_names().any(|name| self.words.contains(name))
    }
}

/// Reads a file that a tool or a person wrote. Bytes that are no UTF-8, as in an old comment, are
/// replaced and are no error.
pub(crate) fn read_text(path: &Path) -> Result<String, FileError> {
    let bytes = fs::read(path).map_err(|error| cannot_read(path, &error))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Sorts `sources` as a compiler needs them: first the files of macros, then each package after the
/// packages that it uses, and then the modules.
pub(crate) fn in_compile_order(sources: Vec<Source>) -> Vec<Source> {
    let mut macro_files = Vec::new();
    let mut package_files = Vec::new();
    let mut module_files = Vec::new();
    for source in sources {
        if !source.packages.is_empty() {
            package_files.push(source);
        } else if source.modules.is_empty() {
            macro_files.push(source);
        } else {
            module_files.push(source);
        }
    }

    let mut waiting = macro_files;
    waiting.extend(package_files);
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let is_ready = |source: &Source| {
            waiting.iter().all(|other| other.path == source.path || !source.uses(other))
        };
        // If files use each other in a circle, none is ready, and the first one goes next.
        let next = waiting.iter().position(is_ready).unwrap_or(0);
        ordered.push(waiting.remove(next));
    }
    ordered.extend(module_files);
    ordered
}
