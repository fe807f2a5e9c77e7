//! Follows the paths of a manifest's `sources`, `include` and `data`, and so makes its [`Design`].

use std::collections::HashSet;
use std::fmt::Display;
use std::fs;
use std::path::{self, Path, PathBuf};

use glob::{MatchOptions, Pattern, glob_with};
use pqcha_system::FileError;
use pqcha_system::settings::{Settings, Spanned};

use super::Manifest;
use super::design::{Design, for_tools};
use super::file_list::{Listed, is_file_list, read_file_list};
use super::keys::Table;
use crate::cores::built_in;
use crate::cores::sources::{
    Source, VERILOG_ENDINGS, VHDL_ENDINGS, files_below, in_compile_order, is_vhdl,
};

/// One path in a list of the manifest.
type Entry = Spanned<PathBuf>;

impl Manifest {
    /// Returns the design that the manifest names, with the parameters that are set by now. The
    /// files of our own cores are unpacked into the folder `cache`.
    ///
    /// Its VHDL is not yet converted, and its top module has no wrapper: `verilator::prepare` goes on
    /// from here.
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
        let mut listed = Listed::default();
        for entry in &keys.sources {
            resolver.add_sources(entry, &keys.variables, &mut listed)?;
        }
        let (vhdl, files): (Vec<_>, Vec<_>) =
            listed.files.into_iter().partition(|file| is_vhdl(file));
        let mut defines = self.defines_as_verilog()?;
        for (name, value) in listed.defines {
            if defines.iter().all(|(known, _)| *known != name) {
                defines.push((name, value));
            }
        }
        let mut data = Vec::new();
        for entry in keys.data.iter().flatten() {
            data.push(resolver.data_file(entry)?);
        }
        search.extend(listed.folders);
        search.extend(folders_of(&files));
        search.push(".".into());
        search.extend(folders_of(&data));

        Ok(Design {
            folder,
            top,
            files: without_repeats(files),
            data,
            search: without_repeats(search),
            defines,
            parameters: self.parameters_as_verilog()?,
            origins: without_repeats([listed.lists, vhdl].concat()),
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

    /// Adds all that one entry of `sources` stands for to `listed`.
    fn add_sources(
        &self,
        entry: &Entry,
        variables: &Table<String>,
        listed: &mut Listed,
    ) -> Result<(), FileError> {
        let path = entry.get_ref();
        let files = if self.is_glob(path) {
            self.in_order(self.matches(entry)?)?
        } else if self.is_folder(entry)? {
            self.in_order(self.files_in_folder(entry)?)?
        } else if is_file_list(path) {
            return read_file_list(self.folder, path, variables, listed);
        } else {
            vec![path.clone()]
        };
        for file in files {
            listed.files.push(self.for_tools(entry, &file)?);
        }
        Ok(())
    }

    /// Tells whether `path` has a wildcard, and is not the very name of a file.
    fn is_glob(&self, path: &Path) -> bool {
        path.to_string_lossy().contains(['*', '?', '[']) && !self.folder.join(path).exists()
    }

    /// Lists the files that the glob `entry` matches, in the order of their names.
    fn matches(&self, entry: &Entry) -> Result<Vec<PathBuf>, FileError> {
        let unreadable =
            |error: &dyn Display| self.error(entry, &format!("cannot be read: {error}"));
        let folder = path::absolute(self.folder.join(".")).map_err(|error| unreadable(&error))?;
        let escaped = Pattern::escape(&folder.to_string_lossy());
        let pattern = Path::new(&escaped).join(entry.get_ref());
        let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
        let found = glob_with(&pattern.to_string_lossy(), options)
            .map_err(|error| self.error(entry, &format!("is no glob: {}", error.msg)))?;

        let mut files = Vec::new();
        for file in found {
            let file = file.map_err(|error| unreadable(&error))?;
            if file.is_file() {
                files.push(self.folder.join(file.strip_prefix(&folder).unwrap_or(&file)));
            }
        }
        if files.is_empty() {
            return Err(self.error(entry, "matches no file"));
        }
        Ok(files)
    }

    /// Lists the Verilog and the VHDL below the folder `entry`.
    fn files_in_folder(&self, entry: &Entry) -> Result<Vec<PathBuf>, FileError> {
        let endings = [VERILOG_ENDINGS, VHDL_ENDINGS].concat();
        let files = files_below(&self.folder.join(entry.get_ref()), &endings);
        if files.is_empty() {
            return Err(self.error(entry, "holds no .v or .sv file, and no VHDL"));
        }
        Ok(files)
    }

    /// Puts `files` into the order of compilation, and makes their paths count from the folder.
    fn in_order(&self, files: Vec<PathBuf>) -> Result<Vec<PathBuf>, FileError> {
        // GHDL finds the order of VHDL by itself.
        let (vhdl, verilog): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| is_vhdl(file));
        let sources = in_compile_order(Source::read_all(&verilog)?);
        let verilog = sources.iter().map(|source| source.path_within(self.folder));
        let vhdl = vhdl.iter().map(|file| file.strip_prefix(self.folder).unwrap_or(file));
        Ok(verilog.chain(vhdl).map(Path::to_owned).collect())
    }

    /// Returns `path`, which comes from `entry`, as the tools are given it.
    fn for_tools(&self, entry: &Entry, path: &Path) -> Result<PathBuf, FileError> {
        for_tools(path).map_err(|cause| self.text.error(entry.span(), cause).advise("rename it"))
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
