//! The section of a known-answer test.

use pqcha_results::Document;
use pqcha_results::kat::KatResult;

use crate::section::{Group, Section};

pub(super) fn section(name: &str, kat: &KatResult) -> Section {
    let mut facts = Vec::new();
    if let Some(error) = &kat.device_error {
        facts.push(("Device", error.clone()));
    }
    for error in &kat.errors {
        facts.push(("Error", error.to_string()));
    }
    Section {
        title: format!("Known-answer test on {}: {name}", kat.device),
        answers: vec![kat.answer()],
        facts,
        groups: vec![Group::open_if("Suites", kat.has_failed()).with_tables(kat.tables())],
    }
}
