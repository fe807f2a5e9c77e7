//! The SHA-256 by which pqcha names a content.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

/// How many hex digits [`Digest::short`] gives. The folders of a sweep's tasks are named by them, so
/// another number would make every sweep start again.
const SHORT_DIGITS: usize = 12;

/// A SHA-256 digest. It prints and serialises as 64 hex digits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Digest {
    hex: String,
}

impl Digest {
    /// Hashes `bytes`.
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self { hex: hex::encode(Sha256::digest(bytes)) }
    }

    /// Hashes the compact JSON of `value`. Stored folders are named by such digests, so a change here
    /// would make every sweep start again.
    pub fn of_json(value: &impl Serialize) -> Self {
        Self::of_bytes(serde_json::json!(value).to_string().as_bytes())
    }

    /// Hashes the content of the file at `path`.
    pub fn of_file(path: &Path) -> io::Result<Self> {
        Ok(Self::of_bytes(&fs::read(path)?))
    }

    /// Hashes each of `files`, whose paths count from `folder`. One that cannot be read gives `None`.
    pub fn of_files(folder: &Path, files: &[PathBuf]) -> Vec<Option<Self>> {
        files.iter().map(|file| Self::of_file(&folder.join(file)).ok()).collect()
    }

    /// Gives the first twelve hex digits, for a name that people read.
    pub fn short(&self) -> String {
        self.abbreviated(SHORT_DIGITS)
    }

    /// Gives the first hex `digits`, for a name.
    pub fn abbreviated(&self, digits: usize) -> String {
        self.hex.chars().take(digits).collect()
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.hex)
    }
}
