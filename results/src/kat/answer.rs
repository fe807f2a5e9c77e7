//! Judges a stored known-answer test, and says in a sentence how it went.
//!
//! The judgement rests on the lists of the result, since a stored result may have no `verdict`.

use std::collections::BTreeSet;

use super::{KatResult, Suite, Tally};

impl KatResult {
    /// Tells whether the test did not pass, in which case no figure of its device is to be trusted.
    pub fn has_failed(&self) -> bool {
        self.all_records().failed > 0 || self.shortcoming().is_some()
    }

    /// Writes the sentence that says how the test went.
    pub fn answer(&self) -> String {
        let device = match self.source {
            Some(source) => format!("{} ({source})", self.device),
            None => self.device.clone(),
        };
        let Tally { passed, failed, skipped } = self.all_records();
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

    /// Adds up the records of all suites.
    fn all_records(&self) -> Tally {
        let mut sum = Tally::default();
        for suite in &self.suites {
            sum.add(suite.records);
        }
        sum
    }

    /// Says why the test does not count as passed, even if no record in it failed.
    fn shortcoming(&self) -> Option<String> {
        // A stored result may have this among its notes alone.
        let untested = self.notes.iter().find(|note| note.starts_with("asked for, but not tested"));
        if self.interrupted {
            Some("it was interrupted".into())
        } else if self.device_error.is_some() || !self.faults.is_empty() {
            Some("the device failed".into())
        } else if let Some(error) = self.errors.first() {
            Some(error.to_string())
        } else if let Some(note) = untested {
            Some(note.clone())
        } else if !self.has_whole_record() {
            Some("nothing was tested in full".into())
        } else {
            None
        }
    }

    /// Tells whether any record ran in full. Checks do not make up for vectors that were all skipped.
    fn has_whole_record(&self) -> bool {
        let is_vectors = |suite: &Suite| suite.kind == "vectors";
        let has_vectors = self.suites.iter().any(is_vectors);
        let mut deciding = self.suites.iter().filter(|suite| !has_vectors || is_vectors(suite));
        deciding.any(|suite| suite.records.passed > 0 || suite.records.failed > 0)
    }
}
