//! The Verilog that a manifest names.

use std::fs;
use std::path::{Path, PathBuf};

use pqcha_system::FileError;
use pqcha_system::settings::Spanned;
use toml::Value;

use super::keys::Table;
use super::parameter::{ParameterValue, is_identifier, macro_text};
use super::{Manifest, Override};
use crate::cores::built_in;
use crate::cores::sources::{Source, VERILOG, files_below, in_order};

/// IEEE 1800-2017, 6.20.1.
const ONLY_FROM_OUTSIDE: &str = "a local parameter cannot be set, and in a module with a `#( )` list, \
                                 every parameter of the body is local: move it into the list";

/// All that a tool needs to elaborate a core. Paths count from `folder`.
#[derive(Clone)]
pub struct Design {
    pub folder: PathBuf,
    pub top: String,
    pub files: Vec<PathBuf>,
    /// The files that the manifest lists as `data`.
    pub data: Vec<PathBuf>,
    /// Where headers, ROM files and modules are sought.
    pub search: Vec<PathBuf>,
    /// Values are Verilog text.
    pub defines: Vec<(String, String)>,
    pub parameters: Vec<(String, String)>,
}

impl Design {
    /// The one name of `file`, whichever links lead to it.
    pub(crate) fn real(&self, file: &Path) -> PathBuf {
        let path = self.folder.join(file);
        fs::canonicalize(&path).unwrap_or(path)
    }

    /// `file` as the user would name it.
    pub fn shown(&self, file: &Path) -> String {
        let path: PathBuf = self.folder.join(file).components().collect();
        path.strip_prefix(".").unwrap_or(&path).display().to_string()
    }

    /// Each name that leads to `file` from one of the folders that are searched.
    pub(crate) fn names_of<'a>(&'a self, file: &'a Path) -> impl Iterator<Item = &'a Path> {
        self.search.iter().filter_map(|folder| file.strip_prefix(folder).ok())
    }

    /// The files that `name` leads to, in the order of the folders.
    pub(crate) fn find(&self, name: &Path) -> Vec<PathBuf> {
        let places = self.search.iter().map(|folder| dotted(&folder.join(name)));
        places.filter(|place| self.folder.join(place).is_file()).collect()
    }

    /// The files that a core could mean as it reads `name`: by its path, or else by its last part.
    pub(crate) fn all_data(&self, name: &str) -> Vec<PathBuf> {
        let name = Path::new(name);
        let by_path = self.find(name);
        match name.file_name() {
            Some(last_part) if by_path.is_empty() => self.find(last_part.as_ref()),
            _ => by_path,
        }
    }

    /// The file that a simulation opens for `name`.
    pub(crate) fn find_data(&self, name: &str) -> Option<PathBuf> {
        self.all_data(name).into_iter().next()
    }
}

/// `path` with `./` in front unless it is absolute, so that no name can pass for an option.
pub(crate) fn dotted(path: &Path) -> PathBuf {
    Path::new(".").join(path).components().collect()
}

impl Manifest {
    /// Our own cores are unpacked into `cache`.
    pub fn design(&self, cache: &Path) -> Result<Design, FileError> {
        let keys = &self.keys;
        let beside = self.text.resolve(".");
        let folder = if self.is_built_in { built_in::unpack(cache)?.join(beside) } else { beside };
        let Some(top) = keys.top.as_ref().filter(|_| !keys.sources.is_empty()) else {
            let cause = "a simulation or a synthesis needs both `top` and `sources`";
            return Err(self.error(None, cause));
        };

        let mut search = Vec::new();
        for named in &keys.include {
            if !self.is_folder(&folder, named)? {
                return Err(self.wrong_path(named, "is no folder"));
            }
            search.push(self.for_tools(named, named.get_ref())?);
        }
        let mut files = Vec::new();
        for named in &keys.sources {
            for file in self.sources(&folder, named)? {
                files.push(self.for_tools(named, &file)?);
            }
        }
        let mut data = Vec::new();
        for named in keys.data.iter().flatten() {
            if self.is_folder(&folder, named)? {
                return Err(self.wrong_path(named, "is a folder; list the files in it"));
            }
            data.push(self.for_tools(named, named.get_ref())?);
        }
        let parent = |file: &PathBuf| file.parent().map(Path::to_owned);
        search.extend(files.iter().filter_map(parent));
        search.push(".".into());
        search.extend(data.iter().filter_map(parent));

        Ok(Design {
            folder,
            top: top.get_ref().clone(),
            files: distinct(files),
            data,
            search: distinct(search),
            defines: self.values(&keys.defines, macro_text)?,
            parameters: self.parameters()?,
        })
    }

