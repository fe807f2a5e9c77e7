//! Reads the figures in Yosys's reports.

use std::path::Path;

use pqcha_results::synth::Estimate;
use pqcha_results::{Area, Figure};

use crate::error::ToolError;
use crate::tools::log;

/// The files that take the output of Yosys's `stat` and `sta`.
pub(super) const CELLS_REPORT: &str = "pqcha.cells";
pub(super) const TIMING_REPORT: &str = "pqcha.timing";

/// The LUTs in each distributed RAM and shift register (Xilinx UG474, Table 2-3).
const MEMORY_LUTS: [(&str, f64); 11] = [
    ("RAM32X1S", 1.0),
    ("RAM32X1D", 2.0),
    ("RAM32M", 4.0),
    ("RAM64X1S", 1.0),
    ("RAM64X1D", 2.0),
    ("RAM64M", 4.0),
    ("RAM128X1S", 2.0),
    ("RAM128X1D", 4.0),
    ("RAM256X1S", 4.0),
    ("SRL16E", 1.0),
    ("SRLC32E", 1.0),
];

/// Reads both reports in `folder`.
pub(super) fn read(folder: &Path) -> Result<Estimate, ToolError> {
    let cells_path = folder.join(CELLS_REPORT);
    let timing_path = folder.join(TIMING_REPORT);
    let lacks = |what: &str, path: &Path| {
        ToolError::Tool(format!("Yosys has not reported {what}\n  see {}", path.display()))
    };
    let area =
        area(&log::read(&cells_path)).ok_or_else(|| lacks("its logic cells", &cells_path))?;
    let logic_delay_ns =
        logic_delay_ns(&log::read(&timing_path)).ok_or_else(|| lacks("a path", &timing_path))?;
    Ok(Estimate { area, logic_delay_ns })
}

fn area(report: &str) -> Option<Area> {
    // Modules that keep their hierarchy come first, and the sum of all comes last.
    let total = report.rsplit("===").next()?;
    let logic_luts = last_number(total, "Estimated number of LCs")?;
    let rows: Vec<_> = total.lines().filter_map(cell_count).collect();
    let count = |prefix: &str| {
        let matching = rows.iter().filter(|(cell, _)| cell.starts_with(prefix));
        // `sum` would give -0.0 for no cells.
        matching.fold(0.0, |sum, (_, count)| sum + count)
    };
    let memory_luts: f64 = MEMORY_LUTS.iter().map(|(cell, luts)| luts * count(cell)).sum();
    Some(Area {
        lut: Figure::estimated(logic_luts + memory_luts),
        ff: Figure::estimated(count("FD") + count("LD")),
        dsp: Figure::estimated(count("DSP48")),
        bram36: Figure::estimated(count("RAMB36") + count("RAMB18") / 2.0),
        uram: None,
    })
}

/// Reads a line such as `70 FDRE`. Older releases put the count behind the name.
fn cell_count(line: &str) -> Option<(&str, f64)> {
    let words: Vec<_> = line.split_whitespace().collect();
    let [first, second] = words[..] else { return None };
    match first.parse() {
        Ok(count) => Some((second, count)),
        Err(_) => Some((first, second.parse().ok()?)),
    }
}

fn logic_delay_ns(report: &str) -> Option<Figure> {
    let picoseconds = match last_number(report, "Latest arrival time") {
        Some(picoseconds) => picoseconds,
        // All of the design was constant, or it is only wires.
        None if report.contains("No timing paths found") => 0.0,
        None => return None,
    };
    Some(Figure::estimated(picoseconds / 1000.0))
}

/// Reads the last number on the last line that has `label`.
fn last_number(report: &str, label: &str) -> Option<f64> {
    let line = report.lines().rfind(|line| line.contains(label))?;
    line.rsplit([' ', ':']).find_map(|word| word.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_counts_as_luts_and_a_small_block_as_half() {
        let cells = "=== top ===\n  9 wires\n 70 FDRE\n 2 FDSE\n 50 LUT6\n 3 RAM64M\n SRL16E 5\n \
                     3 RAMB18E1\n 1 RAMB36E1\n\n Estimated number of LCs:   100\n";
        let Area { lut, ff, dsp, bram36, .. } = area(cells).unwrap();
        let delay = logic_delay_ns("Latest arrival time in 'top' is 3217:\n").unwrap();
        let figures = [lut, ff, dsp, bram36, delay].map(|figure| figure.value);
        assert_eq!(figures, [117.0, 72.0, 0.0, 2.5, 3.217]);
        assert!(logic_delay_ns("").is_none() && area("").is_none());
    }
}
