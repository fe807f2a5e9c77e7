//! Fits a table to a two-column article: it drops what says nothing, breaks lines, and splits the rest.
//!
//! All widths are in points.

use super::text::{latex_text, text_width, width_of};
use crate::numbers::with_commas;
use crate::table::cell::Content;
use crate::table::{Cell, Table, wrap_text};

/// The widths of one column and of both. Those of the IEEE and the ACM are a little wider.
const COLUMN_WIDTH: f64 = 232.0;
const PAGE_WIDTH: f64 = 480.0;

/// The widest table that is rather scaled down than split. Its text then still has more than 7 points.
const SHRUNK_WIDTH: f64 = 530.0;

/// The space on either side of a cell.
pub(super) const PADDING: f64 = 4.0;

/// The narrowest that a column of text gets, so that its table fits one column, or else the page.
const LEAST_TEXT_IN_COLUMN: f64 = 130.0;
const LEAST_TEXT_ON_PAGE: f64 = 80.0;

/// The step by which columns of text are narrowed.
const NARROWING: f64 = 10.0;

/// The most lines of one cell, and the most characters of a number that is set as one.
const MOST_CELL_LINES: usize = 12;
const LONGEST_NUMBER: usize = 20;

/// The widest value that moves from a column into the note.
const WIDEST_NOTED_VALUE: f64 = 200.0;

/// The head of a column whose texts become footnotes, rather than that its table is split.
const REMARK_HEAD: &str = "Remark";

/// The most leading columns of text that each part of a split table repeats.
const MOST_KEY_COLUMNS: usize = 2;

/// A column, with its head and its cells as lines of LaTeX.
#[derive(Clone)]
pub(super) struct SetColumn {
    pub is_flush_right: bool,
    pub head: Vec<String>,
    pub cells: Vec<Vec<String>>,
    width: f64,
}

pub(super) struct Layout {
    /// Whether the table takes both columns of the page.
    pub is_wide: bool,
    /// The columns of each part. There are several parts if the page is too narrow for all columns.
    pub parts: Vec<Vec<SetColumn>>,
    /// A sentence for each column that was left out since all its cells are equal, and the footnotes.
    pub notes: Vec<String>,
}

/// A column of the table, before it is set.
struct RawColumn {
    head: String,
    is_flush_right: bool,
    cells: Vec<Cell>,
}

impl Layout {
    pub fn of(table: &Table) -> Self {
        let mut columns = filled_columns(table);
        let whole = |is_wide, columns, notes| Self { is_wide, parts: vec![columns], notes };
        if let Some(set) = fit(&columns, COLUMN_WIDTH, COLUMN_WIDTH) {
            return whole(false, set, Vec::new());
        }
        let mut notes = take_constants(&mut columns);
        if let Some(set) = fit(&columns, COLUMN_WIDTH, LEAST_TEXT_IN_COLUMN) {
            return whole(false, set, notes);
        }
        if let Some(set) = fit(&columns, PAGE_WIDTH, LEAST_TEXT_ON_PAGE) {
            return whole(true, set, notes);
        }
        if let Some(remarks) = columns.iter_mut().find(|column| column.head == REMARK_HEAD) {
            notes.extend(remarks.take_footnotes());
        }
        if let Some(set) = fit(&columns, SHRUNK_WIDTH, LEAST_TEXT_ON_PAGE) {
            return whole(true, set, notes);
        }
        let set = columns.iter().map(|column| column.set(LEAST_TEXT_IN_COLUMN, true)).collect();
        Self { is_wide: true, parts: split(set), notes }
    }
}

/// Lists the columns that have anything in them.
fn filled_columns(table: &Table) -> Vec<RawColumn> {
    let mut columns = Vec::new();
    for (index, column) in table.columns.iter().enumerate() {
        let cells: Vec<_> = table.rows.iter().map(|row| row[index].clone()).collect();
        if index == 0 || cells.iter().any(|cell| !cell.text.is_empty()) {
            let head = with_micro_sign(&column.head);
            columns.push(RawColumn { head, is_flush_right: column.is_flush_right, cells });
        }
    }
    columns
}

