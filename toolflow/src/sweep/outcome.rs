//! How a task of a sweep ended. Every flow fills the same fields, and leaves out what it cannot tell.

use std::fmt;
use std::path::PathBuf;

use pqcha_results::sweep::{Attempt, Implementation, Projection, Status, Synthesis, Trial};
use serde::{Deserialize, Serialize};

use crate::sweep::versions::Versions;

/// An RTL core after `tapasco import`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Imported {
    pub pe: String,
    /// TaPaSCo's `core.json`.
    pub description: PathBuf,
    pub zip: PathBuf,
}

/// How a task ended, or where it stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub status: Status,
    /// Why it is not `ok`, or a caveat if it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// The log or report that tells more, with `:line` where one matters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub see: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub synthesis: Option<Synthesis>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub implementation: Option<Implementation>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attempts: Vec<Attempt>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trial: Option<Trial>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imported: Option<Imported>,
    /// The JSON of the `bench` or `synth` that it has run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub projection: Option<Projection>,
    /// Those that have made it, and the results that it builds on.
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

    /// Another try may end otherwise: it is a mishap, or a search that met one above its answer.
    pub fn is_worth_retrying(&self) -> bool {
        let mhz = self.implementation.as_ref().map_or(0, |built| built.mhz);
        self.status.is_mishap()
            || self.attempts.iter().any(|it| it.status.is_mishap() && it.mhz > mhz)
    }

    pub fn see(self, place: impl fmt::Display) -> Self {
        Self { see: Some(place.to_string()), ..self }
    }
}
