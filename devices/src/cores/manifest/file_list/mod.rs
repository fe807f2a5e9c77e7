//! Reads a simulator's file list: its sources, its folders, its macros and the lists that it names.
//!
//! `words` splits its text, and `survey` reads a list for which a manifest is yet to be drafted.

mod survey;
mod words;

use std::path::{Path, PathBuf};
use std::{env, fs};

use pqcha_system::FileError;
pub(crate) use survey::SurveyedList;
use words::{Word, expand, words};

use super::design::{dotted, for_tools, shown};
use super::keys::Table;
use super::value::is_identifier;
use crate::cores::sources::read_decoded;

/// The endings by which a file list is known.
const ENDINGS: [&str; 7] = ["f", "vf", "vc", "flist", "filelist", "lst", "list"];

/// Options that say nothing about the design, and the beginnings of further such options.
const IGNORED: [&str; 5] = ["-sv", "-sverilog", "+v2k", "-full64", "-64bit"];
const IGNORED_PREFIXES: [&str; 4] = ["+libext+", "-timescale=", "-Wno-", "+lint="];

/// What the entries of `sources` have named so far. Paths count from the manifest's folder.
#[derive(Default)]
pub(super) struct Listed {
    /// The sources, in their order.
    pub files: Vec<PathBuf>,
    /// The folders for headers and modules.
    pub folders: Vec<PathBuf>,
    /// The name and the text of each macro.
    pub defines: Vec<(String, String)>,
    /// The file lists themselves.
    pub lists: Vec<PathBuf>,
}

/// Tells by its name, such as `core.f` or `Flist.core`, whether `path` is a file list.
pub(crate) fn is_file_list(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known))
        || path.file_stem().is_some_and(|stem| stem == "Flist")
}

/// Adds all that the file list at `path` names to `listed`. `folder` is the manifest's.
pub(super) fn read_file_list(
    folder: &Path,
    path: &Path,
    variables: &Table<String>,
    listed: &mut Listed,
) -> Result<(), FileError> {
    List { folder, variables, path, base: parent(path), outer: None }.read(listed)
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// One file list that is being read.
struct List<'a> {
    /// The manifest's folder, from which `path` and `base` count.
    folder: &'a Path,
    variables: &'a Table<String>,
    path: &'a Path,
    /// The folder from which the list's own paths count.
    base: &'a Path,
    /// The list that names this one.
    outer: Option<&'a List<'a>>,
}

