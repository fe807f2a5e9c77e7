//! Why a sweep as a whole cannot go on. A point that fails is a result, and no error.

use std::fmt::Display;

use pqcha_devices::cores::BuildError;
use pqcha_system::FileError;

/// Why a sweep has stopped.
#[derive(Debug, thiserror::Error)]
pub enum SweepError {
    /// The sweep file, a kernel or the folder cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
    /// Verilator refuses the sources of a core.
    #[error("{0}")]
    Sources(String),
    /// Programs or settings are missing. Each line names one.
    #[error("the sweep cannot start:\n  {}", .0.join("\n  "))]
    Missing(Vec<String>),
    /// Another run has the sweep's folder, or jobs on Slurm are in the way.
    #[error("{0}")]
    Busy(String),
    /// One of Slurm's commands has failed.
    #[error("{0}")]
    Slurm(String),
    /// Slurm has not told what is in its queue. It may answer later.
    #[error("{0}\n  the jobs that were submitted go on; --collect asks again")]
    NoAnswer(String),
    /// A signal has come.
    #[error("interrupted; the same command goes on from here")]
    Interrupted,
}

impl From<BuildError> for SweepError {
    fn from(error: BuildError) -> Self {
        match error {
            BuildError::File(error) => Self::File(error),
            BuildError::Sources(message) => Self::Sources(message),
            BuildError::Tool(message) => Self::Missing(vec![on_one_line(message, ": ")]),
        }
    }
}

/// Joins a message and its indented advice with `separator`, for a list or a table.
pub(crate) fn on_one_line(message: impl Display, separator: &str) -> String {
    message.to_string().replace("\n  ", separator)
}
