//! What a search for leaks is asked to do, and why it can fail.

use pqcha_results::leak::Test;
use pqcha_runtime::{Cancel, Error};

/// The settings of [`leak`](super::leak).
#[derive(Clone, Debug)]
pub struct Settings {
    /// The tests to run.
    pub tests: Vec<Test>,
    /// The traces of each test of power. Half of them confirm what the other half has found.
    /// Without a number, a short call gets more than a long one.
    pub traces: Option<u32>,
    /// Whether a masked core gets random bits. Otherwise it gets zeros.
    pub has_masks: bool,
    /// Whether both classes of traces get the fixed input. Any peak is then a false alarm.
    pub is_control: bool,
    /// The cycles after a job in which a core may still wipe its secrets.
    pub idle_cycles: u32,
    /// The seed of the inputs and the masks.
    pub seed: u64,
    /// Ends the run early.
    pub cancel: Cancel,
}

impl Settings {
    /// Tells whether a test looks inside the core, which must then be built to name its signals.
    pub fn looks_inside(&self) -> bool {
        self.tests.iter().any(|&test| test != Test::Timing)
    }
}

/// Why a search for leaks has no result.
#[derive(Debug)]
pub enum LeakError {
    /// What is asked for cannot be done with this core.
    Usage(String),
    /// The core does not give the model's answer, so a clean result would mean nothing.
    WrongAnswer(String),
    /// The simulation has failed, or the run was cancelled.
    Device(Error),
}

impl LeakError {
    /// Makes the error for a run in which no test has run, for the reasons in `notes`.
    pub(super) fn nothing_tested(notes: &[String]) -> Self {
        let reasons: String = notes.iter().map(|note| format!("\n  {note}")).collect();
        Self::Usage(format!("there is nothing to test{reasons}"))
    }
}

impl From<Error> for LeakError {
    fn from(error: Error) -> Self {
        Self::Device(error)
    }
}
