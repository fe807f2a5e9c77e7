//! Puts all files of a core into one folder, and changes the strings that name them to match.
//!
//! | Module | Job |
//! |---|---|
//! | `names` | File names that are free, and that Vivado's Tcl takes |
//! | `originals` | The core's own files, and what each is called in the copy |
//! | `check` | Having Verilator confirm that the copy is the same design |

mod check;
mod names;
mod originals;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use check::check_same_design;
use minijinja::context;
use names::{is_plain_path, unused_name};
use originals::{Original, Originals};
use pqcha_system::FileError;

use crate::cores::error::BuildError;
use crate::cores::files::CoreFiles;
use crate::cores::manifest::Manifest;
use crate::cores::sources::replace_strings;
use crate::cores::template::render;

/// The one folder that holds the copies.
const FOLDER: &str = "src";

/// The content of each file of a package, by its path.
pub type Files = BTreeMap<PathBuf, Vec<u8>>;

/// A copy of a core whose files lie in one folder.
pub(super) struct Flat {
    /// The sources, the headers and the data.
    pub files: Files,
    /// Which of `files` are sources, in the order of compilation.
    pub sources: Vec<PathBuf>,
    /// Which of `files` the manifest lists as `data`.
    pub data: Vec<PathBuf>,
    /// The name of the top module.
    pub top: String,
    /// The name of each parameter that is set, and its value as Verilog text.
    pub parameters: Vec<(String, String)>,
    /// The name of each macro, and its value as Verilog text.
    pub defines: Vec<(String, String)>,
    /// For each string that names a header or a data file, that file's name in the copy.
    renames: BTreeMap<String, String>,
    /// For each of `files`, the real path of the file that it is a copy of.
    original_paths: BTreeMap<PathBuf, PathBuf>,
}

impl Flat {
    /// Copies `core`. Fails if the list of its files may be incomplete, or if the copy would be
    /// another design.
    pub fn of(manifest: &Manifest, core: &CoreFiles) -> Result<Self, BuildError> {
        if let Some(gap) = &core.gap {
            return Err(gap.clone().into());
        }
        let flat = Self::copy(core)?;
        // Only headers and data are found by names that may no longer hold.
        if !core.headers.is_empty() || !core.data.is_empty() {
            check_same_design(&flat, manifest, core)?;
        }
        Ok(flat)
    }

    /// Returns a string of the manifest with the new name of each file that it names. A parameter's
    /// string is a name as a whole, and a macro's has names in quotes.
    pub fn renamed(&self, text: &str) -> String {
        match self.renames.get(text) {
            Some(name) => name.clone(),
            None => rename_in_verilog(text, &self.renames),
        }
    }

    /// Makes each source begin with the definitions of the macros, which packaged IP cannot set.
    pub fn define_in_sources(&mut self) -> Result<(), BuildError> {
        let template = include_str!("defines.v.j2");
        let definitions = render("defines.v", template, context! { defines => self.defines })?;
        for (path, content) in &mut self.files {
            if self.sources.contains(path) {
                *content = [definitions.as_bytes(), content].concat();
            }
        }
        Ok(())
    }

    /// Adds a source that is compiled last. It is called `name`, unless a file already is.
    pub fn add_source(&mut self, name: &str, content: Vec<u8>) {
        let mut taken = Vec::new();
        for path in self.files.keys() {
            taken.push(path.file_name().unwrap_or_default().to_string_lossy().into_owned());
        }
        let path = in_folder(unused_name(name, &taken));
        self.files.insert(path.clone(), content);
        self.sources.push(path);
    }

    fn copy(core: &CoreFiles) -> Result<Self, FileError> {
        let design = &core.design;
        let originals = Originals::read(core)?;
        let renames = originals.renames();
        let copies_of = |files: &[PathBuf]| {
            let found = files.iter().filter_map(|file| originals.find(file));
            found.map(|original| in_folder(&original.new_name)).collect()
        };
        let mut flat = Self {
            files: Files::new(),
            sources: copies_of(&design.files),
            data: copies_of(&design.data),
            top: design.top.clone(),
            parameters: rename_in_values(&design.parameters, &renames),
            defines: rename_in_values(&design.defines, &renames),
            renames,
            original_paths: BTreeMap::new(),
        };

        for original in &originals.files {
            flat.add_copy(in_folder(&original.new_name), original);
        }
        for (name, original) in originals.unchangeable_names() {
            let path = in_folder(name);
            if is_plain_path(name) && !flat.files.contains_key(&path) {
                flat.add_copy(path, original);
            }
        }
        Ok(flat)
    }

    fn add_copy(&mut self, path: PathBuf, original: &Original) {
        let content = if original.is_verilog {
            replace_strings(&original.content, &self.renames)
        } else {
            original.content.clone()
        };
        self.original_paths.insert(path.clone(), original.real_path.clone());
        self.files.insert(path, content);
    }
}

/// Returns the path in the package of the copy called `name`.
fn in_folder(name: impl AsRef<Path>) -> PathBuf {
    Path::new(FOLDER).join(name).components().collect()
}

/// Returns parameters or macros with the new name of each file that their values name.
fn rename_in_values(
    values: &[(String, String)],
    renames: &BTreeMap<String, String>,
) -> Vec<(String, String)> {
    values.iter().map(|(name, value)| (name.clone(), rename_in_verilog(value, renames))).collect()
}

fn rename_in_verilog(text: &str, renames: &BTreeMap<String, String>) -> String {
    String::from_utf8_lossy(&replace_strings(text.as_bytes(), renames)).into_owned()
}
