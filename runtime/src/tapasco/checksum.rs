//! Puts a checksum at the end of a cached shared object, so that a truncated or damaged one is noticed.
//!
//! The loader ignores bytes after the last section. So the object and its checksum are one file, and
//! enter the cache in one step.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};
use std::path::Path;

fn checksum(content: &[u8]) -> [u8; 8] {
    let mut hasher = DefaultHasher::new();
    hasher.write(content);
    hasher.finish().to_le_bytes()
}

/// Appends the checksum of the file at `path` to that file.
pub(super) fn append(path: &Path) -> io::Result<()> {
    let content = fs::read(path)?;
    let mut file = File::options().append(true).open(path)?;
    file.write_all(&checksum(&content))
}

/// Says whether there is a file at `path` that ends in the checksum of all its other bytes.
pub(super) fn is_intact(path: &Path) -> bool {
    let file = fs::read(path).unwrap_or_default();
    file.split_last_chunk().is_some_and(|(content, stated)| checksum(content) == *stated)
}
