//! Reads Vivado's `report_utilization`.

use std::path::Path;

use pqcha_results::{Area, Figure};
use pqcha_system::FileError;

use super::text::Report;

// The names of each resource's row, in the 7 series, in UltraScale and in Versal.
const LUT_ROWS: &[&str] = &["Slice LUTs", "CLB LUTs"];
const FF_ROWS: &[&str] = &["Slice Registers", "CLB Registers", "Registers"];
const BRAM_ROWS: &[&str] = &["Block RAM Tile"];
const DSP_ROWS: &[&str] = &["DSPs", "DSP Slices"];
const URAM_ROWS: &[&str] = &["URAM"];

/// What a design, or some of its cells, takes of the FPGA.
#[derive(Clone, Debug, PartialEq)]
pub struct Utilization {
    /// What the design takes.
    pub used: Area,
    /// What the FPGA has.
    pub available: Area,
    /// The tool that wrote the report, such as `Vivado v.2025.2`.
    pub tool: Option<String>,
}

impl Utilization {
    /// Reads the report at `path`.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let report = Report::read(path)?;
        check_sections(&report)?;
        report.check_end()?;
        let rows = rows(&report);
        Ok(Self {
            used: area(&report, &rows, |row| row.used)?,
            available: area(&report, &rows, |row| row.available)?,
            tool: report.tool(),
        })
    }
}

/// A row of a table that has the columns `Used` and `Available`.
struct Row<'a> {
    line: u64,
    name: &'a str,
    used: &'a str,
    available: &'a str,
}

/// Reads an area from the `cell` of each resource's row. Of rows with the same name, the first has
/// the total.
fn area<'a>(
    report: &Report,
    rows: &[Row<'a>],
    cell: fn(&Row<'a>) -> &'a str,
) -> Result<Area, FileError> {
    let optional = |names: &[&str]| -> Result<Option<Figure>, FileError> {
        let Some(row) = rows.iter().find(|row| names.contains(&row.name)) else { return Ok(None) };
        let count = report.number(row.line, row.name, cell(row))?;
        Ok(Some(Figure::estimated(count)))
    };
    let required = |names: &[&str]| {
        optional(names)?.ok_or_else(|| report.lacks(&format!("a row `{}`", names.join("` or `"))))
    };
    Ok(Area {
        lut: required(LUT_ROWS)?,
        ff: required(FF_ROWS)?,
        bram36: required(BRAM_ROWS)?,
        dsp: required(DSP_ROWS)?,
        uram: optional(URAM_ROWS)?,
    })
}

/// Fails unless every section that the table of contents lists follows it.
fn check_sections(report: &Report) -> Result<(), FileError> {
    let from_heading = report.lines().skip_while(|line| *line != "Table of Contents");
    // The heading is underlined by a rule.
    let mut lines = from_heading.skip(2);
    let sections: Vec<_> = lines.by_ref().take_while(|line| !line.is_empty()).collect();
    if sections.is_empty() {
        return Err(report.lacks("the table of contents of a utilization report"));
    }
    for section in sections {
        if !lines.clone().any(|line| line == section) {
            return Err(report.lacks(&format!("the section `{section}`")));
        }
    }
    Ok(())
}

/// Lists the rows of all tables that have the columns `Used` and `Available`. That leaves out the
/// tables of an FPGA with several dies, which have the same rows and a column for each die.
fn rows<'a>(report: &'a Report) -> Vec<Row<'a>> {
    let mut rows = Vec::new();
    // Where the table at hand has those two columns.
    let mut columns = None;
    for (line, text) in report.numbered_lines() {
        let is_rule = text.starts_with('+');
        if is_rule {
            continue;
        }
        let cells: Vec<_> = text.split('|').skip(1).map(str::trim).collect();
        let position = |name| cells.iter().position(|cell| *cell == name);
        let cell = |index: usize| cells.get(index).copied().unwrap_or_default();
        match cells.first() {
            None => columns = None,
            Some(&"Site Type") => columns = position("Used").zip(position("Available")),
            Some(name) => {
                let Some((used, available)) = columns else { continue };
                // Before placement, a star points to a footnote.
                let name = name.trim_end_matches('*');
                rows.push(Row { line, name, used: cell(used), available: cell(available) });
            }
        }
    }
    rows
}
