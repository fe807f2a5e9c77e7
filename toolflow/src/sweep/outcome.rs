//! How a task ended. Every flow fills the same fields, and leaves out what it cannot tell.

use std::fmt;
use std::path::PathBuf;

use pqcha_results::sweep::{Attempt, Implementation, Projection, Status, Synthesis, Trial};
use pqcha_system::FileError;
use serde::{Deserialize, Serialize};

use super::error::on_one_line;
use super::versions::Versions;

/// An RTL core after `tapasco import`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Imported {
    pub pe: String,
    /// The path of TaPaSCo's `core.json`.
    pub description: PathBuf,
    pub zip: PathBuf,
}

/// How a task ended, or where it stands. Its paths count from the sweep's folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub status: Status,
    /// Why the status is not `ok`, or a caveat if it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// The log or report that tells more, with `:line` where one line matters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub see: Option<String>,
    /// What HLS has made of a kernel.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub synthesis: Option<Synthesis>,
    /// What place and route have made of a point.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub implementation: Option<Implementation>,
    /// Each clock at which a point was composed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attempts: Vec<Attempt>,
    /// What a test on the card has found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trial: Option<Trial>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imported: Option<Imported>,
    /// The JSON of the `pqcha bench` or `pqcha synth` that the task has run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<PathBuf>,
    /// What the link model expects of a point.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub projection: Option<Projection>,
    /// The tools that have made this result, and the results that it builds on.
    #[serde(default, skip_serializing_if = "Versions::is_empty")]
    pub tools: Versions,
}

impl Outcome {
    pub fn new(status: Status) -> Self {
        Self {
            status,
            cause: None,
            see: None,
            synthesis: None,
            implementation: None,
            attempts: Vec::new(),
            trial: None,
            imported: None,
            file: None,
            projection: None,
            tools: Versions::new(),
        }
    }

    pub fn because(status: Status, cause: impl Into<String>) -> Self {
        Self { cause: Some(cause.into()), ..Self::new(status) }
    }

    /// Names the log or report that tells more.
    pub fn see(self, place: impl fmt::Display) -> Self {
        Self { see: Some(place.to_string()), ..self }
    }

    /// Tells whether another try may end otherwise. That is so if a tool has failed or timed out, be
    /// it for the task itself or for a clock above the one that its search has found.
    pub fn is_worth_retrying(&self) -> bool {
        let best_mhz = self.implementation.as_ref().map_or(0, |built| built.mhz);
        let might_close = |attempt: &Attempt| attempt.status.is_mishap() && attempt.mhz > best_mhz;
        self.status.is_mishap() || self.attempts.iter().any(might_close)
    }
}

/// Why a task ends early.
pub(crate) enum Halt {
    /// A signal has come. Nothing is recorded, so the task runs again.
    Interrupted,
    /// The task has this outcome. Unless its status is final, the task is left for another run.
    Outcome(Box<Outcome>),
}

impl From<Outcome> for Halt {
    fn from(outcome: Outcome) -> Self {
        Self::Outcome(Box::new(outcome))
    }
}

impl From<FileError> for Halt {
    fn from(error: FileError) -> Self {
        Outcome::because(Status::Failed, on_one_line(error, "; ")).into()
    }
}
