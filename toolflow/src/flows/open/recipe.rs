//! The kinds of task in the `open` flow.

use serde::{Deserialize, Serialize};

use super::project::Project;
use super::simulate::Simulate;
use super::synthesise::Synthesise;
use super::timing::Timing;

/// What a task does, as its `task.json` stores it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Recipe {
    Simulate(Simulate),
    Time(Timing),
    #[serde(rename = "size")]
    Synthesise(Synthesise),
    Project(Project),
}
