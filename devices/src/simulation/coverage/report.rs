//! The finished coverage of a run: by module, and as an LCOV file.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path;

use pqcha_results::kat::ModuleCoverage;
use pqcha_system::printable;

use super::point::{Point, PointKind};

/// How often each point has been reached.
pub struct Report {
    pub(super) counts: BTreeMap<Point, u64>,
}

impl Report {
    /// How each LCOV file begins. It is the name of the test.
    pub const LCOV_START: &str = "TN:pqcha_kat\n";

    /// Lists the points that have been reached at all.
    pub fn reached(&self) -> impl Iterator<Item = &Point> {
        self.counts.iter().filter(|&(_, &count)| count > 0).map(|(point, _)| point)
    }

    /// Counts the points of each module. Blocks and branches are its lines.
    pub fn by_module(&self) -> Vec<ModuleCoverage> {
        let mut modules = BTreeMap::new();
        for (point, &count) in &self.counts {
            let module =
                modules.entry(&point.module).or_insert_with(|| ModuleCoverage::new(&point.module));
            let points = if point.kind == PointKind::Toggle {
                &mut module.toggles
            } else {
                &mut module.lines
            };
            points.total += 1;
            points.reached += u64::from(count > 0);
        }
        modules.into_values().collect()
    }

    /// Writes LCOV's trace file. The sides of an `if` are the branches of block 0, and the toggles
    /// of a signal those of block 1, on the line that declares it.
    pub fn write_lcov(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(Self::LCOV_START.as_bytes())?;
        let counts: Vec<_> = self.counts.iter().map(|(point, &count)| (point, count)).collect();
        for of_file in counts.chunk_by(|(point, _), (next, _)| point.file == next.file) {
            let (first, _) = of_file[0];
            writeln!(out, "SF:{}", printable(&path::absolute(&first.file)?.to_string_lossy()))?;
            write_lines(out, of_file)?;
            write_branches(out, of_file)?;
            writeln!(out, "end_of_record")?;
        }
        Ok(())
    }
}

/// Writes how often each line has run. Of several points on one line, the busiest counts.
fn write_lines(out: &mut dyn Write, counts: &[(&Point, u64)]) -> io::Result<()> {
    let mut lines = BTreeMap::<u32, u64>::new();
    for &(point, count) in counts.iter().filter(|(point, _)| point.kind != PointKind::Toggle) {
        for &line in point.lines.iter().chain([&point.line]) {
            let most = lines.entry(line).or_default();
            *most = count.max(*most);
        }
    }
    for (line, count) in &lines {
        writeln!(out, "DA:{line},{count}")?;
    }
    writeln!(out, "LF:{}", lines.len())?;
    writeln!(out, "LH:{}", lines.values().filter(|&&count| count > 0).count())
}

fn write_branches(out: &mut dyn Write, counts: &[(&Point, u64)]) -> io::Result<()> {
    let branches: Vec<_> =
        counts.iter().filter(|(point, _)| point.kind != PointKind::Block).collect();
    for of_line in branches.chunk_by(|(point, _), (next, _)| point.line == next.line) {
        for (index, (point, count)) in of_line.iter().enumerate() {
            let block = u8::from(point.kind == PointKind::Toggle);
            writeln!(out, "BRDA:{},{block},{index},{count}", point.line)?;
        }
    }
    writeln!(out, "BRF:{}", branches.len())?;
    writeln!(out, "BRH:{}", branches.iter().filter(|(_, count)| *count > 0).count())
}
