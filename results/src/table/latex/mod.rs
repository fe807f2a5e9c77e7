//! Writes a table as floats for a two-column article, in the style of `booktabs`.
//!
//! `text` has the escapes, and `layout` fits the columns to the page. This file cuts a long table into
//! floats, and writes them.

mod layout;
mod text;

use std::ops::Range;

use layout::{Layout, PADDING, SetColumn};
pub use text::latex_prose;

use super::Table;

/// The most lines in the body of one float. With its head, caption and note, it then fits any page.
const MOST_LINES: f64 = 42.0;

/// The gap between rows that have several lines, in lines.
const ROW_GAP: f64 = 0.5;

/// LaTeX holds back only some dozens of floats, so a page is cleared after so many.
const FLOATS_BEFORE_CLEARING: usize = 12;

/// The words around a table in a paper. They are plain text, but for the label.
#[derive(Clone, Copy, Debug)]
pub struct LatexCaption<'a> {
    /// The key for `\ref`. It is written as it is.
    pub label: &'a str,
    /// The caption above the table.
    pub title: &'a str,
    /// The remark below the table. It may be empty.
    pub note: &'a str,
}

impl Table {
    /// Writes the table as floats that need the packages `booktabs` and `graphicx`.
    ///
    /// It is one `table` if it fits a column, and else a `table*`. A table that is too wide or too long
    /// for a page becomes several floats, of which the first has the label.
    pub fn to_latex(&self, caption: LatexCaption<'_>) -> String {
        if self.columns.is_empty() {
            return String::new();
        }
        let layout = Layout::of(self);
        let mut tabulars = Vec::new();
        for columns in &layout.parts {
            let heights: Vec<_> = (0..self.len()).map(|row| height_of(columns, row)).collect();
            let is_spaced = heights.iter().any(|&lines| lines > 1);
            let runs = runs_of_rows(&heights, if is_spaced { ROW_GAP } else { 0.0 });
            tabulars.extend(runs.into_iter().map(|rows| tabular(columns, rows, is_spaced)));
        }
        let notes = layout.notes.iter().map(String::as_str).chain([caption.note]);
        let note = latex_prose(notes.collect::<Vec<_>>().join(" ").trim());

        let mut latex = String::from("% Needs \\usepackage{booktabs,graphicx}.\n");
        for (index, tabular) in tabulars.iter().enumerate() {
            let mut title = latex_prose(caption.title);
            let mut label = caption.label.to_owned();
            if tabulars.len() > 1 {
                title += &format!(" Part {} of {}.", index + 1, tabulars.len());
            }
            if index > 0 {
                label += &format!("-part-{}", index + 1);
            }
            latex += &float(layout.is_wide, &title, &label, tabular, &note);
            if (index + 1) % FLOATS_BEFORE_CLEARING == 0 {
                latex += "\\clearpage\n";
            }
        }
        latex
    }
}

/// Counts the lines of one row.
fn height_of(columns: &[SetColumn], row: usize) -> usize {
    columns.iter().map(|column| column.cells[row].len()).fold(1, usize::max)
}

/// Cuts rows of these `heights` into runs that fit one float each.
fn runs_of_rows(heights: &[usize], gap: f64) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut start = 0;
    let mut lines = 0.0;
    for (row, &height) in heights.iter().enumerate() {
        let needed = height as f64 + gap;
        if lines + needed > MOST_LINES {
            runs.push(start..row);
            start = row;
            lines = 0.0;
        }
        lines += needed;
    }
    runs.push(start..heights.len());
    runs
}

fn tabular(columns: &[SetColumn], rows: Range<usize>, is_spaced: bool) -> String {
    let alignments: String =
        columns.iter().map(|column| if column.is_flush_right { 'r' } else { 'l' }).collect();
    let line = |cells: Vec<Option<&String>>| {
        let cells: Vec<_> = cells.into_iter().map(|cell| cell.map_or("", String::as_str)).collect();
        format!("{} \\\\\n", cells.join(" & "))
    };

    let mut latex = format!("\\begin{{tabular}}{{@{{}}{alignments}@{{}}}}\n\\toprule\n");
    // The heads stand on the rule below them, and the cells of a row hang from its first line.
    let head_lines = columns.iter().map(|column| column.head.len()).fold(1, usize::max);
    for above_rule in (0..head_lines).rev() {
        latex +=
            &line(columns.iter().map(|column| column.head.iter().nth_back(above_rule)).collect());
    }
    latex += "\\midrule\n";
    for row in rows.clone() {
        if is_spaced && row > rows.start {
            latex += "\\addlinespace[2pt]\n";
        }
        for index in 0..height_of(columns, row) {
            latex += &line(columns.iter().map(|column| column.cells[row].get(index)).collect());
        }
    }
    latex + "\\bottomrule\n\\end{tabular}"
}

/// Puts `tabular` into a float. The layout only guesses the paper's fonts and margins, so LaTeX shrinks a
/// table that still turns out too wide.
fn float(is_wide: bool, title: &str, label: &str, tabular: &str, note: &str) -> String {
    let environment = if is_wide { "table*" } else { "table" };
    let mut latex = format!(
        "\\begin{{{environment}}}[tp]\n\\centering\\sloppy\n\\caption{{{title}}}\n\\label{{{label}}}\n\
         \\footnotesize\n\\setlength{{\\tabcolsep}}{{{PADDING}pt}}\n\
         \\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n{tabular}}}\n"
    );
    if !note.is_empty() {
        latex += &format!("\\par\\smallskip\n{note}\\par\n");
    }
    latex + &format!("\\end{{{environment}}}\n")
}
