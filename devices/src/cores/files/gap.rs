//! Tells whether the list of a core's files may lack one that a synthesis reads.

use pqcha_system::FileError;

use super::CoreFiles;
use crate::cores::manifest::{Design, Manifest};
use crate::cores::verilator::{Doubt, Reading};

const LIST_THEM: &str = "in the manifest, list all ROM files as `data`, or write `data = []` if \
                         there is none; list modules as `sources`";

/// Returns the first reason why `files` may lack a file that `synthesis` reads.
pub(super) fn find(
    files: &CoreFiles,
    manifest: &Manifest,
    synthesis: &Reading,
) -> Option<FileError> {
    let design = &files.design;
    if manifest.lists_data() {
        return None;
    }
    if let Some(access) = synthesis.accesses.iter().find(|access| access.is_computed) {
        let cause = "reads a file whose name is known only when the core runs";
        let error = FileError::new(design.shown(&access.file), cause).at(access.line);
        return Some(error.advise(LIST_THEM));
    }

    let listed: Vec<_> = files.all().iter().map(|file| design.real(file)).collect();
    for doubt in synthesis.doubts.iter().flatten() {
        let names_listed_file =
            doubt.named.as_ref().is_some_and(|file| listed.contains(&design.real(file)));
        if !names_listed_file {
            return Some(doubt_as_error(manifest, design, doubt));
        }
    }
    None
}

/// Fails if `synthesis` reads a ROM file that is missing.
pub(super) fn check_roms(design: &Design, synthesis: &Reading) -> Result<(), FileError> {
    match synthesis.accesses.iter().find_map(|access| access.missing_rom(design)) {
        Some(error) => Err(error),
        None => Ok(()),
    }
}

fn doubt_as_error(manifest: &Manifest, design: &Design, doubt: &Doubt) -> FileError {
    let named = match &doubt.named {
        Some(file) => design.shown(file),
        None => "a file".into(),
    };
    let reason = &doubt.reason;
    let cause = format!("a synthesis may read {named}, which cannot be told because {reason}");
    let error = match doubt.line {
        Some(line) => FileError::new(design.shown(&doubt.file), cause).at(line),
        None => FileError::new(manifest.path().display(), cause),
    };
    error.advise(LIST_THEM)
}
