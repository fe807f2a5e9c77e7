//! The one rule by which an output may take the place of a file.

use std::fs;
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::kind::{OutputKind, Recognition};
use super::ledger;
use super::place::{regular_file, resolve};
use crate::error::FileError;

/// What the outputs of one run must leave alone.
///
/// A file is replaced only if it is empty, if it is an earlier output of the same kind, or if the
/// new content is the same. `force` lifts that for every file but the run's inputs.
#[derive(Clone, Debug, Default)]
pub struct Protection {
    /// The files that the run reads; `-` is standard input.
    pub inputs: Vec<PathBuf>,
    /// The user has given `--force`.
    pub force: bool,
}

/// What the rule says about a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ruling {
    /// Nothing is there.
    Vacant,
    /// What is there may go.
    Replaceable,
    /// What is there may be the user's, and gives way only to the same bytes.
    OnlyIfSame,
}

impl Protection {
    /// Makes the protection for a run that reads `inputs`.
    pub fn new(inputs: impl IntoIterator<Item = PathBuf>, force: bool) -> Self {
        Self { inputs: inputs.into_iter().collect(), force }
    }

    /// Adds `more` to the files that the run reads.
    pub fn with_inputs(mut self, more: impl IntoIterator<Item = PathBuf>) -> Self {
        self.inputs.extend(more);
        self
    }

    /// Tells whether `path` leads to one of the inputs, under any name.
    pub fn is_input(&self, path: &Path) -> bool {
        let Some(file) = regular_file(path) else { return false };
        self.inputs.iter().any(|input| {
            if input == Path::new("-") {
                Handle::stdin().is_ok_and(|stdin| stdin == file)
            } else {
                regular_file(input).is_some_and(|input| input == file)
            }
        })
    }

    /// Fails if `path` is one of the inputs.
    pub fn spare_inputs(&self, path: &Path) -> Result<(), FileError> {
        if self.is_input(path) {
            let cause = "is an input of this run, and is not overwritten";
            let advice = "give the output another name";
            return Err(FileError::new(path.display(), cause).advise(advice));
        }
        Ok(())
    }

    /// Fails if it is certain already that an output of this `kind` may not go to `path`.
    pub fn check(&self, path: &Path, kind: &OutputKind) -> Result<(), FileError> {
        self.rule(path, kind).map(drop)
    }

    /// Tells whether `path` is an earlier output of this `kind`, as pqcha wrote it.
    pub fn is_earlier_output(path: &Path, kind: &OutputKind) -> bool {
        let has_content = fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0);
        has_content && matches!(Self::default().rule(path, kind), Ok(Ruling::Replaceable))
    }

    /// Applies the rule to `path`, for an output of this `kind`.
    pub(super) fn rule(&self, path: &Path, kind: &OutputKind) -> Result<Ruling, FileError> {
        self.spare_inputs(path)?;
        if fs::symlink_metadata(path).is_err() {
            return Ok(Ruling::Vacant);
        }
        if self.force {
            return Ok(Ruling::Replaceable);
        }
        let Ok(file) = fs::metadata(path) else {
            return Err(refuse(path, "is a symbolic link that leads nowhere"));
        };
        if !file.is_file() || file.len() == 0 {
            return Ok(Ruling::Replaceable);
        }
        if file.permissions().readonly() {
            return Err(refuse(path, "is write-protected"));
        }
        match kind.recognition {
            Recognition::ByContent(is_earlier) if is_earlier(path) => Ok(Ruling::Replaceable),
            Recognition::ByContent(_) => Err(refusal(path, kind)),
            Recognition::ByLedger if ledger::has(&resolve(path), &file, kind) => {
                Ok(Ruling::Replaceable)
            }
            Recognition::ByLedger | Recognition::Never => Ok(Ruling::OnlyIfSame),
        }
    }
}

/// Says why the file at `path` does not give way to an output of this `kind`.
pub(super) fn refusal(path: &Path, kind: &OutputKind) -> FileError {
    let cause = match kind.recognition {
        Recognition::ByContent(_) => format!("exists, and is not an earlier {}", kind.name),
        Recognition::ByLedger => {
            format!("exists, and is not known as an earlier, unedited {}", kind.name)
        }
        Recognition::Never => format!("exists, and a {} is not written over a file", kind.name),
    };
    refuse(path, &cause)
}

fn refuse(path: &Path, cause: &str) -> FileError {
    FileError::new(path.display(), cause)
        .advise("give the output another name, or replace the file with --force")
}