    fn wrong_path(&self, named: &Spanned<PathBuf>, cause: &str) -> FileError {
        self.text.error(named.span(), format!("{} {cause}", named.get_ref().display()))
    }

    fn is_folder(&self, folder: &Path, named: &Spanned<PathBuf>) -> Result<bool, FileError> {
        match fs::metadata(folder.join(named.get_ref())) {
            Ok(found) => Ok(found.is_dir()),
            Err(error) => Err(self.wrong_path(named, &format!("cannot be read: {error}"))),
        }
    }

    /// The files that one entry of `sources` stands for, in the order of compilation.
    fn sources(&self, folder: &Path, named: &Spanned<PathBuf>) -> Result<Vec<PathBuf>, FileError> {
        let path = named.get_ref();
        if path.extension().is_some_and(|ending| ending == "vhd" || ending == "vhdl") {
            return Err(self.wrong_path(named, "is VHDL, which Verilator cannot read"));
        }
        if !self.is_folder(folder, named)? {
            return Ok(vec![path.clone()]);
        }
        let found = files_below(&folder.join(path), &VERILOG);
        if found.is_empty() {
            return Err(self.wrong_path(named, "holds no .v or .sv file"));
        }
        let sources = found.iter().map(|file| Source::read(file)).collect::<Result<_, _>>()?;
        let relative =
            |source: Source| source.path.strip_prefix(folder).unwrap_or(&source.path).into();
        Ok(in_order(sources).into_iter().map(relative).collect())
    }

    /// `path`, which comes from the entry `named`, as the tools are given it.
    ///
    /// Verilator and Yosys put a variable's value for `$NAME` in a path, and have no escape for it.
    /// Verilator cannot write a `"` or a `\` into its own `line` directives.
    fn for_tools(&self, named: &Spanned<PathBuf>, path: &Path) -> Result<PathBuf, FileError> {
        let is_misread = |letter: &char| letter.is_control() || "$\"\\\u{fffd}".contains(*letter);
        match path.to_string_lossy().chars().find(is_misread) {
            Some(letter) => {
                let cause = format!(
                    "{} has {letter:?} in its path, which the tools would misread",
                    path.display()
                );
                Err(self.text.error(named.span(), cause).advise("rename it"))
            }
            None => Ok(dotted(path)),
        }
    }

    /// Those of the manifest or its preset, and then those that override them.
    fn parameters(&self) -> Result<Vec<(String, String)>, FileError> {
        let verilog = |value: &Value| Ok(ParameterValue::new(value.clone())?.verilog().to_owned());
        let mut parameters = self.values(&self.keys.parameters, verilog)?;
        for Override { name, value, .. } in &self.overrides {
            if !is_identifier(name) {
                return Err(
                    self.about_parameter(name, format!("`{name}` is no name of a parameter"))
                );
            }
            parameters.retain(|(other, _)| other != name);
            parameters.push((name.clone(), value.verilog().into()));
        }
        Ok(parameters)
    }

    fn values(
        &self,
        table: &Table<Value>,
        verilog: fn(&Value) -> Result<String, String>,
    ) -> Result<Vec<(String, String)>, FileError> {
        let entry = |(name, value): (&Spanned<String>, &Value)| {
            let wrong = |cause: &str| self.text.error(name.span(), format!("`{name}` {cause}"));
            if !is_identifier(name.get_ref()) {
                return Err(wrong("is no name of letters, digits and `_`"));
            }
            Ok((name.get_ref().clone(), verilog(value).map_err(|cause| wrong(&cause))?))
        };
        table.iter().map(entry).collect()
    }

    /// Whether it has the key `data`, and so vouches that no other file is read unseen.
    pub(crate) fn lists_data(&self) -> bool {
        self.keys.data.is_some()
    }

    pub(crate) fn unknown_parameter(&self, design: &Design, name: &str) -> FileError {
        let error = self.about_parameter(name, format!("{} has no parameter `{name}`", design.top));
        let mut sources =
            design.files.iter().flat_map(|file| Source::read(&design.folder.join(file)));
        if sources.any(|source| source.modules.contains(&design.top) && source.words.contains(name))
        {
            return error.advise(ONLY_FROM_OUTSIDE);
        }
        error
    }

    /// An error at the place that sets the parameter `name`.
    fn about_parameter(&self, name: &str, cause: String) -> FileError {
        if let Some(given) = self.overrides.iter().rfind(|given| given.name == name) {
            let (file, line) = &given.origin;
            let mut error = FileError::new(file, cause);
            error.line = *line;
            return error;
        }
        let key = self.keys.parameters.keys().find(|key| key.get_ref() == name);
        self.error(key.map(Spanned::span), cause)
    }
}

fn distinct(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut seen = std::collections::HashSet::new();
    paths.retain(|path| seen.insert(path.clone()));
    paths
}
