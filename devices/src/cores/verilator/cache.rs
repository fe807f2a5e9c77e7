//! The section `rtl` of the cache, which holds the simulators and what is known of each design.

use pqcha_system::cache::{Cache, CacheError};
use tempfile::TempDir;

use crate::cores::error::BuildError;

/// Trouble with the cache is the machine's, and never the fault of the user's files.
impl From<CacheError> for BuildError {
    fn from(error: CacheError) -> Self {
        Self::Tool(error.to_string())
    }
}

pub(crate) fn open() -> Result<Cache, CacheError> {
    Cache::open("rtl")
}

/// Makes a folder for a tool to work in, which is removed when it is dropped.
pub(crate) fn scratch_folder() -> Result<TempDir, BuildError> {
    Ok(open()?.scratch_folder()?)
}
