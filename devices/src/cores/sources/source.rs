//! What one source declares and uses, and the order in which such files are compiled.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use pqcha_system::{FileError, cannot_read, decode};

use super::comments::without_comments;
use super::search::is_vhdl;
use super::vhdl;
use crate::cores::declared::{is_word_letter, tokens};

/// One file of Verilog, SystemVerilog or VHDL.
#[derive(Default)]
pub(crate) struct Source {
    /// Where the file was read.
    pub path: PathBuf,
    /// The whole file, with its comments.
    pub text: String,
    /// The modules, interfaces and entities that the file declares.
    pub modules: Vec<String>,
    /// The packages that the file declares.
    pub packages: Vec<String>,
    /// The entities and packages of VHDL whose architectures and bodies the file has.
    pub bodies: Vec<String>,
    /// Every word outside comments and strings. The name of one of the file's own modules or
    /// packages is among them only if the file also uses it. Those of VHDL are in lower case.
    pub words: BTreeSet<String>,
    /// Whether the file is VHDL.
    pub is_vhdl: bool,
}

impl Source {
    /// Reads the file at `path`.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let text = read_text(path)?;
        if is_vhdl(path) {
            return Ok(vhdl::source(path, text));
        }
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
        Ok(Self { path: path.into(), text, modules, packages, words, ..Self::default() })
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

    /// Tells whether `name` is the same as `declared`, which the file declares. VHDL ignores case.
    pub fn spells(&self, declared: &str, name: &str) -> bool {
        declared == name || (declared.eq_ignore_ascii_case(name) && self.is_vhdl)
    }

    /// Tells whether the file declares a module, an interface or an entity called `name`.
    pub fn has_module(&self, name: &str) -> bool {
        self.modules.iter().any(|module| self.spells(module, name))
    }

    /// Tells whether the file names something that `other` declares.
    pub fn uses(&self, other: &Self) -> bool {
        other.declared_names().any(|name| self.names(name, other))
    }

    /// Tells whether the file has the word `name`, which `owner` declares.
    pub fn names(&self, name: &str, owner: &Self) -> bool {
        if self.is_vhdl {
            self.words.contains(&name.to_ascii_lowercase())
        } else if owner.is_vhdl {
            self.words.iter().any(|word| word.eq_ignore_ascii_case(name))
        } else {
            self.words.contains(name)
        }
    }

    /// Tells whether the file has an architecture or a body for something that `other` declares.
    pub fn completes(&self, other: &Self) -> bool {
        self.bodies.iter().any(|body| other.declared_names().any(|name| other.spells(name, body)))
    }
}

/// Reads a file that a tool or a person wrote. Bytes that are no UTF-8, as in an old comment, are
/// replaced and are no error.
pub(crate) fn read_text(path: &Path) -> Result<String, FileError> {
    let bytes = fs::read(path).map_err(|error| cannot_read(path, &error))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Reads a file that only pqcha reads, such as a file list. It may be UTF-16, and have any line ends.
pub(crate) fn read_decoded(path: &Path) -> Result<String, FileError> {
    let text = fs::File::open(path).and_then(decode).and_then(io::read_to_string);
    text.map_err(|error| cannot_read(path, &error))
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
