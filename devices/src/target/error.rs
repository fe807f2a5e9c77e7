//! Why a device cannot be opened with the cores that a user has named.

use pqcha_runtime::Error;
use pqcha_system::FileError;

use crate::cores::BuildError;

/// The error of [`Setup::open`](crate::Setup::open). It tells the user's mistakes from the machine's.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    /// A manifest, a source or an option is wrong.
    #[error("{0}")]
    Input(String),
    /// The device or a tool is missing, or has failed.
    #[error(transparent)]
    Device(#[from] Error),
}

impl From<FileError> for OpenError {
    fn from(error: FileError) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<BuildError> for OpenError {
    fn from(error: BuildError) -> Self {
        match error {
            BuildError::Tool(cause) => Self::Device(Error::Device(cause)),
            _ => Self::Input(error.to_string()),
        }
    }
}