/// Writes the unit `us`, which suits a terminal, as it is printed.
fn with_micro_sign(head: &str) -> String {
    let words = head.split(' ').map(|word| if word == "us" { "µs" } else { word });
    words.collect::<Vec<_>>().join(" ")
}

/// Removes each column of text, but for the first, that has one value in all of several rows.
fn take_constants(columns: &mut Vec<RawColumn>) -> Vec<String> {
    let mut notes = Vec::new();
    let mut is_first = true;
    columns.retain(|column| {
        let is_kept = std::mem::take(&mut is_first) || column.is_flush_right;
        let [first, _, ..] = &column.cells[..] else { return true };
        let is_constant = column.cells.iter().all(|cell| cell.text == first.text);
        if is_kept || !is_constant || text_width(&first.text) > WIDEST_NOTED_VALUE {
            return true;
        }
        notes.push(format!("{}: {}.", column.head, first.text));
        false
    });
    notes
}

/// Sets `columns` within `width` with as few broken lines as possible. Heads are broken first, and then
/// columns of text, down to `least_text`.
fn fit(columns: &[RawColumn], width: f64, least_text: f64) -> Option<Vec<SetColumn>> {
    let widest: Vec<_> = columns.iter().map(RawColumn::widest_cell).collect();
    let steps = ((width - least_text) / NARROWING) as u32;
    let narrowed = (0..=steps).map(|step| (width - NARROWING * f64::from(step), true));
    let mut attempts = [(width, false)].into_iter().chain(narrowed);
    let (text_limit, breaks_heads) = attempts.find(|&(text_limit, breaks_heads)| {
        let widths = columns.iter().zip(&widest);
        total(widths.map(|(column, &widest)| column.width(widest, text_limit, breaks_heads)))
            <= width
    })?;
    Some(columns.iter().map(|column| column.set(text_limit, breaks_heads)).collect())
}

/// Shares the columns out over parts that fit the page. Each part begins with the columns that name a row.
fn split(mut columns: Vec<SetColumn>) -> Vec<Vec<SetColumn>> {
    let leading_text = columns.iter().take_while(|column| !column.is_flush_right).count();
    let others = columns.split_off(leading_text.clamp(1, MOST_KEY_COLUMNS).min(columns.len()));
    let keys = columns;
    let mut parts = Vec::new();
    let mut part = keys.clone();
    for column in others {
        let width = total(part.iter().chain([&column]).map(|column| column.width));
        if part.len() > keys.len() && width > PAGE_WIDTH {
            parts.push(std::mem::replace(&mut part, keys.clone()));
        }
        part.push(column);
    }
    parts.push(part);
    parts
}

/// Adds up the widths of columns, with the space between them.
fn total(widths: impl Iterator<Item = f64>) -> f64 {
    widths.map(|width| width + 2.0 * PADDING).sum::<f64>() - 2.0 * PADDING
}

impl RawColumn {
    /// Replaces each text by a letter, and returns what the letters stand for. If there are too few
    /// letters, the column stays as it is.
    fn take_footnotes(&mut self) -> Vec<String> {
        let mut footnotes: Vec<(char, String)> = Vec::new();
        let mut letters = 'a'..='z';
        let mut marks = Vec::new();
        for Cell { text, .. } in &self.cells {
            if !text.is_empty() && footnotes.iter().all(|(_, known)| known != text) {
                let Some(letter) = letters.next() else { return Vec::new() };
                footnotes.push((letter, text.clone()));
            }
            let footnote = footnotes.iter().find(|(_, known)| known == text);
            marks.push(Cell::optional_text(footnote.map(|(letter, _)| format!("({letter})"))));
        }
        self.head = String::new();
        self.cells = marks;
        footnotes.iter().map(|(letter, text)| format!("({letter}) {text}.")).collect()
    }

