//! The files that a kernel's `OtherDirectives` reads. It is Tcl, which cannot be followed in general.
//!
//! HLS runs in a new folder, so the script reaches a file only by an absolute path, or by one that
//! counts from the script itself. Each word of the script that is such a path is taken for one.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use pqcha_system::{FileError, cannot_read};
use sha2::{Digest, Sha256};

use super::origin::without_dots;
use crate::cores::sources::read_text;

/// The characters that end a word of Tcl, beside white space.
const WORD_DELIMITERS: &str = "[]{}\";";

/// The files that a script of directives reads.
#[derive(Default)]
pub struct ScriptFiles {
    /// The files that the script finds from its own folder. They are copied along with it.
    pub beside: Vec<PathBuf>,
    /// The SHA-256, in hex, of each file that the script reads by its absolute path.
    pub absolute: BTreeMap<PathBuf, String>,
}

/// A file that a word of a script names.
struct NamedFile {
    path: PathBuf,
    /// Whether the word is an absolute path. If not, it counts from the script.
    is_absolute: bool,
}

impl ScriptFiles {
    /// Finds the files that `script` reads, and those of each script that it sources.
    ///
    /// Fails for a `source` command whose file cannot be told, since an edit there would go unseen.
    pub(super) fn of(script: &Path) -> Result<Self, FileError> {
        let mut files = Self::default();
        files.follow(script)?;
        Ok(files)
    }

    fn follow(&mut self, script: &Path) -> Result<(), FileError> {
        let text = read_text(script)?;
        for (line_number, line) in (1..).zip(text.lines().map(str::trim)) {
            if line.starts_with('#') {
                continue;
            }
            let words = line
                .split(|letter: char| letter.is_whitespace() || WORD_DELIMITERS.contains(letter));
            let files: Vec<_> = words.filter_map(|word| file_named_by(word, script)).collect();
            let sources_a_script = has_source_command(line);
            if sources_a_script && files.is_empty() {
                return Err(unknown_source(script).at(line_number));
            }
            for file in files {
                let is_new = self.add(&file)?;
                if is_new && sources_a_script {
                    self.follow(&file.path)?;
                }
            }
        }
        Ok(())
    }

    /// Adds `file`, and tells whether it is new.
    fn add(&mut self, file: &NamedFile) -> Result<bool, FileError> {
        let path = &file.path;
        if file.is_absolute {
            let content = fs::read(path).map_err(|error| cannot_read(path, &error))?;
            let earlier = self.absolute.insert(path.clone(), hex::encode(Sha256::digest(content)));
            return Ok(earlier.is_none());
        }
        if self.beside.contains(path) {
            return Ok(false);
        }
        self.beside.push(path.clone());
        Ok(true)
    }
}

fn has_source_command(line: &str) -> bool {
    line.split(['{', ';']).any(|command| command.trim().starts_with("source "))
}

/// Returns the file that `word` of `script` names, if there is such a file.
fn file_named_by(word: &str, script: &Path) -> Option<NamedFile> {
    if word.starts_with('/') && Path::new(word).is_file() {
        return Some(NamedFile { path: word.into(), is_absolute: true });
    }
    // `$here/more.tcl` is taken to count from the script. So is `/more.tcl`, which is the last word
    // of `[file dirname [info script]]/more.tcl`.
    let relative = if word.starts_with('$') {
        let (_variable, after_variable) = word.split_once('/')?;
        after_variable
    } else {
        word
    };
    let path = without_dots(&script.with_file_name(relative.trim_start_matches('/')));
    if path.is_file() { Some(NamedFile { path, is_absolute: false }) } else { None }
}

fn unknown_source(script: &Path) -> FileError {
    let cause = "pqcha cannot tell which file this `source` reads, and would miss an edit of it";
    let advice = "name it as `source [file dirname [info script]]/NAME`, or by its absolute path";
    FileError::new(script.display(), cause).advise(advice)
}
