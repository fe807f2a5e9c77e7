//! One model for every table that pqcha prints.
//!
//! `cell` and `column` are its parts. `terminal` lays it out as text, `formats` writes it as CSV, Markdown
//! and HTML, and `latex` for a paper. In each of these, whatever a cell holds stays text. `wrap` breaks
//! lines. The folder uses only figures and the writing of numbers.

mod cell;
mod column;
mod formats;
mod latex;
mod terminal;
mod wrap;

pub use cell::Cell;
pub use column::Column;
pub use latex::{LatexCaption, latex_prose};
pub use wrap::wrap_text;

/// Columns with heads, and rows with a cell for each column. It displays as text for a terminal.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    columns: Vec<Column>,
    rows: Vec<Vec<Cell>>,
}

impl Table {
    /// Makes a table with these columns and no rows.
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Self {
        Self { columns: columns.into_iter().collect(), rows: Vec::new() }
    }

    /// Makes a table from rows in which each cell comes with its head, which keeps the two together
    /// in the code. The first row gives the columns, and numbers are set flush right.
    pub fn from_rows<Head: AsRef<str>>(
        rows: impl IntoIterator<Item = impl IntoIterator<Item = (Head, Cell)>>,
    ) -> Self {
        let mut table = Self::default();
        for row in rows {
            let (heads, cells): (Vec<Head>, Vec<Cell>) = row.into_iter().unzip();
            if table.is_empty() {
                for (head, cell) in heads.iter().zip(&cells) {
                    let column = if cell.is_numeric() { Column::right } else { Column::left };
                    table.columns.push(column(head.as_ref()));
                }
            }
            table.push(cells);
        }
        table
    }

    /// Adds a row. It is filled up with empty cells, or cut, to the number of columns.
    pub fn push(&mut self, cells: impl IntoIterator<Item = Cell>) {
        let mut row: Vec<Cell> = cells.into_iter().collect();
        row.resize(self.columns.len(), Cell::default());
        self.rows.push(row);
    }

    /// Counts the rows, without the heads.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Tells whether the table has no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Lists the texts that may name a source: the heads, and the cells below each head `Source`.
    pub fn source_texts(&self) -> impl Iterator<Item = &str> {
        let cells = self.rows.iter().flat_map(|row| row.iter().zip(self.heads()));
        let of_sources = cells.filter(|&(_, head)| head == "Source");
        self.heads().chain(of_sources.map(|(cell, _)| cell.text.as_str()))
    }

    fn heads(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.head.as_str())
    }
}
