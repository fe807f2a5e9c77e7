//! Vivado's `report_timing_summary`.

use std::path::Path;

use pqcha_system::FileError;

use super::Report;

/// The worst slacks of a design, in nanoseconds.
#[derive(Clone, Debug, PartialEq)]
pub struct Timing {
    pub setup: f64,
    pub hold: f64,
    pub pulse_width: f64,
    /// How many endpoints fail any of the three.
    pub failing_endpoints: u64,
    /// Where the worst setup path begins and ends.
    pub worst_path: Option<(String, String)>,
    pub tool: Option<String>,
}

impl Timing {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let report = Report::read(path)?;
        let mut lines = report
            .lines()
            .skip_while(|(_, line)| *line != "| Design Timing Summary")
            .filter(|(_, line)| !line.is_empty() && !line.starts_with(['|', '-']) || is_row(line));
        let (Some((_, head)), Some((line, row))) = (lines.next(), lines.next()) else {
            return Err(report.lacks("the table `Design Timing Summary`"));
        };
        let names: Vec<_> = head.split("  ").map(str::trim).filter(|n| !n.is_empty()).collect();
        let cells: Vec<_> = row.split_whitespace().collect();
        if names.len() != cells.len() {
            let cause = format!("has {} figures for {} columns", cells.len(), names.len());
            return Err(report.error(line, cause).advise("was the report cut short?"));
        }
        let figure = |name: &str| match names.iter().position(|column| *column == name) {
            Some(column) if cells[column] == "NA" => {
                Err(report.error(line, format!("{name} is NA: Vivado has timed no such path")))
            }
            Some(column) => report.number(line, name, cells[column]),
            None => Err(report.error(line, format!("the summary has no column {name}"))),
        };
        let failing = |kind| figure(&format!("{kind} Failing Endpoints"));
        let timing = Self {
            setup: figure("WNS(ns)")?,
            hold: figure("WHS(ns)")?,
            pulse_width: figure("WPWS(ns)")?,
            failing_endpoints: (failing("TNS")? + failing("THS")? + failing("TPWS")?) as u64,
            worst_path: worst_path(&report),
            tool: report.tool(),
        };
        if !report.lines().any(|(_, line)| line == "| Timing Details") {
            return Err(report.lacks("the section `Timing Details`"));
        }
        report.check_end().map(|()| timing)
    }

    /// No slack is negative. One that rounds to -0.000 shows in the failing endpoints.
    pub fn is_met(&self) -> bool {
        self.setup.min(self.hold).min(self.pulse_width) >= 0.0 && self.failing_endpoints == 0
    }
}

/// A row may begin with a minus, like the rules above it.
fn is_row(line: &str) -> bool {
    line.strip_prefix('-').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// Each clock has its own list, so the first path is not always the worst.
fn worst_path(report: &Report) -> Option<(String, String)> {
    let lines: Vec<_> = report.lines().map(|(_, line)| line).collect();
    let path = |at: usize| {
        let (slack, kind) = lines[at].strip_prefix("Slack")?.split_once(':')?.1.split_once("ns")?;
        let end = |label| lines[at..].iter().take(8).find_map(|line| line.strip_prefix(label));
        let ends = (end("Source:")?.trim().to_owned(), end("Destination:")?.trim().to_owned());
        kind.contains("(required time").then_some((slack.trim().parse::<f64>().ok()?, ends))
    };
    (0..lines.len()).filter_map(path).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, ends)| ends)
}
