//! The section of a known-answer test.

use crate::input::{Kat, Suite};
use crate::part::{Exhibit, Group, Section};
use crate::table::{Cell, Table};

impl Kat {
    fn sum(&self, part: fn(&Suite) -> u32) -> u64 {
        self.suites.iter().map(|it| u64::from(part(it))).sum()
    }

    fn is_whole(&self) -> bool {
        self.faults.is_empty()
            && self.errors.is_empty()
            && self.device_error.is_none()
            && !self.interrupted
    }

    /// Then no figure of that device is to be trusted.
    pub fn has_failed(&self) -> bool {
        self.sum(|it| it.failed) > 0 || !self.is_whole()
    }
}

pub(crate) fn section(name: &str, kat: &Kat) -> Section {
    let row = |it: &Suite| {
        [
            ("Scheme", Cell::text(&it.scheme)),
            ("File", Cell::text(&it.file)),
            ("Passed", Cell::exact(f64::from(it.passed))),
            ("Failed", Cell::exact(f64::from(it.failed))),
            ("Skipped", Cell::exact(f64::from(it.skipped))),
        ]
    };
    let table = Exhibit::table("kat", "Records", "", Table::new(kat.suites.iter().map(row)));
    let answer = format!(
        "On {}, {} records and checks passed, {} failed and {} were skipped{}.",
        kat.device,
        kat.sum(|it| it.passed),
        kat.sum(|it| it.failed),
        kat.sum(|it| it.skipped),
        if kat.is_whole() { "" } else { "; errors kept the test from running whole" },
    );
    Section {
        title: format!("Known-answer test on {}: {name}", kat.device),
        answers: vec![answer],
        facts: kat.device_error.iter().map(|error| ("Device", error.clone())).collect(),
        groups: vec![Group::new("Suites", kat.has_failed(), [table])],
    }
}
