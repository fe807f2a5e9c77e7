//! Reads and checks TaPaSCo's `kernel.json`.

use std::io;
use std::path::{Path, PathBuf};

use pqcha_system::{FileError, cannot_read};
use serde::{Deserialize, Serialize};

use super::flags::SOURCES_PLACEHOLDER;
use super::origin::Origin;
use crate::cores::words::{UNQUOTED_IN_TAPASCO, name_objection, objection};

// The characters that a name, a version and an entry of `CompilerFlags` may have beside letters and digits.
const NAME_PUNCTUATION: &str = "_";
const VERSION_PUNCTUATION: &str = "._";
const FLAG_PUNCTUATION: &str = " _-+=./,:";

/// The keys of a `kernel.json` that reach HLS. TaPaSCo never runs a testbench, so the keys for that
/// are left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Description {
    /// What TaPaSCo calls the kernel.
    pub name: String,
    /// The kernel's id in a bitstream.
    pub id: u32,
    version: String,
    /// The name of the C function that becomes the PE.
    pub top_function: String,
    /// The C and C++ sources.
    pub files: Vec<PathBuf>,
    /// The flags for the compiler. One entry may have several words.
    #[serde(default)]
    pub(super) compiler_flags: Vec<String>,
    /// The parameters of the top function, in their order.
    arguments: Vec<Parameter>,
    /// A Tcl script with further directives for HLS.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub other_directives: Option<PathBuf>,
}

/// One entry of `Arguments`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Parameter {
    name: String,
    #[serde(default)]
    passing: Passing,
}

/// Whether an argument is a number or a pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Passing {
    #[default]
    #[serde(rename = "by value")]
    Value,
    #[serde(rename = "by reference")]
    Reference,
}

impl Description {
    /// Lists each argument's name, and whether that argument is a pointer.
    pub fn arguments(&self) -> impl Iterator<Item = (&str, bool)> {
        let arguments = self.arguments.iter();
        arguments.map(|argument| (argument.name.as_str(), argument.passing == Passing::Reference))
    }

    /// Lists the compiler's flags, a word at a time.
    pub fn flags(&self) -> impl Iterator<Item = &str> {
        self.compiler_flags.iter().flat_map(|flag| flag.split_whitespace())
    }

    /// Takes a description from [`KernelFile::gather`], and returns it for a copy of the gathered
    /// files in `folder`.
    pub fn placed(&self, folder: &Path) -> Self {
        let prefix = format!("{}/", folder.display());
        let flags = self.compiler_flags.iter();
        Self {
            files: self.files.iter().map(|file| folder.join(file)).collect(),
            compiler_flags: flags.map(|flag| flag.replace(SOURCES_PLACEHOLDER, &prefix)).collect(),
            other_directives: self.other_directives.as_ref().map(|file| folder.join(file)),
            ..self.clone()
        }
    }
}

/// A `kernel.json` that has been read: its description, and where that was found.
pub struct KernelFile {
    /// The keys as they are written. Their paths count from the folder of `path`.
    pub description: Description,
    /// Where the kernel's files come from.
    pub origin: Origin,
    /// The path of the `kernel.json`.
    pub path: PathBuf,
    /// The text of the file, from which an error gets its line.
    text: String,
}

impl KernelFile {
    /// Reads the `kernel.json` at `path`. Its values are checked once its files are asked for.
    pub fn read(origin: Origin, path: &Path) -> Result<Self, FileError> {
        let text = read_text(origin, path).map_err(|error| cannot_read(path, &error))?;
        let description = serde_json::from_str(&text).map_err(|error| json_error(path, &error))?;
        Ok(Self { description, origin, path: path.into(), text })
    }

    /// Makes an error on the first line that has `value`: as a whole string of JSON if one has it
    /// so, or else as part of one.
    pub fn error(&self, value: &str, cause: String) -> FileError {
        let quoted = serde_json::json!(value).to_string();
        let unquoted = quoted.trim_matches('"');
        let mut error = FileError::new(self.path.display(), cause);
        error.line = self.first_line_with(&quoted).or_else(|| self.first_line_with(unquoted));
        error
    }

    /// Fails if TaPaSCo cannot be given the description's names, version, flags, id or list of files.
    pub(super) fn check(&self) -> Result<(), FileError> {
        let Description { name, id, version, top_function, files, .. } = &self.description;
        self.refuse_if(name_objection(name, NAME_PUNCTUATION), "the name", name)?;
        for (argument, _) in self.description.arguments() {
            self.refuse_if(objection(argument, NAME_PUNCTUATION), "the name", argument)?;
        }
        self.refuse_if(objection(top_function, NAME_PUNCTUATION), "the name", top_function)?;
        self.refuse_if(objection(version, VERSION_PUNCTUATION), "the version", version)?;
        for flag in self.description.compiler_flags.iter().filter(|flag| !flag.is_empty()) {
            self.refuse_if(objection(flag, FLAG_PUNCTUATION), "the flag", flag)?;
        }
        if *id == 0 {
            return Err(self.error("Id", "`Id` must be above 0".into()));
        }
        if files.is_empty() {
            return Err(self.error("Files", "`Files` is empty".into()));
        }
        Ok(())
    }

    /// Fails if there is an `objection` to handing `value` to TaPaSCo. `what` says what the value is.
    pub(super) fn refuse_if(
        &self,
        objection: Option<String>,
        what: &str,
        value: &str,
    ) -> Result<(), FileError> {
        let Some(objection) = objection else { return Ok(()) };
        Err(self.error(value, format!("{what} `{value}` {objection}")).advise(UNQUOTED_IN_TAPASCO))
    }

    /// Finds the number, counted from 1, of the first line that has `text`.
    fn first_line_with(&self, text: &str) -> Option<u64> {
        let index = self.text.lines().position(|line| line.contains(text))?;
        Some(index as u64 + 1)
    }
}

fn read_text(origin: Origin, path: &Path) -> io::Result<String> {
    let bytes = origin.read(path)?;
    io::read_to_string(pqcha_system::decode(io::Cursor::new(bytes))?)
}

fn json_error(path: &Path, error: &serde_json::Error) -> FileError {
    // The message ends with the line and the column, and a `FileError` shows the line itself.
    let message = error.to_string();
    let cause = match message.rsplit_once(" at line ") {
        Some((cause, _)) => cause,
        None => &message,
    };
    FileError::new(path.display(), cause).at(error.line() as u64)
}
