//! The section of a known-answer test.

use std::collections::BTreeSet;

use crate::input::{Kat, Suite};
use crate::part::{Exhibit, Group, Section};
use crate::table::{Cell, Table};

impl Kat {
    fn sum(&self, part: fn(&Suite) -> u32) -> u64 {
        self.suites.iter().map(|it| u64::from(part(it))).sum()
    }

    /// Why the test does not count as passed, even if nothing in it failed.
    fn shortcoming(&self) -> Option<String> {
        let error = self.errors.first().map(|error| format!("{}: {}", error.file, error.message));
        // A result may have this among its notes alone.
        let untested = self.notes.iter().find(|note| note.starts_with("asked for, but not tested"));
        if self.interrupted {
            Some("it was interrupted".into())
        } else if self.device_error.is_some() || !self.faults.is_empty() {
            Some("the device failed".into())
        } else if let Some(cause) = error.or(untested.cloned()) {
            Some(cause)
        } else {
            (!self.has_whole_record()).then(|| "nothing was tested in full".into())
        }
    }

    /// Checks do not make up for vectors that were all skipped.
    fn has_whole_record(&self) -> bool {
        let has_vectors = self.suites.iter().any(|suite| suite.kind == "vectors");
        let mut deciding =
            self.suites.iter().filter(|suite| !has_vectors || suite.kind == "vectors");
        deciding.any(|suite| suite.passed > 0 || suite.failed > 0)
    }

    /// Then no figure of that device is to be trusted.
    pub fn has_failed(&self) -> bool {
        self.sum(|suite| suite.failed) > 0 || self.shortcoming().is_some()
    }

    /// The sentence that says how the test went.
    fn answer(&self) -> String {
        let source = self.source.as_ref().map(|source| format!(" ({source})"));
        let device = format!("{}{}", self.device, source.unwrap_or_default());
        let passed = self.sum(|suite| suite.passed);
        let failed = self.sum(|suite| suite.failed);
        let skipped = self.sum(|suite| suite.skipped);
        let rest = format!("{failed} failed and {skipped} were skipped");
        let mut answer = match self.shortcoming() {
            None => format!("On {device}, {passed} records and checks passed, {rest}."),
            Some(cause) => format!(
                "On {device}, the test did not pass ({cause}); {passed} records and checks were \
                 right, {rest}."
            ),
        };
        let checks: BTreeSet<_> = self.not_checked.iter().map(|gap| gap.check.as_str()).collect();
        if !checks.is_empty() {
            answer += &format!(" Not checked: {}.", Vec::from_iter(checks).join(", "));
        }
        answer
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
    let device_error = kat.device_error.iter().map(|error| ("Device", error.clone()));
    let errors =
        kat.errors.iter().map(|error| ("Error", format!("{}: {}", error.file, error.message)));
    Section {
        title: format!("Known-answer test on {}: {name}", kat.device),
        answers: vec![kat.answer()],
        facts: device_error.chain(errors).collect(),
        groups: vec![Group::new("Suites", kat.has_failed(), [table])],
    }
}
