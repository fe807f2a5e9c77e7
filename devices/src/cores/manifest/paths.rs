//! Follows the paths of a manifest's `sources`, `include` and `data`, and so makes its [`Design`].

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use pqcha_system::FileError;
use pqcha_system::settings::{Settings, Spanned};

use super::Manifest;
use super::design::{Design, dotted};
use crate::cores::built_in;
use crate::cores::sources::{Source, VERILOG_ENDINGS, files_below, in_compile_order};

/// The characters that the tools would misread in a path, beside the control characters.
///
/// Verilator and Yosys put a variable's value for `$NAME`, and have no escape for it. Verilator
/// cannot write a `"` or a `\` into its own `line` directives. The replacement character stands for
/// bytes that are no UTF-8.
const MISREAD_IN_PATHS: [char; 4] = ['$', '"', '\\', char::REPLACEMENT_CHARACTER];

/// One path in a list of the manifest.
type Entry = Spanned<PathBuf>;

impl Manifest {
    /// Returns the design that the manifest names, with the parameters that are set by now. The
    /// files of our own cores are unpacked into the folder `cache`.
    pub fn design(&self, cache: &Path) -> Result<Design, FileError> {
        let keys = &self.keys;
        let mut folder = self.text.resolve(".");
        if self.is_built_in {
            folder = built_in::unpack(cache)?.join(folder);
        }
        let top = match &keys.top {
            Some(top) if !keys.sources.is_empty() => top.get_ref().clone(),
            _ => {
                let cause = "a simulation or a synthesis needs both `top` and `sources`";
                return Err(self.error(None, cause));
            }
        };

        let resolver = PathResolver { text: &self.text, folder: &folder };
        let mut search = Vec::new();
        for entry in &keys.include {
            search.push(resolver.include_folder(entry)?);
        }
        let mut files = Vec::new();
        for entry in &keys.sources {
            for file in resolver.source_files(entry)? {
                files.push(resolver.for_tools(entry, &file)?);
            }
        }
        let mut data = Vec::new();
        for entry in keys.data.iter().flatten() {
            data.push(resolver.data_file(entry)?);
        }
        search.extend(folders_of(&files));
        search.push(".".into());
        search.extend(folders_of(&data));

        Ok(Design {
            folder,
            top,
            files: without_repeats(files),
            data,
            search: without_repeats(search),
            defines: self.defines_as_verilog()?,
            parameters: self.parameters_as_verilog()?,
        })
    }
}

/// Checks the paths of one manifest. Each error names the line of the path.
struct PathResolver<'a> {
    text: &'a Settings,
    /// The folder from which the paths count.
    folder: &'a Path,
}

impl PathResolver<'_> {
    /// Checks one entry of `include`.
    fn include_folder(&self, entry: &Entry) -> Result<PathBuf, FileError> {
        if !self.is_folder(entry)? {
            return Err(self.error(entry, "is no folder"));
        }
        self.for_tools(entry, entry.get_ref())
    }

    /// Checks one entry of `data`.
    fn data_file(&self, entry: &Entry) -> Result<PathBuf, FileError> {
        if self.is_folder(entry)? {
            return Err(self.error(entry, "is a folder; list the files in it"));
        }
        self.for_tools(entry, entry.get_ref())
    }

    /// Lists the files that one entry of `sources` stands for, in the order of compilation.
    fn source_files(&self, entry: &Entry) -> Result<Vec<PathBuf>, FileError> {
        let path = entry.get_ref();
        if path.extension().is_some_and(|ending| ending == "vhd" || ending == "vhdl") {
            return Err(self.error(entry, "is VHDL, which Verilator cannot read"));
        }
        if !self.is_folder(entry)? {
            return Ok(vec![path.clone()]);
        }
        let found = files_below(&self.folder.join(path), &VERILOG_ENDINGS);
        if found.is_empty() {
            return Err(self.error(entry, "holds no .v or .sv file"));
        }
        let sources = in_compile_order(Source::read_all(&found)?);
        Ok(sources.iter().map(|source| source.path_within(self.folder).to_owned()).collect())
    }

    /// Returns `path`, which comes from `entry`, as the tools are given it.
    fn for_tools(&self, entry: &Entry, path: &Path) -> Result<PathBuf, FileError> {
        let shown = path.to_string_lossy();
        let is_misread = |letter: &char| letter.is_control() || MISREAD_IN_PATHS.contains(letter);
        if let Some(letter) = shown.chars().find(is_misread) {
            let cause =
                format!("{shown} has {letter:?} in its path, which the tools would misread");
            return Err(self.text.error(entry.span(), cause).advise("rename it"));
        }
        Ok(dotted(path))
    }

    /// Tells whether `entry` is a folder. Fails if it does not exist.
    fn is_folder(&self, entry: &Entry) -> Result<bool, FileError> {
        match fs::metadata(self.folder.join(entry.get_ref())) {
            Ok(metadata) => Ok(metadata.is_dir()),
            Err(error) => Err(self.error(entry, &format!("cannot be read: {error}"))),
        }
    }

    /// Makes an error whose sentence begins with the path of `entry`, and goes on with `cause`.
    fn error(&self, entry: &Entry, cause: &str) -> FileError {
        self.text.error(entry.span(), format!("{} {cause}", entry.get_ref().display()))
    }
}

fn folders_of(files: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    files.iter().filter_map(|file| file.parent()).map(Path::to_owned)
}

/// Keeps only the first of each path.
fn without_repeats(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut seen = HashSet::new();
    paths.retain(|path| seen.insert(path.clone()));
    paths
}
