//! The result of `pqcha kat --json`.
//!
//! This file has the document, `entries` and `coverage` the entries of its lists, and `answer` how the test went, in
//! words. The folder uses no other kind of result.

mod answer;
mod coverage;
mod entries;

use std::num::NonZeroUsize;

pub use coverage::{ModuleCoverage, Points};
pub use entries::{
    CallCycles, CycleRange, Failure, Fault, HardwareFault, InputError, NotChecked, Skip, Suite,
    Tally, Untested,
};
use serde::{Deserialize, Serialize};

use crate::{Cell, Document, Simulation, Source, Table, TitledTable};

/// One whole run of known-answer tests. A field with a default may be missing in a stored result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KatResult {
    /// The name of the device that was tested.
    pub device: String,
    /// How the run ended: `passed`, `failed`, `bad-input`, `device-failed` or `interrupted`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<String>,
    /// The counts of the records from vector files and official sets.
    #[serde(flatten)]
    pub vectors: Tally,
    /// The calls that did not give the expected answer.
    pub failures: Vec<Failure>,
    /// The counts of the checks beyond the vectors.
    pub checks: Tally,
    /// The counts of the random cases.
    pub random: Tally,
    /// The calls that the device failed to complete.
    pub faults: Vec<Fault>,
    /// The files and options that could not be used.
    pub errors: Vec<InputError>,
    /// What was asked for by name, and never ran.
    #[serde(default)]
    pub untested: Vec<Untested>,
    /// The operations and features of which no call has run.
    #[serde(default)]
    pub not_checked: Vec<NotChecked>,
    /// Whether any skipped call counts as an error.
    #[serde(default)]
    pub strict: bool,
    /// Why the device could run nothing at all.
    pub device_error: Option<String>,
    /// Whether the run was cancelled.
    pub interrupted: bool,
    /// What the run left out or wrote, in words.
    #[serde(default)]
    pub notes: Vec<String>,
    /// One suite for each source of records and scheme.
    pub suites: Vec<Suite>,
    /// [`Source::Emulated`] if a stand-in was behind the card's driver.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// How the PEs were called. The reference model has no way to call.
    #[serde(flatten)]
    pub way: Option<Way>,
    /// The conditions of the simulation, if the device is simulated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub simulation: Option<Simulation>,
    /// The cycles that the vectors took, if the device is simulated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycles: Option<Vec<CallCycles>>,
    /// How much of each Verilog module the run has reached, if that was asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub coverage: Vec<ModuleCoverage>,
}

/// How a test called the PEs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Way {
    /// How the buffers travelled: `separate` or `packed`.
    pub transfer: String,
    /// The number of calls in a batch.
    pub batch: usize,
    /// The number of instances that were used, if the user limited it.
    pub pes: Option<NonZeroUsize>,
}

impl Document for KatResult {
    const KIND: &'static str = "kat";
    const SCHEMA: u32 = 1;

    fn tables(&self) -> Vec<TitledTable> {
        let rows = self.suites.iter().map(|suite| {
            [
                ("Scheme", Cell::text(&suite.scheme)),
                ("File", Cell::text(&suite.file)),
                ("Passed", Cell::exact(suite.records.passed as f64)),
                ("Failed", Cell::exact(suite.records.failed as f64)),
                ("Skipped", Cell::exact(suite.records.skipped as f64)),
            ]
        });
        let mut tables = vec![TitledTable::new("kat", "Records", Table::from_rows(rows))];
        if !self.coverage.is_empty() {
            let table = ModuleCoverage::table(&self.coverage);
            tables.push(TitledTable::new("coverage", "Coverage", table));
        }
        tables
    }
}
