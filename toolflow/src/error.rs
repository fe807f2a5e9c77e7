//! The error of an export, an HLS run or a synthesis.

use pqcha_devices::cores::BuildError;
use pqcha_system::FileError;
use pqcha_system::cache::CacheError;
use pqcha_system::tool::RunError;

/// Why an export, an HLS run or a synthesis has given no result.
#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    /// The sources, or the folder for the result, cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
    /// The program refuses the sources.
    #[error("{0}")]
    Sources(String),
    /// The core does not fit the part.
    #[error("{0}")]
    TooLarge(String),
    /// The program is missing, or has failed.
    #[error("{0}")]
    Tool(String),
    /// A signal has come.
    #[error("interrupted")]
    Interrupted,
}

impl From<BuildError> for ToolError {
    fn from(error: BuildError) -> Self {
        match error {
            BuildError::File(error) => Self::File(error),
            BuildError::Sources(message) => Self::Sources(message),
            BuildError::Tool(message) => Self::Tool(message),
        }
    }
}

impl From<RunError> for ToolError {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Interrupted => Self::Interrupted,
            other => Self::Tool(other.to_string()),
        }
    }
}

impl From<CacheError> for ToolError {
    fn from(error: CacheError) -> Self {
        match error {
            CacheError::NoFolder => Self::Tool(error.to_string()),
            CacheError::File(error) => Self::File(error),
            CacheError::Interrupted => Self::Interrupted,
        }
    }
}
