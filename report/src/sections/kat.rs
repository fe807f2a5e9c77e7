//! The section of a known-answer test: its suites, what has failed, and the cycles of a simulation.

use pqcha_results::kat::{KatResult, Tally};
use pqcha_results::{Cell, Document, Source, Table, TitledTable, counted};

use crate::input::Input;
use crate::section::{Group, Section, Standing, Verdict};

/// The most failures and faults that the tables list.
const MOST_ROWS: usize = 40;
const FIRST_ONES: &str = "At most the first 40 are listed.";

pub(super) fn section(input: &Input, kat: &KatResult) -> (Section, Verdict) {
    let mut facts = Vec::new();
    if let Some(simulation) = &kat.simulation {
        facts.push(("Simulated", simulation.to_string()));
    }
    if let Some(error) = &kat.device_error {
        facts.push(("Device", error.clone()));
    }
    for error in &kat.errors {
        facts.push(("Error", error.to_string()));
    }
    let section = Section {
        title: input.title("Known-answer test", Some(&kat.device)),
        answers: vec![kat.answer()],
        facts,
        groups: vec![
            Group::open("What has failed").with_tables(vec![failures(kat), faults(kat)]),
            Group::open_if("Suites", kat.has_failed()).with_tables(kat.tables()),
            Group::closed("Cycles").with_tables(vec![cycles(kat)]),
        ],
    };
    (section, verdict(kat))
}

fn verdict(kat: &KatResult) -> Verdict {
    let sum = |count: fn(Tally) -> u64| {
        kat.suites.iter().map(|suite| count(suite.records)).fold(0, u64::saturating_add)
    };
    let failed = sum(|tally| tally.failed);
    let skipped = sum(|tally| tally.skipped);
    let mut finding = format!("{} passed, {failed} failed", sum(|tally| tally.passed));
    if skipped > 0 {
        finding += &format!(", {skipped} skipped");
    }
    if !kat.faults.is_empty() {
        finding += &format!(", {}", counted(kat.faults.len(), "fault"));
    }
    if let Some(first) = kat.failures.first() {
        finding += &format!("; first in {} {}", first.scheme, first.op);
    }
    let (standing, word) = match (kat.has_failed(), failed) {
        (false, _) => (Standing::Pass, "passed"),
        (true, 0) => (Standing::Failure, "not passed"),
        (true, _) => (Standing::Failure, "failed"),
    };
    Verdict::new(standing, word, finding, source(kat))
}

/// Tells what has given the answers. The reference model is no device, and has no label.
fn source(kat: &KatResult) -> Option<Source> {
    match kat.device.as_str() {
        _ if kat.simulation.is_some() => Some(Source::Simulated),
        "software" => None,
        "virtual" => Some(Source::Emulated),
        _ => kat.source.or(Some(Source::Measured)),
    }
}

fn failures(kat: &KatResult) -> TitledTable {
    let rows = kat.failures.iter().take(MOST_ROWS).map(|failure| {
        [
            ("Call", Cell::text(format!("{} {}", failure.scheme, failure.op))),
            ("File", Cell::text(&failure.file)),
            ("Record", Cell::text(failure.record)),
            ("About", Cell::optional_text(failure.title.as_ref())),
            ("Field", Cell::text(&failure.field)),
            ("Byte", Cell::exact(failure.offset as f64)),
            ("Blame", Cell::text(&failure.blame)),
        ]
    });
    TitledTable::new("kat-failures", "Wrong answers", Table::from_rows(rows))
        .with_caption(FIRST_ONES)
}

fn faults(kat: &KatResult) -> TitledTable {
    let rows = kat.faults.iter().take(MOST_ROWS).map(|fault| {
        [
            ("Call", Cell::text(format!("{} {}", fault.scheme, fault.op))),
            ("Calls", Cell::exact(fault.calls as f64)),
            ("Fault", Cell::text(&fault.message)),
        ]
    });
    TitledTable::new("kat-faults", "Calls that did not complete", Table::from_rows(rows))
        .with_caption(FIRST_ONES)
}

fn cycles(kat: &KatResult) -> TitledTable {
    let rows = kat.cycles.iter().flatten().map(|call| {
        [
            ("Call", Cell::text(format!("{} {}", call.scheme, call.op))),
            ("Median", Cell::exact(call.cycles.value.round())),
            ("Least", Cell::exact(call.cycles.min.round())),
            ("Most", Cell::exact(call.cycles.max.round())),
            ("Calls", Cell::exact(call.cycles.n as f64)),
            ("Source", Cell::text(call.cycles.source)),
        ]
    });
    TitledTable::new("kat-cycles", "Cycles of the vectors", Table::from_rows(rows))
}
