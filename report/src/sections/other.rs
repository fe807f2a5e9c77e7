//! The section of a result that has no plots and no answer of its own: its tables alone.

use pqcha_results::AnyDocument;

use crate::section::{Group, Section};

pub(super) fn section(name: &str, document: &AnyDocument) -> Section {
    let kind = document.kind();
    Section {
        title: format!("Result of {kind}: {name}"),
        answers: vec![format!("{name} is a result of the kind `{kind}`.")],
        facts: Vec::new(),
        groups: vec![Group::open("Tables").with_tables(document.tables())],
    }
}
