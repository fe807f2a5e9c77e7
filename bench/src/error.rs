//! Why a benchmark gave no figures.

use pqcha_runtime::{Op, Scheme};
use pqcha_software::baselines::BaselineError;

/// Why a benchmark gave no figures.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the message of each variant explains it and its fields")]
pub enum BenchError {
    /// The settings leave nothing to time.
    #[error("{0}")]
    Usage(String),

    #[error(
        "{scheme} {op} differs from the reference model on input {input}, so its times mean nothing\n  \
         `pqcha kat --scheme {scheme}` locates the fault"
    )]
    WrongResult { scheme: Scheme, op: Op, input: usize },

    /// A result is wrong, or data has not come back as it was sent.
    #[error("{0}")]
    Disagreement(String),

    #[error(transparent)]
    Device(#[from] pqcha_runtime::Error),

    #[error("the software baseline failed: {0}")]
    Software(String),
}

impl From<BaselineError> for BenchError {
    fn from(error: BaselineError) -> Self {
        Self::Software(error.to_string())
    }
}
