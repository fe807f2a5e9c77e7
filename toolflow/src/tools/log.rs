//! Reads the log of a tool.

use std::fs;
use std::path::Path;

/// Returns what the log at `path` holds so far. A log that is not there is empty.
pub(crate) fn read(path: &Path) -> String {
    let bytes = fs::read(path).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}