impl List<'_> {
    fn read(&self, listed: &mut Listed) -> Result<(), FileError> {
        listed.lists.push(dotted(self.path));
        let mut words = words(&read_decoded(&self.folder.join(self.path))?).into_iter();
        while let Some(word) = words.next() {
            let mut argument = || {
                let cause = format!("`{}` has nothing after it", word.text);
                words.next().ok_or_else(|| self.error(word.line, cause))
            };
            match word.text.as_str() {
                "-f" => self.read_inner(&argument()?, Some(self.base), listed)?,
                "-F" => self.read_inner(&argument()?, None, listed)?,
                "-v" => listed.files.push(self.file(&argument()?)?),
                "-y" | "-incdir" | "-I" => listed.folders.extend(self.search_folder(&argument()?)?),
                "-D" | "-define" => self.define(&argument()?, listed)?,
                "-timescale" => drop(argument()?),
                _ => self.read_word(&word, listed)?,
            }
        }
        Ok(())
    }

    /// Reads a word that stands by itself: a source, or an option with its values.
    fn read_word(&self, word: &Word, listed: &mut Listed) -> Result<(), FileError> {
        let text = word.text.as_str();
        if let Some(folders) = values(word, "+incdir+", "-I") {
            for folder in folders {
                listed.folders.extend(self.search_folder(&folder)?);
            }
        } else if let Some(macros) = values(word, "+define+", "-D") {
            for definition in macros {
                self.define(&definition, listed)?;
            }
        } else if text.starts_with("/*") {
            return Err(self.error(word.line, "the comment that begins here has no end".into()));
        } else if !text.starts_with(['-', '+']) {
            self.read_source(word, listed)?;
        } else if !is_ignored(text) {
            let advice = "it knows +incdir+, +define+, -f, -F, -y and -v";
            let cause = format!("pqcha does not know the option `{text}`");
            return Err(self.error(word.line, cause).advise(advice));
        }
        Ok(())
    }

    fn read_source(&self, word: &Word, listed: &mut Listed) -> Result<(), FileError> {
        if word.text.contains('*') {
            let cause = format!("`{}` has a wildcard, which simulators do not agree on", word.text);
            return Err(self
                .error(word.line, cause)
                .advise("put it into the manifest's `sources`, which takes globs"));
        }
        let file = self.file(word)?;
        if is_file_list(&file) {
            let cause = format!("{} is a list, and needs `-f` or `-F` before it", word.text);
            return Err(self.error(word.line, cause));
        }
        listed.files.push(file);
        Ok(())
    }

    /// Reads the list that `word` names. Its paths count from `base`, or else from its own folder.
    fn read_inner(
        &self,
        word: &Word,
        base: Option<&Path>,
        listed: &mut Listed,
    ) -> Result<(), FileError> {
        let path = &self.file(word)?;
        if self.is_being_read(path) {
            let cause = format!("{} is a list that leads back to itself", word.text);
            return Err(self.error(word.line, cause));
        }
        let base = base.unwrap_or(parent(path));
        List { path, base, outer: Some(self), ..*self }.read(listed)
    }

    fn is_being_read(&self, path: &Path) -> bool {
        let real = |path| fs::canonicalize(self.folder.join(path)).ok();
        real(self.path) == real(path) || self.outer.is_some_and(|outer| outer.is_being_read(path))
    }

    /// Reads `NAME` or `NAME=TEXT`.
    fn define(&self, word: &Word, listed: &mut Listed) -> Result<(), FileError> {
        let text = self.expanded(word)?;
        let (name, value) = text.split_once('=').unwrap_or((&text, ""));
        if !is_identifier(name) || value.contains(char::is_control) {
            return Err(self.error(word.line, format!("`{text}` is no definition of a macro")));
        }
        listed.defines.retain(|(earlier, _)| earlier != name);
        listed.defines.push((name.into(), value.replace("\\\"", "\"")));
        Ok(())
    }

    /// Finds the file that `word` names.
    fn file(&self, word: &Word) -> Result<PathBuf, FileError> {
        let path = self.resolve(word)?;
        if !self.folder.join(&path).is_file() {
            return Err(
                self.error(word.line, format!("there is no file {}", shown(self.folder, &path)))
            );
        }
        Ok(path)
    }

    /// Finds the folder that `word` names. As for a simulator, it is no error if there is none.
    fn search_folder(&self, word: &Word) -> Result<Option<PathBuf>, FileError> {
        let path = self.resolve(word)?;
        Ok(self.folder.join(&path).is_dir().then_some(path))
    }

    /// Makes the path in `word` count from the manifest's folder. It does so already if it begins
    /// with a variable, or if it leads somewhere only from there.
    fn resolve(&self, word: &Word) -> Result<PathBuf, FileError> {
        let written = PathBuf::from(self.expanded(word)?.replace('"', "").replace('\\', "/"));
        let from_base = self.base.join(&written);
        let exists = |path| self.folder.join(path).exists();
        let counts_from_manifest = word.text.trim_start_matches('"').starts_with('$')
            || (!exists(&from_base) && exists(&written));
        let path = if counts_from_manifest { &written } else { &from_base };
        for_tools(path).map_err(|cause| self.error(word.line, cause))
    }

    fn expanded(&self, word: &Word) -> Result<String, FileError> {
        let value_of = |name: &str| {
            let in_manifest = self.variables.iter().find(|(key, _)| key.get_ref() == name);
            in_manifest.map(|(_, value)| value.clone()).or_else(|| env::var(name).ok())
        };
        expand(&word.text, &value_of).map_err(|name| {
            self.error(word.line, format!("the variable `{name}` has no value"))
                .advise("set it under `[variables]` in the manifest, or in the environment")
        })
    }

    fn error(&self, line: u64, cause: String) -> FileError {
        FileError::new(shown(self.folder, self.path), cause).at(line)
    }
}

/// Lists the values of `word`, if it is an option like `+incdir+a+b` or its short form `-Ia`.
fn values(word: &Word, long: &str, short: &str) -> Option<Vec<Word>> {
    let texts = match word.text.strip_prefix(long) {
        Some(several) => {
            let mut is_quoted = false;
            let separates = |letter| {
                is_quoted ^= letter == '"';
                letter == '+' && !is_quoted
            };
            several.split(separates).filter(|text| !text.is_empty()).collect()
        }
        None => vec![word.text.strip_prefix(short).filter(|text| !text.is_empty())?],
    };
    Some(texts.into_iter().map(|text| Word { text: text.into(), line: word.line }).collect())
}

fn is_ignored(option: &str) -> bool {
    IGNORED.contains(&option) || IGNORED_PREFIXES.iter().any(|prefix| option.starts_with(prefix))
}
