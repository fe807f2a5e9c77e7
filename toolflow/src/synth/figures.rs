//! The figures in Yosys's reports.

use std::fs;
use std::path::Path;

use pqcha_results::synth::Estimate;
use pqcha_results::{Area, Figure};

pub(super) const CELLS: &str = "pqcha.cells";
pub(super) const TIMING: &str = "pqcha.timing";

/// The LUTs in each distributed RAM and shift register (Xilinx UG474, Table 2-3).
#[rustfmt::skip]
const MEMORY_LUTS: [(&str, f64); 11] = [
    ("RAM32X1S", 1.0), ("RAM32X1D", 2.0), ("RAM32M", 4.0), ("RAM64X1S", 1.0), ("RAM64X1D", 2.0), ("RAM64M", 4.0),
    ("RAM128X1S", 2.0), ("RAM128X1D", 4.0), ("RAM256X1S", 4.0), ("SRL16E", 1.0), ("SRLC32E", 1.0),
];

pub(super) fn read(folder: &Path) -> Result<Estimate, String> {
    let [cells, timing] =
        [CELLS, TIMING].map(|it| fs::read_to_string(folder.join(it)).unwrap_or_default());
    parse(&cells, &timing).map_err(|(name, lacking)| {
        format!("Yosys has not reported {lacking}\n  see {}", folder.join(name).display())
    })
}

fn parse(cells: &str, timing: &str) -> Result<Estimate, (&'static str, &'static str)> {
    // Modules that keep their hierarchy come first, and the sum of all last.
    let cells = cells.rsplit("===").next().unwrap_or_default();
    let last_number = |text: &str, label| {
        text.lines()
            .rfind(|line| line.contains::<&str>(label))?
            .split([' ', ':'])
            .rev()
            .find_map(|it| it.parse::<f64>().ok())
    };
    let logic = last_number(cells, "Estimated number of LCs").ok_or((CELLS, "its logic cells"))?;
    let picoseconds = match last_number(timing, "Latest arrival time") {
        Some(picoseconds) => picoseconds,
        // All of the design was constant, or it is only wires.
        None if timing.contains("No timing paths found") => 0.0,
        None => return Err((TIMING, "a path")),
    };
    // Older releases put the count behind the name.
    let rows =
        cells.lines().filter_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [a, b] => {
                a.parse::<f64>().map(|count| (b, count)).or(b.parse().map(|count| (a, count))).ok()
            }
            _ => None,
        });
    let count = |start: &str| {
        rows.clone().filter(|it| it.0.starts_with(start)).fold(0.0, |sum, it| sum + it.1)
    };
    let area = Area {
        lut: Figure::estimated(
            logic + MEMORY_LUTS.iter().map(|(cell, luts)| luts * count(cell)).sum::<f64>(),
        ),
        ff: Figure::estimated(count("FD") + count("LD")),
        dsp: Figure::estimated(count("DSP48")),
        bram36: Figure::estimated(count("RAMB36") + count("RAMB18") / 2.0),
        uram: None,
    };
    Ok(Estimate { area, logic_delay_ns: Figure::estimated(picoseconds / 1000.0) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_counts_as_luts_and_a_small_block_as_half() {
        let cells = "=== top ===\n  9 wires\n 70 FDRE\n 2 FDSE\n 50 LUT6\n 3 RAM64M\n SRL16E 5\n 3 RAMB18E1\n \
                     1 RAMB36E1\n\n Estimated number of LCs:   100\n";
        let it = parse(cells, "Latest arrival time in 'top' is 3217:\n").unwrap();
        let figures = [it.area.lut, it.area.ff, it.area.dsp, it.area.bram36, it.logic_delay_ns]
            .map(|it| it.value);
        assert_eq!(figures, [117.0, 72.0, 0.0, 2.5, 3.217]);
        assert!(parse(cells, "").is_err() && parse("", "").is_err());
    }
}
