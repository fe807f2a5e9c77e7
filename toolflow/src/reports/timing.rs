//! Reads Vivado's `report_timing_summary`.

use std::path::Path;

use pqcha_system::FileError;

use super::text::Report;

/// How many lines of a path's description hold its slack, its source and its destination.
const PATH_HEADER_LINES: usize = 8;

/// The worst slacks of a design, in nanoseconds.
#[derive(Clone, Debug, PartialEq)]
pub struct Timing {
    /// The worst setup slack, which Vivado calls WNS.
    pub setup: f64,
    /// The worst hold slack, which Vivado calls WHS.
    pub hold: f64,
    /// The worst pulse-width slack, which Vivado calls WPWS.
    pub pulse_width: f64,
    /// How many endpoints fail any of the three checks.
    pub failing_endpoints: u64,
    /// The path with the worst setup slack, if the report describes one.
    pub worst_path: Option<TimingPath>,
    /// The tool that wrote the report, such as `Vivado v.2025.2`.
    pub tool: Option<String>,
}

/// A path between two registers or ports.
#[derive(Clone, Debug, PartialEq)]
pub struct TimingPath {
    /// The pin at which the path begins.
    pub source: String,
    /// The pin at which the path ends.
    pub destination: String,
    /// The path's setup slack.
    pub slack: f64,
}

impl Timing {
    /// Reads the report at `path`.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let report = Report::read(path)?;
        let summary = Summary::find(&report)?;
        let timing = Self {
            setup: summary.figure("WNS(ns)")?,
            hold: summary.figure("WHS(ns)")?,
            pulse_width: summary.figure("WPWS(ns)")?,
            failing_endpoints: summary.failing_endpoints()?,
            worst_path: worst_path(&report),
            tool: report.tool(),
        };
        if !report.lines().any(|line| line == "| Timing Details") {
            return Err(report.lacks("the section `Timing Details`"));
        }
        report.check_end()?;
        Ok(timing)
    }

    /// Tells whether no slack is negative. One that rounds to -0.000 shows in the failing endpoints.
    pub fn is_met(&self) -> bool {
        let worst_slack = self.setup.min(self.hold).min(self.pulse_width);
        worst_slack >= 0.0 && self.failing_endpoints == 0
    }
}

/// The table `Design Timing Summary`, which has one row.
struct Summary<'a> {
    report: &'a Report<'a>,
    /// The number of the row's line.
    line: u64,
    columns: Vec<&'a str>,
    cells: Vec<&'a str>,
}

impl<'a> Summary<'a> {
    fn find(report: &'a Report<'a>) -> Result<Self, FileError> {
        let mut lines = report
            .numbered_lines()
            .skip_while(|(_, line)| *line != "| Design Timing Summary")
            .filter(|(_, line)| !is_decoration(line));
        let (Some((_, head)), Some((line, row))) = (lines.next(), lines.next()) else {
            return Err(report.lacks("the table `Design Timing Summary`"));
        };

        // A column's name may have single spaces in it.
        let names = head.split("  ").map(str::trim);
        let columns: Vec<_> = names.filter(|name| !name.is_empty()).collect();
        let cells: Vec<_> = row.split_whitespace().collect();
        if columns.len() != cells.len() {
            let cause = format!("has {} figures for {} columns", cells.len(), columns.len());
            return Err(report.error(line, cause).advise("was the report cut short?"));
        }
        Ok(Self { report, line, columns, cells })
    }

    fn figure(&self, name: &str) -> Result<f64, FileError> {
        let wrong = |cause: String| self.report.error(self.line, cause);
        let Some(index) = self.columns.iter().position(|column| *column == name) else {
            return Err(wrong(format!("the summary has no column {name}")));
        };
        match self.cells[index] {
            "NA" => Err(wrong(format!("{name} is NA: Vivado has timed no such path"))),
            cell => self.report.number(self.line, name, cell),
        }
    }

    fn failing_endpoints(&self) -> Result<u64, FileError> {
        let mut sum = 0.0;
        for check in ["TNS", "THS", "TPWS"] {
            sum += self.figure(&format!("{check} Failing Endpoints"))?;
        }
        Ok(sum as u64)
    }
}

/// Tells whether `line` is empty, a heading or a rule. A row may begin with a minus, as a rule does.
fn is_decoration(line: &str) -> bool {
    match line.strip_prefix('-') {
        Some(rest) => !rest.starts_with(|letter: char| letter.is_ascii_digit()),
        None => line.is_empty() || line.starts_with('|'),
    }
}

/// Finds the path with the least setup slack. Each clock has its own list, so the first path in the
/// report is not always the worst.
fn worst_path(report: &Report) -> Option<TimingPath> {
    let lines: Vec<_> = report.lines().collect();
    let paths = (0..lines.len()).filter_map(|start| setup_path(&lines[start..]));
    paths.min_by(|one, other| one.slack.total_cmp(&other.slack))
}

/// Reads the setup path whose description begins `lines`, if one does. Its first line is like
/// `Slack (MET) : 0.335ns (required time - arrival time)`. That of a hold path has the times swapped.
fn setup_path(lines: &[&str]) -> Option<TimingPath> {
    let (_, value) = lines.first()?.strip_prefix("Slack")?.split_once(':')?;
    let (slack, formula) = value.split_once("ns")?;
    if !formula.contains("(required time") {
        return None;
    }
    let field = |label: &str| {
        let mut header = lines.iter().take(PATH_HEADER_LINES);
        let value = header.find_map(|line| line.strip_prefix(label))?;
        Some(value.trim().to_owned())
    };
    Some(TimingPath {
        source: field("Source:")?,
        destination: field("Destination:")?,
        slack: slack.trim().parse().ok()?,
    })
}
