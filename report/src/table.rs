//! A table, as CSV and as Markdown. Whatever a name holds, it stays text in both.

use pqcha_bench::{Figure, significant};
use pqcha_system::{csv_text, printable};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Cell {
    /// For people.
    text: String,
    number: Option<f64>,
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self { text: printable(&text.to_string()), number: None }
    }

    pub fn exact(number: impl Into<Option<f64>>) -> Self {
        let number = number.into();
        Self { text: number.map(|it| it.to_string()).unwrap_or_default(), number }
    }

    /// People get three digits of it.
    pub fn rounded(number: impl Into<Option<f64>>) -> Self {
        let number = number.into();
        Self { text: number.map(significant).unwrap_or_default(), number }
    }

    pub fn figure(figure: impl Into<Option<Figure>>) -> Self {
        Self::rounded(figure.into().map(|it| it.value))
    }

    pub fn microseconds(nanoseconds: impl Into<Option<Figure>>) -> Self {
        Self::rounded(nanoseconds.into().map(|it| it.value / 1000.0))
    }

    /// A spreadsheet would take these beginnings for a formula.
    fn for_csv(&self) -> String {
        match self.number {
            Some(number) => number.to_string(),
            None => csv_text(&self.text),
        }
    }

    fn for_markdown(&self) -> String {
        let escape =
            |c: char| if "\\`*_[]<>|&~$!:@#".contains(c) { format!("\\{c}") } else { c.into() };
        self.text.chars().map(escape).collect()
    }
}

#[derive(Serialize)]
pub(crate) struct Table {
    heads: Vec<&'static str>,
    rows: Vec<Vec<Cell>>,
}

impl Table {
    /// Each row is its cells with their heads.
    pub fn new<const N: usize>(rows: impl IntoIterator<Item = [(&'static str, Cell); N]>) -> Self {
        let mut table = Self { heads: Vec::new(), rows: Vec::new() };
        for row in rows {
            table.heads = row.iter().map(|cell| cell.0).collect();
            table.rows.push(row.into_iter().map(|cell| cell.1).collect());
        }
        table
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn to_csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        // Memory takes every write, and all rows are of one length.
        let _ = writer.write_record(&self.heads);
        for row in &self.rows {
            let _ = writer.write_record(row.iter().map(Cell::for_csv));
        }
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
    }

    pub fn to_markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let heads = self.heads.iter().map(|&head| head.into()).collect();
        let rows = self.rows.iter().map(|row| row.iter().map(Cell::for_markdown).collect());
        [heads, vec!["---".into(); self.heads.len()]].into_iter().chain(rows).map(line).collect()
    }
}
