//! A record of the outputs that cannot be known by their content.
//!
//! Nothing tells a shared secret from a seed, or a generated vector file from a downloaded one. So
//! the cache has an entry for the path of each such output, with its kind, its length and the time
//! at which it was written. An entry holds nothing that depends on the content, which may be secret.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use sha2::{Digest, Sha256};

use super::kind::OutputKind;
use crate::cache::cache_folder;

/// Where the entry for the file at the resolved path `target` lies.
fn entry(target: &Path) -> Option<PathBuf> {
    let digest = Sha256::digest(target.as_os_str().as_encoded_bytes());
    Some(cache_folder("outputs").ok()?.join(hex::encode(&digest[..16])))
}

fn describe(file: &Metadata, kind: &OutputKind) -> Option<String> {
    let written = file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some(format!("{}, {} bytes, written at {} ns\n", kind.name, file.len(), written.as_nanos()))
}

/// Gives `file` the present time to the nanosecond. The kernel stamps files from a coarser clock,
/// by which an edit that follows at once could get the same time.
pub(super) fn stamp(file: &File) -> io::Result<()> {
    file.set_modified(SystemTime::now())
}

/// Notes that pqcha has just written `target`.
pub(super) fn add(target: &Path, kind: &OutputKind) {
    let description = fs::metadata(target).ok().and_then(|file| describe(&file, kind));
    if let Some((entry, description)) = entry(target).zip(description) {
        // The output itself is whole. Without its entry, the next run only needs --force.
        let _ = fs::write(entry, description);
    }
}

/// Whether `target`, which is now as `file` says, is unchanged since pqcha wrote it as a `kind`.
pub(super) fn has(target: &Path, file: &Metadata, kind: &OutputKind) -> bool {
    let recorded = entry(target).and_then(|entry| fs::read_to_string(entry).ok());
    recorded.is_some() && recorded == describe(file, kind)
}
