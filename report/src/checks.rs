//! The section of a known-answer test.

use pqcha_results::Document;
use pqcha_results::kat::KatResult;

use crate::part::{Group, Section};

pub(crate) fn section(name: &str, kat: &KatResult) -> Section {
    let device_error = kat.device_error.iter().map(|error| ("Device", error.clone()));
    let errors = kat.errors.iter().map(|error| ("Error", error.to_string()));
    Section {
        title: format!("Known-answer test on {}: {name}", kat.device),
        answers: vec![kat.answer()],
        facts: device_error.chain(errors).collect(),
        groups: vec![Group::new("Suites", kat.has_failed(), []).with_tables(kat.tables())],
    }
}
