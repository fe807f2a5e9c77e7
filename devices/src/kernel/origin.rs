//! Reads a kernel's files from the disk, or from the kernels that the binary carries.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

/// Where a kernel's files come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The binary, which carries our own kernels. Their paths are as if they lay in `/`.
    BuiltIn,
    /// The file system.
    Disk,
}

impl Origin {
    /// Reads the whole file at `path`.
    pub fn read(self, path: &Path) -> io::Result<Vec<u8>> {
        match self {
            Self::Disk => fs::read(path),
            Self::BuiltIn => match built_in_text(path) {
                Some(text) => Ok(text.into()),
                None => Err(io::ErrorKind::NotFound.into()),
            },
        }
    }

    /// Tells whether there is a file at `path`.
    pub(super) fn has_file(self, path: &Path) -> bool {
        match self {
            Self::Disk => path.is_file(),
            Self::BuiltIn => built_in_text(path).is_some(),
        }
    }
}

fn built_in_text(path: &Path) -> Option<&'static str> {
    let wanted = without_dots(path);
    let mut sources = pqcha_kernels::SOURCES.iter();
    let (_, text) = sources.find(|(carried, _)| Path::new("/").join(carried) == wanted)?;
    Some(text)
}

/// Removes each `.` and `..` from `path` as TaPaSCo does: by its text alone, following no link.
pub(super) fn without_dots(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => {
                result.pop();
            }
            Component::CurDir => {}
            _ => result.push(part),
        }
    }
    result
}
