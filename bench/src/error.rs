//! Why a benchmark gave no figures.

use pqcha_runtime::{Cancel, Error, Op, Scheme};
use pqcha_software::baselines::BaselineError;
use pqcha_system::Hint;

/// Why a benchmark gave no figures.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BenchError {
    /// The settings make no sense, or leave nothing to time.
    #[error("{0}")]
    Usage(String),

    /// A PE's answer to a NIST call differs from the reference model's.
    #[error(
        "{scheme} {op} differs from the reference model on input {input}, so its times mean nothing\n  \
         {} locates the fault",
        Hint::kat().option("--scheme", scheme).option("--op", op)
    )]
    WrongResult {
        /// The scheme of the call.
        scheme: Scheme,
        /// The operation of the call.
        op: Op,
        /// The number of the input, counted from 0.
        input: usize,
    },

    /// Another result is wrong, or data has not come back as it was sent.
    #[error("{0}")]
    Disagreement(String),

    /// The device has failed, or the run was cancelled.
    #[error(transparent)]
    Device(#[from] Error),

    /// A library has failed, or the process that times it.
    #[error("the software baseline failed: {0}")]
    Software(String),
}

impl BenchError {
    pub(crate) fn software(cause: impl ToString) -> Self {
        Self::Software(cause.to_string())
    }
}

impl From<BaselineError> for BenchError {
    fn from(error: BaselineError) -> Self {
        Self::software(error)
    }
}

/// Fails if the run has been cancelled.
pub(crate) fn check_cancel(cancel: &Cancel) -> Result<(), Error> {
    if cancel.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
}
