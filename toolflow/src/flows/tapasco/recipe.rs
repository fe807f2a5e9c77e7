//! The kinds of task in the `tapasco` flow.

use serde::{Deserialize, Serialize};

use super::card::Card;
use super::compose::Compose;
use super::hls::Hls;
use super::import::Import;

/// What a task does, as its `task.json` stores it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Recipe {
    Hls(Hls),
    Import(Import),
    Compose(Compose),
    Card(Card),
}
