//! The cores of `kernels/rtl/`, which the binary carries as text.

use std::fs;
use std::path::{Path, PathBuf};

use pqcha_system::{FileError, write_whole};
use sha2::{Digest, Sha256};

use crate::cores::port::Port;

fn files() -> impl Iterator<Item = (&'static str, &'static str)> {
    pqcha_kernels::SOURCES.iter().copied().filter(|(path, _)| path.starts_with("rtl/"))
}

/// The path and text of each manifest.
pub(crate) fn manifests() -> impl Iterator<Item = (&'static str, &'static str)> {
    files().filter(|(path, _)| path.ends_with("/core.toml"))
}

pub(crate) fn ports() -> impl Iterator<Item = Port> {
    let lines =
        files().filter(|(path, _)| path.ends_with("/ports.txt")).flat_map(|it| it.1.lines());
    lines.filter_map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
        [direction, bits, name] => Some(Port {
            name: name.into(),
            bits: bits.parse().ok()?,
            is_input: direction == "input",
        }),
        _ => None,
    })
}

/// Writes all files below `cache`, unless they are there, and gives the folder that paths count from.
pub(crate) fn unpack(cache: &Path) -> Result<PathBuf, FileError> {
    let digest = files()
        .fold(Sha256::new(), |hash, (path, text)| hash.chain_update(path).chain_update(text));
    let folder = cache.join(format!("sources-{}", hex::encode(&digest.finalize()[..8])));
    for (path, text) in files().map(|(path, text)| (folder.join(path), text.as_bytes())) {
        if !fs::read(&path).is_ok_and(|there| there == text) {
            write_whole(&path, text)?;
        }
    }
    Ok(folder)
}
