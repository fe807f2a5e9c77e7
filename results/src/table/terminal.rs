//! Lays a table out as lines of text, with no rules.

use std::fmt;

use comfy_table::{CellAlignment, ColumnConstraint, Width, presets};

use super::{Cell, Table};

/// The spaces between two columns, unless a column asks for others.
const USUAL_GAP: u16 = 2;

impl Table {
    /// Lays out one line for the heads, and then one for each row. No line ends in a space.
    pub fn lines(&self) -> Vec<String> {
        self.lay_out(true)
    }

    /// Lays out one line for each row. The heads are left out, and widen no column.
    pub fn lines_without_heads(&self) -> Vec<String> {
        self.lay_out(false)
    }

    fn lay_out(&self, with_heads: bool) -> Vec<String> {
        let mut grid = comfy_table::Table::new();
        grid.load_style(presets::NOTHING);
        if with_heads && !self.columns.is_empty() {
            grid.add_row(self.heads());
        }
        for row in &self.rows {
            grid.add_row(row.iter().map(|cell| &cell.text));
        }
        for (index, (laid_out, column)) in grid.column_iter_mut().zip(&self.columns).enumerate() {
            let gap = column.gap.unwrap_or(if index == 0 { 0 } else { USUAL_GAP });
            let least_width = Width::Fixed(gap.saturating_add(column.width));
            laid_out.set_padding((gap, 0));
            laid_out.set_constraint(ColumnConstraint::LowerBoundary(least_width));
            if column.is_flush_right {
                laid_out.set_cell_alignment(CellAlignment::Right);
            }
        }
        let mut lines: Vec<_> = grid.lines().map(|line| line.trim_end().to_owned()).collect();
        for (line, row) in lines.iter_mut().rev().zip(self.rows.iter().rev()) {
            *line = with_marks(line, row);
        }
        lines
    }
}

/// Marks the cells that have a tone in the finished line of `row`, so that colour widens no column.
fn with_marks(line: &str, row: &[Cell]) -> String {
    let mut marked = String::new();
    let mut rest = line;
    for cell in row {
        // Only spaces stand between two cells, so the first match is the cell itself.
        let text = cell.text.trim();
        let Some((gap, after)) = rest.split_once(text) else { continue };
        marked += gap;
        match cell.tone {
            Some(tone) if !text.is_empty() => marked += &tone.mark(text).to_string(),
            _ => marked += text,
        }
        rest = after;
    }
    marked + rest
}

/// Writes the heads and the rows, each with a newline.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for line in self.lines() {
            writeln!(f, "{line}")?;
        }
        Ok(())
    }
}
