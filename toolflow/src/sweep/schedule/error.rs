//! Why a sweep as a whole cannot go on. A point that fails is a result, and no error.

use pqcha_devices::cores::BuildError;
use pqcha_system::FileError;

/// The end of a run.
#[derive(Debug, thiserror::Error)]
pub enum SweepError {
    /// The sweep file, a kernel or the folder cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
    /// Verilator refuses the sources of a core.
    #[error("{0}")]
    Sources(String),
    /// Each line names a program or setting that is missing.
    #[error("the sweep cannot start:\n  {}", .0.join("\n  "))]
    Missing(Vec<String>),
    /// Another run has the sweep's folder.
    #[error("{0}")]
    Busy(String),
    /// One of Slurm's commands has failed.
    #[error("{0}")]
    Slurm(String),
    /// Slurm has not told what is in its queue. That may pass.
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
            BuildError::Sources(said) => Self::Sources(said),
            BuildError::Tool(said) => Self::Missing(vec![said.replace("\n  ", ": ")]),
        }
    }
}
