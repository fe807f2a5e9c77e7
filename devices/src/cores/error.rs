//! Why a core cannot be read, built or packaged.

use pqcha_system::FileError;

/// A failure to read, build or package a core or a kernel.
#[derive(Clone, Debug, thiserror::Error)]
pub enum BuildError {
    /// The manifest is wrong, or does not make clear which design it means.
    #[error(transparent)]
    File(#[from] FileError),
    /// Verilator, or the C compiler, refuses the sources.
    #[error("{0}")]
    Sources(String),
    /// A tool is missing, or has failed.
    #[error("{0}")]
    Tool(String),
}
