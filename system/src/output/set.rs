//! Writes many files together, such as a workspace or the plots of a report.

use std::fs;
use std::path::{Path, PathBuf};

use super::file::Output;
use super::kind::{OutputKind, Privacy};
use super::protection::{Protection, Ruling, refusal};
use super::{ledger, place};
use crate::draft::make_folder_of;
use crate::error::{FileError, cannot_write};

/// One file of a set.
pub struct Planned {
    /// Where the file goes; `-` is standard output.
    pub path: PathBuf,
    /// Which kind of output the file is.
    pub kind: OutputKind,
    /// The whole content of the file.
    pub content: Vec<u8>,
}

impl Planned {
    /// Tells whether the file exists with this very content.
    fn is_there_already(&self) -> bool {
        let Ok(file) = fs::metadata(&self.path) else { return false };
        file.is_file()
            && file.len() == self.content.len() as u64
            && fs::read(&self.path).is_ok_and(|there| there == self.content)
    }

    /// Fails if the file may not be written.
    fn check(&self, protection: &Protection) -> Result<(), FileError> {
        if place::is_stdout(&self.path) {
            return protection.spare_inputs(&self.path);
        }
        if self.path.is_dir() {
            return Err(cannot_write(&self.path, &std::io::ErrorKind::IsADirectory.into()));
        }
        if let Some(file) = self.path.ancestors().skip(1).find(|above| above.is_file()) {
            return Err(FileError::new(file.display(), "is a file, where a folder has to go"));
        }
        match protection.rule(&self.path, &self.kind)? {
            Ruling::OnlyIfSame if !self.is_there_already() => Err(refusal(&self.path, &self.kind)),
            _ => Ok(()),
        }
    }
}

/// Writes `files` and makes their folders. If one of them may not be written, none is.
/// Gives the number of those that were new or have changed.
pub fn write_set(files: &[Planned], protection: &Protection) -> Result<usize, FileError> {
    check_all(files, protection)?;
    let mut changed = 0;
    for file in files {
        if !file.is_there_already() {
            changed += 1;
        } else if file.kind.privacy == Privacy::Public {
            // A public file that stays keeps its time, so that `make` sees no change.
            ledger::add(&place::resolve(&file.path), &file.kind);
            continue;
        }
        make_folder_of(&file.path)?;
        let mut output = Output::create(&file.path, &file.kind, protection)?;
        output.write(|out| out.write_all(&file.content))?;
        output.finish()?;
    }
    Ok(changed)
}

/// Writes `files` like [`write_set`], and removes the rest of an older set from `folder`.
///
/// `given_name` returns the name under which pqcha wrote a file of such a set. A file that the user has
/// renamed is meant to be kept.
pub fn replace_set(
    folder: &Path,
    files: &[Planned],
    protection: &Protection,
    given_name: fn(&Path) -> Option<String>,
) -> Result<(), FileError> {
    write_set(files, protection)?;
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        let is_new = files.iter().any(|file| file.path == path);
        let is_older =
            || path.is_file() && given_name(&path).is_some_and(|name| entry.file_name() == *name);
        if !is_new && is_older() && !protection.is_input(&path) {
            fs::remove_file(&path).map_err(|error| cannot_write(&path, &error))?;
        }
    }
    Ok(())
}

/// Fails if one of `files` may not be written. The error names the first, and counts the others.
fn check_all(files: &[Planned], protection: &Protection) -> Result<(), FileError> {
    place::check_distinct(files.iter().map(|file| file.path.as_path()))?;
    let mut refusals = files.iter().filter_map(|file| file.check(protection).err());
    let Some(mut first) = refusals.next() else { return Ok(()) };
    let others = refusals.count();
    if others > 0 {
        first.cause += &format!("; {others} more files are in the way too");
    }
    first.cause += "; nothing was written";
    Err(first)
}
