//! The table with which the page opens: one row for each result, the failures first.

use pqcha_results::{Cell, Table};
use pqcha_system::printable;
use serde::Serialize;

use crate::exhibit::{Exhibit, source_labels};
use crate::section::Standing;
use crate::sections::Entry;

/// One row. The template `page.html` reads the fields by their names.
#[derive(Serialize)]
pub(crate) struct VerdictRow {
    standing: Standing,
    design: String,
    kind: &'static str,
    word: &'static str,
    finding: String,
    sources: String,
    files: String,
    /// The number of the result's section, counted from 1.
    section: usize,
}

/// Makes the rows for the sections of a page. Failures come first and doubts next, and the other results
/// keep the order of their sections.
pub(crate) fn rows(entries: &[Entry<'_>]) -> Vec<VerdictRow> {
    let mut rows = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let Some((input, verdict)) = &entry.result else { continue };
        rows.push(VerdictRow {
            standing: verdict.standing,
            design: printable(&input.design),
            kind: input.stored.document.kind(),
            word: verdict.word,
            finding: printable(&verdict.finding),
            sources: source_labels(&verdict.sources),
            files: printable(&input.stored.name),
            section: index + 1,
        });
    }
    rows.sort_by_key(|row| row.standing.min(Standing::Pass));
    rows
}

/// Makes the table for the files.
pub(crate) fn exhibit(rows: &[VerdictRow]) -> Option<Exhibit> {
    let table = Table::from_rows(rows.iter().map(|row| {
        [
            ("Design", Cell::text(&row.design)),
            ("Kind", Cell::text(row.kind)),
            ("Verdict", Cell::text(row.word)),
            ("Finding", Cell::text(&row.finding)),
            ("Source", Cell::text(&row.sources)),
            ("File", Cell::text(&row.files)),
        ]
    }));
    Exhibit::table("verdicts", "Verdicts", "", table)
}
