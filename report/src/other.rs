//! The section of a result that has no plots and no answer of its own: its tables alone.

use pqcha_results::AnyDocument;

use crate::part::{Group, Section};

pub(crate) fn section(name: &str, document: &AnyDocument) -> Section {
    let kind = document.kind();
    Section {
        title: format!("Result of {kind}: {name}"),
        answers: vec![format!("{name} is a result of the kind `{kind}`.")],
        facts: Vec::new(),
        groups: vec![Group::new("Tables", true, []).with_tables(document.tables())],
    }
}
