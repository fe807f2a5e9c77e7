//! TaPaSCo's `kernel.json`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use pqcha_system::{FileError, cannot_read};
use serde::{Deserialize, Serialize};

use super::directives::ScriptFiles;
use super::sources::{Closure, Origin, normal};
use crate::cores::words::{WHY, name_objection, objection, path_objection};

/// In a compiler flag, the folder of the copied sources. No user's flag can have braces.
const SOURCES: &str = "{sources}/";

/// Flags that name a folder of headers, and one that names a header.
const PATH_FLAGS: [&str; 4] = ["-I", "-iquote", "-isystem", "-include"];

/// The keys that reach HLS. TaPaSCo never runs a test bench, so those keys are left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Description {
    pub name: String,
    pub id: u32,
    version: String,
    pub top_function: String,
    pub files: Vec<PathBuf>,
    #[serde(default)]
    compiler_flags: Vec<String>,
    arguments: Vec<Parameter>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub other_directives: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Parameter {
    name: String,
    #[serde(default)]
    passing: Passing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Passing {
    #[default]
    #[serde(rename = "by value")]
    Value,
    #[serde(rename = "by reference")]
    Reference,
}

impl Description {
    /// Each argument's name, and whether it is a pointer.
    pub fn arguments(&self) -> impl Iterator<Item = (&str, bool)> {
        self.arguments.iter().map(|it| (&*it.name, it.passing == Passing::Reference))
    }

    /// The compiler's flags, a word at a time.
    pub fn flags(&self) -> impl Iterator<Item = &str> {
        self.compiler_flags.iter().flat_map(|flag| flag.split_whitespace())
    }

    /// The same kernel, with its sources in `folder`.
    pub fn placed(&self, folder: &Path) -> Self {
        let in_folder = |flag: &String| flag.replace(SOURCES, &format!("{}/", folder.display()));
        Self {
            files: self.files.iter().map(|file| folder.join(file)).collect(),
            compiler_flags: self.compiler_flags.iter().map(in_folder).collect(),
            other_directives: self.other_directives.as_ref().map(|file| folder.join(file)),
            ..self.clone()
        }
    }
}

/// A description where it was found.
pub struct Described {
    pub description: Description,
    pub origin: Origin,
    pub path: PathBuf,
    text: String,
}

impl Described {
    pub fn read(origin: Origin, path: &Path) -> Result<Self, FileError> {
        let text = origin
            .read(path)
            .and_then(|bytes| pqcha_system::decode(std::io::Cursor::new(bytes)))
            .and_then(std::io::read_to_string)
            .map_err(|error| cannot_read(path, &error))?;
        let description = serde_json::from_str(&text).map_err(|error| {
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            FileError::new(path.display(), cause).at(error.line() as u64)
        })?;
        Ok(Self { description, origin, path: path.into(), text })
    }

    /// An error on the first line that has `value`.
    pub fn error(&self, value: &str, cause: String) -> FileError {
        let mut error = FileError::new(self.path.display(), cause);
        let written = serde_json::json!(value).to_string();
        let line = |text: &str| self.text.lines().position(|line| line.contains(text));
        error.line =
            line(&written).or_else(|| line(written.trim_matches('"'))).map(|at| at as u64 + 1);
        error
    }

    fn refuse(&self, what: &str, value: &str, objection: Option<String>) -> Result<(), FileError> {
        objection.map_or(Ok(()), |objection| {
            Err(self.error(value, format!("{what} `{value}` {objection}")).advise(WHY))
        })
    }

    fn check(&self) -> Result<(), FileError> {
        let it = &self.description;
        self.refuse("the name", &it.name, name_objection(&it.name, "_"))?;
        for name in it.arguments.iter().map(|argument| &argument.name).chain([&it.top_function]) {
            self.refuse("the name", name, objection(name, "_"))?;
        }
        self.refuse("the version", &it.version, objection(&it.version, "._"))?;
        for flag in &it.compiler_flags {
            self.refuse(
                "the flag",
                flag,
                objection(flag, " _-+=./,:").filter(|_| !flag.is_empty()),
            )?;
        }
        match (it.id, it.files.len()) {
            (0, _) => Err(self.error("Id", "`Id` must be above 0".into())),
            (_, 0) => Err(self.error("Files", "`Files` is empty".into())),
            _ => Ok(()),
        }
    }

    /// What its `OtherDirectives` reads. If that file itself is missing, `gather` says so.
    pub fn script_files(&self) -> Result<ScriptFiles, FileError> {
        let script = self.description.other_directives.as_ref();
        match script.map(|script| normal(&self.path.with_file_name(script))) {
            Some(script) if script.is_file() => ScriptFiles::of(&script),
            _ => Ok(ScriptFiles::default()),
        }
    }

    /// Where the file or folder is that the description calls `named`.
    fn place(&self, named: &Path) -> PathBuf {
        let absolute = std::path::absolute(&self.path).unwrap_or_else(|_| self.path.clone());
        normal(&absolute.with_file_name(named))
    }

    /// Every file that the kernel reads, and `more`.
    fn closure(&self, more: &[PathBuf]) -> Result<Closure, FileError> {
        self.check()?;
        let description = &self.description;
        let flags = split(&description.compiler_flags);
        let named_by = |header: bool| {
            let wanted = flags.iter().filter(move |(flag, _)| (*flag == "-include") == header);
            wanted.filter_map(|(_, path)| *path)
        };
        let search = named_by(false).map(|folder| self.place(folder)).collect();
        let mut closure = Closure::new(self.origin, search);
        let listed = description.files.iter().chain(&description.other_directives).chain(more);
        for file in listed.map(PathBuf::as_path).chain(named_by(true)) {
            closure.add(&self.place(file)).map_err(|error| {
                let cause = format!("{} cannot be read: {}", error.file, error.cause);
                self.error(&file.to_string_lossy(), cause)
            })?;
        }
        Ok(closure)
    }

    /// Its sources, headers and directives. If one is missing, just those that it lists.
    pub fn input_files(&self) -> Vec<PathBuf> {
        let listed = || self.description.files.iter().map(|file| self.place(file)).collect();
        self.closure(&[]).map_or_else(|_| listed(), |closure| closure.paths())
    }

    /// Its `Files` where they lie. It fails for a description that a sweep would refuse.
    pub(super) fn source_files(&self) -> Result<Vec<PathBuf>, FileError> {
        self.closure(&[])?;
        Ok(self.description.files.iter().map(|file| self.place(file)).collect())
    }

    /// The compiler's flags, with paths that lead to where the files lie.
    pub(super) fn flags_in_place(&self) -> Vec<OsString> {
        let mut words = Vec::new();
        for (flag, path) in split(&self.description.compiler_flags) {
            words.push(flag.into());
            words.extend(path.map(|path| self.place(path).into()));
        }
        words
    }

    /// Every file that the kernel reads, `more` among them, and its description with paths that lead
    /// among those.
    pub fn gather(
        &self,
        more: &[PathBuf],
    ) -> Result<(Description, BTreeMap<PathBuf, Vec<u8>>), FileError> {
        let closure = self.closure(more)?;
        let it = &self.description;
        let flags = split(&it.compiler_flags);
        let root = closure.root();
        let within = |named: &Path| {
            let path = self.place(named).strip_prefix(&root).unwrap_or(named).to_owned();
            let objection = path_objection(&Path::new(".").join(&path));
            self.refuse("the path", &named.to_string_lossy(), objection).map(|()| path)
        };
        let flag = |&(flag, path): &(&str, Option<&Path>)| match path {
            Some(path) => {
                let gap = if flag == "-I" { "" } else { " " };
                within(path).map(|path| format!("{flag}{gap}{SOURCES}{}", path.display()))
            }
            None => Ok(flag.to_owned()),
        };
        let description = Description {
            files: it.files.iter().map(|file| within(file)).collect::<Result<_, _>>()?,
            compiler_flags: flags.iter().map(flag).collect::<Result<_, _>>()?,
            other_directives: it.other_directives.as_deref().map(within).transpose()?,
            ..it.clone()
        };
        Ok((description, closure.into_files(&root)))
    }
}

/// Each flag, and the path that it names, whether that is joined to it or follows.
fn split(flags: &[String]) -> Vec<(&str, Option<&Path>)> {
    let mut words = flags.iter().flat_map(|flag| flag.split_whitespace());
    let mut split = Vec::new();
    while let Some(word) = words.next() {
        split.push(match PATH_FLAGS.iter().find_map(|&f| Some((f, word.strip_prefix(f)?))) {
            Some((flag, "")) => (flag, words.next().map(Path::new)),
            Some((flag, path)) => (flag, Some(Path::new(path))),
            None => (word, None),
        });
    }
    split
}