    fn numbers(&self) -> impl Iterator<Item = Number<'_>> {
        self.cells.iter().filter_map(Number::of)
    }

    /// Returns the most characters that any number has from its decimal point on.
    fn longest_fraction(&self) -> usize {
        self.numbers().map(|number| number.fraction.len()).max().unwrap_or(0)
    }

    fn widest_cell(&self) -> f64 {
        let fraction = self.longest_fraction() as f64 * width_of('0');
        let width = |cell: &Cell| match Number::of(cell) {
            Some(number) => text_width(&number.whole()) + fraction,
            None => text_width(&cell.text),
        };
        self.cells.iter().map(width).fold(0.0, f64::max)
    }

    /// Returns the width that the column takes if its `widest` cell is broken at `text_limit`.
    fn width(&self, widest: f64, text_limit: f64, breaks_head: bool) -> f64 {
        let head = if breaks_head {
            self.head.split(' ').map(text_width).fold(0.0, f64::max)
        } else {
            text_width(&self.head)
        };
        widest.max(head).min(text_limit)
    }

    fn set(&self, text_limit: f64, breaks_head: bool) -> SetColumn {
        let width = self.width(self.widest_cell(), text_limit, breaks_head);
        let fraction = self.longest_fraction();
        let set_cell = |cell: &Cell| match Number::of(cell) {
            Some(number) => vec![number.to_latex(fraction)],
            None => set_text(&cell.text, width),
        };
        SetColumn {
            is_flush_right: self.is_flush_right,
            head: set_text(&self.head, width),
            cells: self.cells.iter().map(set_cell).collect(),
            width,
        }
    }
}

fn set_text(text: &str, width: f64) -> Vec<String> {
    // The sum of a line's widths may be rounded otherwise than that of the same text before.
    let mut lines = wrap_text(text, width + 0.01, width_of);
    if lines.len() > MOST_CELL_LINES {
        lines.truncate(MOST_CELL_LINES - 1);
        lines.push("…".into());
    }
    lines.iter().map(|line| latex_text(line)).collect()
}

/// The text of a cell that is a plain decimal number.
struct Number<'a> {
    is_negative: bool,
    /// The digits before the decimal point, perhaps with commas among them.
    digits: &'a str,
    /// The decimal point with the digits behind it, or nothing.
    fraction: &'a str,
}

impl<'a> Number<'a> {
    fn of(cell: &'a Cell) -> Option<Self> {
        let unsigned = cell.text.strip_prefix('-').unwrap_or(&cell.text);
        let is_plain = unsigned.chars().all(|sign| sign.is_ascii_digit() || ".,".contains(sign));
        if !matches!(cell.content, Content::Number(_))
            || !is_plain
            || unsigned.len() > LONGEST_NUMBER
        {
            return None;
        }
        let (digits, fraction) = unsigned.split_at(unsigned.find('.').unwrap_or(unsigned.len()));
        Some(Self { is_negative: unsigned.len() < cell.text.len(), digits, fraction })
    }

    /// Writes all before the decimal point, with a true minus and with commas between the thousands.
    fn whole(&self) -> String {
        let sign = if self.is_negative { "−" } else { "" };
        format!("{sign}{}", with_commas(&self.digits.replace(',', "")))
    }

    /// Writes the number, and pads its fraction to `longest_fraction` so that the points line up.
    fn to_latex(&self, longest_fraction: usize) -> String {
        let mut latex = latex_text(&self.whole()) + self.fraction;
        let missing = longest_fraction - self.fraction.len();
        if missing > 0 {
            let first = if self.fraction.is_empty() { '.' } else { '0' };
            latex += &format!("\\hphantom{{{first}{}}}", "0".repeat(missing - 1));
        }
        latex
    }
}
