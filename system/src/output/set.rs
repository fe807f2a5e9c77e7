//! Many files that are written together, such as a workspace or the plots of a report.

use std::fs;
use std::path::PathBuf;

use super::Output;
use super::kind::{OutputKind, Privacy, Recognition};
use super::protection::{Protection, Ruling, refusal};
use super::{ledger, place};
use crate::draft::make_folder_of;
use crate::error::{FileError, cannot_write};

/// One file of a set.
pub struct Planned {
    /// Where it goes; `-` is standard output.
    pub path: PathBuf,
    /// What it is.
    pub kind: OutputKind,
    /// All its bytes.
    pub content: Vec<u8>,
}

impl Planned {
    fn is_there_already(&self) -> bool {
        let has_its_length = |file: fs::Metadata| file.len() == self.content.len() as u64;
        self.path.is_file()
            && fs::metadata(&self.path).is_ok_and(has_its_length)
            && fs::read(&self.path).is_ok_and(|there| there == self.content)
    }

    /// Fails if it may not be written.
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
    place::check_distinct(files.iter().map(|file| file.path.as_path()))?;
    let mut refusals = files.iter().filter_map(|file| file.check(protection).err());
    if let Some(mut first) = refusals.next() {
        match refusals.count() {
            0 => {}
            more => first.cause += &format!("; {more} more files are in the way too"),
        }
        first.cause += "; nothing was written";
        return Err(first);
    }

    let mut changed = 0;
    for file in files {
        let is_unchanged = file.is_there_already();
        changed += usize::from(!is_unchanged);
        // A public file that stays keeps its time, so that `make` sees no change.
        if is_unchanged && file.kind.privacy == Privacy::Public {
            if matches!(file.kind.recognition, Recognition::ByLedger) {
                ledger::add(&place::resolve(&file.path), &file.kind);
            }
            continue;
        }
        make_folder_of(&file.path)?;
        let mut output = Output::create(&file.path, &file.kind, protection)?;
        output.write(|out| out.write_all(&file.content))?;
        output.finish()?;
    }
    Ok(changed)
}
