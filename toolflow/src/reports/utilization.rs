//! Vivado's `report_utilization`.

use std::path::Path;

use pqcha_results::{Area, Figure};
use pqcha_system::FileError;

use super::Report;

/// What a design, or some of its cells, takes of the part.
#[derive(Clone, Debug, PartialEq)]
pub struct Utilization {
    pub used: Area,
    pub available: Area,
    pub tool: Option<String>,
}

/// A row of a table that has the columns `Used` and `Available`.
struct Row<'a> {
    line: u64,
    name: &'a str,
    cells: [&'a str; 2],
}

impl Utilization {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let report = Report::read(path)?;
        check_sections(&report)?;
        report.check_end()?;
        let rows = rows(&report);
        let column = |column: usize| {
            // The names of the 7 series, of UltraScale and of Versal. The first row is the total.
            let find = |names: &[&str]| {
                let row = rows.iter().find(|row| names.contains(&row.name));
                row.map(|row| {
                    report.number(row.line, row.name, row.cells[column]).map(Figure::estimated)
                })
                .transpose()
            };
            let need = |names: &[&str]| {
                find(names)?
                    .ok_or_else(|| report.lacks(&format!("a row `{}`", names.join("` or `"))))
            };
            Ok::<_, FileError>(Area {
                lut: need(&["Slice LUTs", "CLB LUTs"])?,
                ff: need(&["Slice Registers", "CLB Registers", "Registers"])?,
                bram36: need(&["Block RAM Tile"])?,
                dsp: need(&["DSPs", "DSP Slices"])?,
                uram: find(&["URAM"])?,
            })
        };
        Ok(Self { used: column(0)?, available: column(1)?, tool: report.tool() })
    }
}

/// Every section that the table of contents lists must follow it.
fn check_sections(report: &Report) -> Result<(), FileError> {
    let mut lines = report.lines().map(|(_, line)| line).skip_while(|l| *l != "Table of Contents");
    let listed: Vec<_> = lines.by_ref().skip(2).take_while(|line| !line.is_empty()).collect();
    if listed.is_empty() {
        return Err(report.lacks("the table of contents of a utilization report"));
    }
    let missing = listed.iter().find(|section| !lines.clone().any(|line| line == **section));
    missing.map_or(Ok(()), |section| Err(report.lacks(&format!("the section `{section}`"))))
}

/// Parts of several dies have further tables with the same rows, and a column for each die.
fn rows<'a>(report: &'a Report) -> Vec<Row<'a>> {
    let (mut rows, mut columns) = (Vec::new(), None);
    for (line, text) in report.lines().filter(|(_, text)| !text.starts_with('+')) {
        let cells: Vec<_> = text.split('|').skip(1).map(str::trim).collect();
        let position = |name| cells.iter().position(|cell| *cell == name);
        match (cells.first(), columns) {
            (None, _) => columns = None,
            (Some(&"Site Type"), _) => columns = position("Used").zip(position("Available")),
            (Some(name), Some((used, available))) => {
                let cells = [used, available].map(|at| cells.get(at).copied().unwrap_or_default());
                // Before placement, a star points to a footnote.
                rows.push(Row { line, name: name.trim_end_matches('*'), cells });
            }
            _ => {}
        }
    }
    rows
}
