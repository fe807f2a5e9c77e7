//! All files of a design in one folder, with the strings that name them changed to match.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use pqcha_files::{FileError, cannot_read};

use super::Files;
use crate::manifest::Design;
use crate::references::strings;

const FOLDER: &str = "src";

pub(super) struct Flat {
    pub files: Files,
    /// In the order of compilation. The other files are headers and data.
    pub sources: Vec<PathBuf>,
    pub top: String,
    /// Values are Verilog text.
    pub parameters: Vec<(String, String)>,
    defines: Vec<(String, String)>,
    /// The new names of the files that parameters and defines name.
    given: BTreeMap<String, String>,
}

/// A name that no file has yet, in any case of letters, and that Vivado's Tcl takes as it is.
fn unused(name: &str, taken: &[String]) -> String {
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), "_");
    let numbered = (2..).map(|number| format!("{number}_{plain}"));
    let mut names = [plain.clone()].into_iter().chain(numbered);
    names.find(|name| !taken.iter().any(|it| it.eq_ignore_ascii_case(name))).unwrap_or_default()
}

/// Bytes that are no UTF-8, as in an old comment, stay as they are.
fn replaced(text: &[u8], rename: impl Fn(&str) -> Option<String>) -> Vec<u8> {
    let line = |line: &[u8]| {
        let parts = line.split(|&byte| byte == b'"').enumerate().map(|(index, part)| {
            let new = std::str::from_utf8(part).ok().filter(|_| index % 2 == 1).and_then(&rename);
            new.map_or(part.to_vec(), String::into_bytes)
        });
        parts.collect::<Vec<_>>().join(&b'"')
    };
    text.split_inclusive(|&byte| byte == b'\n').flat_map(line).collect()
}

impl Flat {
    pub fn of(design: &Design) -> Result<Self, FileError> {
        let (all, mut names) = (design.all_files(), Vec::new());
        for file in &all {
            names.push(unused(&file.file_name().unwrap_or_default().to_string_lossy(), &names));
        }
        let real = |file: &PathBuf| fs::canonicalize(design.folder.join(file)).ok();
        let reals: Vec<_> = all.iter().map(real).collect();
        let name_of =
            |file: &PathBuf| Some(names[reals.iter().position(|it| *it == real(file))?].clone());
        let rename = |name: &str, from: &Path| name_of(&design.resolve(name, from)?);

        let mut files = Files::new();
        for (file, name) in all.iter().zip(&names) {
            let path = design.folder.join(file);
            let text = fs::read(&path).map_err(|error| cannot_read(&path, &error))?;
            files.insert(Path::new(FOLDER).join(name), replaced(&text, |it| rename(it, file)));
        }
        let values = design.parameters.iter().chain(&design.defines).flat_map(|it| strings(&it.1));
        let given: BTreeMap<String, String> =
            values.filter_map(|it| Some((it.into(), rename(it, Path::new(""))?))).collect();
        let moved = |pairs: &[(String, String)]| {
            let value = |text: &String| replaced(text.as_bytes(), |it| given.get(it).cloned());
            pairs
                .iter()
                .map(|it| (it.0.clone(), String::from_utf8_lossy(&value(&it.1)).into()))
                .collect()
        };
        Ok(Self {
            files,
            sources: design
                .files
                .iter()
                .filter_map(name_of)
                .map(|it| Path::new(FOLDER).join(it))
                .collect(),
            top: design.top.clone(),
            parameters: moved(&design.parameters),
            defines: moved(&design.defines),
            given,
        })
    }

    /// A string of the manifest, with the new name of a file that it names.
    pub fn renamed(&self, text: &str) -> String {
        let within = || {
            String::from_utf8_lossy(&replaced(text.as_bytes(), |it| self.given.get(it).cloned()))
                .into()
        };
        self.given.get(text).cloned().unwrap_or_else(within)
    }

    /// Packaged IP cannot set a macro, so each source begins with them.
    pub fn define_in_sources(&mut self) {
        let define = |(name, value): &(String, String)| {
            format!("`ifndef {name}\n`define {name} {value}\n`endif\n")
        };
        let head: String = self.defines.iter().map(define).collect();
        for (_, text) in self.files.iter_mut().filter(|it| self.sources.contains(it.0)) {
            text.splice(..0, head.bytes());
        }
    }

    pub fn add_source(&mut self, name: &str, text: Vec<u8>) {
        let taken =
            self.files.keys().filter_map(|it| Some(it.file_name()?.to_string_lossy().into_owned()));
        let path = Path::new(FOLDER).join(unused(name, &taken.collect::<Vec<_>>()));
        self.files.insert(path.clone(), text);
        self.sources.push(path);
    }
}
