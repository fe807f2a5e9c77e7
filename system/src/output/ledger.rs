//! Keeps a ledger of the outputs that cannot be known by their content.
//!
//! Nothing tells a shared secret from a seed, or a generated vector file from a downloaded one. So
//! the cache has a record for the path of each such output, with its kind, its length and the time
//! at which it was written. A record holds nothing that depends on the content, which may be secret.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use super::kind::{OutputKind, Recognition};
use crate::cache::{Cache, Digest};

/// How many hex digits of the digest of an output's path make the name of its record. Earlier runs
/// have written records under these names.
const NAME_DIGITS: usize = 32;

/// Tells where the record for the file at the resolved path `target` lies.
fn record_path(target: &Path) -> Option<PathBuf> {
    let digest = Digest::of_bytes(target.as_os_str().as_encoded_bytes());
    let cache = Cache::open("outputs").ok()?;
    Some(cache.folder().join(digest.abbreviated(NAME_DIGITS)))
}

/// Gives the text of the record for `file`.
fn describe(file: &Metadata, kind: &OutputKind) -> Option<String> {
    let written = file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some(format!("{}, {} bytes, written at {} ns\n", kind.name, file.len(), written.as_nanos()))
}

/// Gives `file` the present time to the nanosecond. The kernel stamps files from a coarser clock,
/// by which an edit that follows at once could get the same time.
pub(super) fn stamp(file: &File) -> io::Result<()> {
    file.set_modified(SystemTime::now())
}

/// Notes that pqcha has just written `target`, if outputs of its `kind` are known by the ledger.
pub(super) fn add(target: &Path, kind: &OutputKind) {
    if matches!(kind.recognition, Recognition::ByLedger)
        && let Ok(file) = fs::metadata(target)
        && let Some(description) = describe(&file, kind)
        && let Some(record) = record_path(target)
    {
        // The output itself is whole. Without its record, the next run only needs --force.
        let _ = fs::write(record, description);
    }
}

/// Tells whether `target`, which is now as `file` says, is unchanged since pqcha wrote it as a `kind`.
pub(super) fn has(target: &Path, file: &Metadata, kind: &OutputKind) -> bool {
    let Some(record) = record_path(target) else { return false };
    let Ok(recorded) = fs::read_to_string(record) else { return false };
    describe(file, kind) == Some(recorded)
}
