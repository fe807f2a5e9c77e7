//! The kinds of output: who may read each, and how a later run recognises one.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// The bits of a file's mode that let its group and all others read it.
const READABLE_BY_OTHERS: u32 = 0o044;

/// One kind of output, such as the JUnit report of `kat`.
#[derive(Clone, Copy, Debug)]
pub struct OutputKind {
    /// What a refusal calls it, after "is not an earlier": `JUnit report of pqcha kat`.
    pub name: &'static str,
    /// Who may read it.
    pub privacy: Privacy,
    /// How a later run knows a file of this kind, which it may replace.
    pub recognition: Recognition,
}

/// Who may read an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Privacy {
    /// It has the usual mode, or that of the file that it replaces.
    Public,
    /// Secrets stand in it among other data. It has mode 0600 from its first byte.
    Private,
    /// It is a key or a shared secret. It has mode 0600, and passes through no buffer.
    Secret,
}

impl Privacy {
    /// Gives the privacy of a file which holds copies of `originals`, such as a ROM with a key in it.
    /// If the owner of one original has kept it from everybody else, the copy is private too.
    pub fn of_copies(originals: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let is_private = |path: &Path| {
            fs::metadata(path).is_ok_and(|file| file.permissions().mode() & READABLE_BY_OTHERS == 0)
        };
        let any_is_private = originals.into_iter().any(|path| is_private(path.as_ref()));
        if any_is_private { Self::Private } else { Self::Public }
    }
}

/// How an earlier output is told from a file of the user's.
#[derive(Clone, Copy, Debug)]
pub enum Recognition {
    /// The function looks into the file at the given path, and tells whether it is of this kind.
    ByContent(fn(&Path) -> bool),
    /// A user's file can look the same, so the ledger must show that pqcha wrote this one, and
    /// that nothing has changed it since.
    ByLedger,
    /// It is a key. Each one is unique, so an earlier one is as precious as any other file.
    Never,
}

/// Reads the first `bytes` of the file at `path`, for [`Recognition::ByContent`]. A file that cannot
/// be read gives none.
pub fn first_bytes(path: &Path, bytes: u64) -> Vec<u8> {
    let mut start = Vec::new();
    match File::open(path).and_then(|file| file.take(bytes).read_to_end(&mut start)) {
        Ok(_) => start,
        Err(_) => Vec::new(),
    }
}
