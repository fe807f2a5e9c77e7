//! The files that a kernel's `OtherDirectives` reads. It is Tcl, which cannot be followed in general.
//!
//! HLS runs in a new folder, so the script reaches a file only by an absolute path, or by one that
//! counts from the script itself. Each word of it that is such a path counts.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use pqcha_system::{FileError, cannot_read};
use sha2::{Digest, Sha256};

use super::sources::normal;

#[derive(Default)]
pub struct ScriptFiles {
    /// Those that it finds from its own folder. They are copied along with it.
    pub beside: Vec<PathBuf>,
    /// The digests of those that it reads in their places.
    pub absolute: BTreeMap<PathBuf, String>,
}

impl ScriptFiles {
    /// It fails for a `source` command whose file cannot be told, since an edit there would go unseen.
    pub fn of(script: &Path) -> Result<Self, FileError> {
        let mut files = Self::default();
        files.follow(script)?;
        Ok(files)
    }

    fn follow(&mut self, script: &Path) -> Result<(), FileError> {
        let bytes = fs::read(script).map_err(|error| cannot_read(script, &error))?;
        let text = String::from_utf8_lossy(&bytes);
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if line.starts_with('#') {
                continue;
            }
            let is_source =
                line.split(['{', ';']).any(|command| command.trim().starts_with("source "));
            let named: Vec<_> = paths_in(line, script).collect();
            if is_source && named.is_empty() {
                let cause = "pqcha cannot tell which file this `source` reads, and would miss an edit of it";
                let advice = "name it as `source [file dirname [info script]]/NAME`, or by its absolute path";
                return Err(FileError::new(script.display(), cause).at(number).advise(advice));
            }
            for (path, is_absolute) in named {
                if self.add(&path, is_absolute)? && is_source {
                    self.follow(&path)?;
                }
            }
        }
        Ok(())
    }

    /// Whether `path` is new.
    fn add(&mut self, path: &Path, is_absolute: bool) -> Result<bool, FileError> {
        if is_absolute {
            let bytes = fs::read(path).map_err(|error| cannot_read(path, &error))?;
            let digest = hex::encode(Sha256::digest(bytes));
            return Ok(self.absolute.insert(path.into(), digest).is_none());
        }
        let is_new = !self.beside.iter().any(|known| known == path);
        self.beside.extend(is_new.then(|| path.into()));
        Ok(is_new)
    }
}

/// The files that the words of `line` name, and whether each is named by its absolute path.
fn paths_in<'a>(line: &'a str, script: &'a Path) -> impl Iterator<Item = (PathBuf, bool)> + 'a {
    let words = line.split(|letter: char| letter.is_whitespace() || "[]{}\";".contains(letter));
    words.filter_map(|word| {
        // `$here/more.tcl` is taken to count from the script, like `[file dirname ..]/more.tcl`.
        let relative = if word.starts_with('$') { word.split_once('/')?.1 } else { word };
        let beside = normal(&script.with_file_name(relative.trim_start_matches('/')));
        if word.starts_with('/') && Path::new(word).is_file() {
            Some((word.into(), true))
        } else {
            beside.is_file().then_some((beside, false))
        }
    })
}
