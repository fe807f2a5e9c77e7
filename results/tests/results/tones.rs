//! Marked words are in colour only where that is asked for, and move no column.

use pqcha_results::{Cell, Column, Table, Tone, in_colour};

fn verdicts(with_tones: bool) -> Table {
    let tone = |tone| with_tones.then_some(tone);
    let mut table = Table::new([Column::left("file"), Column::left("state"), Column::right("n")]);
    table.push([Cell::text("ok"), Cell::text("ok").with_tone(tone(Tone::Pass)), Cell::exact(7.0)]);
    table.push([
        Cell::text("\x1b[32m"),
        Cell::default().with_tone(tone(Tone::Fail)),
        Cell::exact(100.0).with_tone(tone(Tone::Warning)),
    ]);
    table
}

#[test]
fn only_the_marked_cells_are_in_colour_and_the_columns_stay() {
    let expected = "file        state    n\n\
                    ok          \x1b[32mok\x1b[0m       7\n\
                    \\u{1b}[32m         \x1b[33m100\x1b[0m\n";
    assert_eq!(in_colour(&verdicts(true)), expected);
}

#[test]
fn a_mark_changes_no_other_form_of_a_table() {
    let marked = verdicts(true);
    let plain = verdicts(false);
    assert_ne!(in_colour(&marked), in_colour(&plain));
    assert_eq!(marked.to_string(), plain.to_string());
    assert_eq!(marked.to_csv(), plain.to_csv());
    assert_eq!(marked.to_markdown(), plain.to_markdown());
}
