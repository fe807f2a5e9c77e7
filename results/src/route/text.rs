//! Shows a route: as sentences and tables, and as text for a terminal.

use std::fmt;

use pqcha_system::printable;

use super::{EndKind, PathEnd, Resource, Route, SeedOutcome, SlowestPath};
use crate::paragraph::wrapped_warning;
use crate::{Cell, Column, Source, Table, TitledTable, counted, whole};

const PART_CAVEAT: &str =
    "The clock holds for this part alone. It is not that of a VC709 or a U280.";

impl Route {
    /// Says in a few words which route the Fmax is of, such as `the best of 3 seeds, which spread by 2%`.
    pub fn choice(&self) -> String {
        match self.spread_percent() {
            Some(spread) => {
                format!("the best of {} seeds, which spread by {spread}%", self.timings().count())
            }
            None => "one seed".into(),
        }
    }

    /// Lists what a reader must know before trusting the Fmax.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for run in &self.seeds {
            if let SeedOutcome::Failed { failure } = &run.outcome {
                let lines: Vec<_> = failure.lines().map(str::trim).collect();
                warnings.push(format!(
                    "seed {} has given no route: {}",
                    run.seed,
                    lines.join("; ")
                ));
            }
        }
        let derived = self.timings().map(|timing| timing.derived_clocks).max().unwrap_or(0);
        if derived > 0 {
            let clocks = counted(derived, "clock");
            warnings
                .push(format!("the core makes {clocks} of its own, timed here at the full rate"));
        }
        warnings
    }

    /// Lays the seeds and the utilisation out as tables.
    pub fn tables(&self) -> Vec<TitledTable> {
        let seeds = TitledTable::new("route-seeds", "Fmax and slowest path", self.seeds_table());
        let utilisation =
            TitledTable::new("route-utilisation", "Utilisation", self.utilisation_table());
        vec![
            seeds.with_caption(PART_CAVEAT),
            utilisation.with_caption("The flip-flops include a register on each bit of each port."),
        ]
    }

    fn seeds_table(&self) -> Table {
        let routed = self.seeds.iter().filter_map(|run| Some((run.seed, run.timing()?)));
        Table::from_rows(routed.map(|(seed, timing)| {
            let path = &timing.slowest_path;
            [
                ("Part", Cell::text(&self.part)),
                ("Seed", Cell::exact(f64::from(seed))),
                ("Fmax, MHz", Cell::decimals(timing.fmax_mhz.value, 1)),
                ("Logic, ns", Cell::decimals(path.logic_ns.value, 2)),
                ("Routing, ns", Cell::decimals(path.routing_ns.value, 2)),
                ("From", Cell::text(&path.from.name)),
                ("To", Cell::text(&path.to.name)),
                ("Source", Cell::text(timing.fmax_mhz.source)),
            ]
        }))
    }

    fn utilisation_table(&self) -> Table {
        Table::from_rows(self.utilisation.iter().map(|resource| {
            let used = resource.used.value;
            let available = resource.available as f64;
            [
                ("Part", Cell::text(&self.part)),
                ("Resource", Cell::text(&resource.resource)),
                ("Used", Cell::worded(used, whole(used))),
                ("Available", Cell::worded(available, whole(available))),
                ("Share, %", Cell::decimals(resource.percent_used(), 1)),
                ("Source", Cell::text(resource.used.source)),
            ]
        }))
    }

    /// Lays the Fmax and the utilisation out for a terminal, in line with the synthesis above them.
    fn figures_table(&self) -> Table {
        let mut table = Table::new([
            Column::left("Figure").gap(2).width(16),
            Column::right("Value").width(7),
            Column::left("Source"),
            Column::left("Remark"),
        ]);
        let source = || Cell::text(Source::Routed);
        let fmax = Cell::decimals(self.fmax_mhz().map(|fmax| fmax.value), 1);
        table.push([Cell::text("Fmax, MHz"), fmax, source(), Cell::text(self.choice())]);
        for resource in &self.utilisation {
            let percent = resource.percent_used();
            let mut remark = format!("{percent:.1}% of {}", resource.available);
            if resource.resource == Resource::FF {
                remark += &format!("; {} hold the ports", self.port_registers);
            }
            let used = Cell::exact_figure(resource.used);
            table.push([Cell::text(&resource.resource), used, source(), Cell::text(remark)]);
        }
        table
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = format!("On an {}, ports registered, by {}", self.part, self.tool);
        writeln!(f, "{}", printable(&heading))?;
        for line in self.figures_table().lines_without_heads() {
            writeln!(f, "{line}")?;
        }
        writeln!(f, "{PART_CAVEAT}")?;
        for run in &self.seeds {
            let SeedOutcome::Routed { timing, folder, cached } = &run.outcome else { continue };
            let path = &timing.slowest_path;
            let origin = if *cached { " (from the cache)" } else { "" };
            writeln!(f, "\nSeed {}: {:.1} MHz{origin}", run.seed, timing.fmax_mhz.value)?;
            writeln!(f, "  slowest path  {}", path.delays())?;
            writeln!(f, "  from          {}", printable(&path.from.to_string()))?;
            writeln!(f, "  to            {}", printable(&path.to.to_string()))?;
            writeln!(f, "  log, report   {}", printable(folder))?;
        }
        self.warnings().iter().try_for_each(|warning| f.write_str(&wrapped_warning(warning)))
    }
}

impl SlowestPath {
    /// Says where the path's time goes.
    pub fn delays(&self) -> String {
        let logic = self.logic_ns.value;
        let routing = self.routing_ns.value;
        let cells = counted(self.cells, "cell");
        format!("{logic:.2} ns of logic and {routing:.2} ns of routing, through {cells}")
    }
}

/// Writes the end as in `the register count_q[3] (counter.sv:12)`.
impl fmt::Display for PathEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            EndKind::Input => "input",
            EndKind::Output => "output",
            EndKind::Register => "register",
            EndKind::Memory => "memory",
            EndKind::Cell => "cell",
        };
        write!(f, "the {kind} {}", self.name)?;
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, " ({file}:{line})"),
            _ => Ok(()),
        }
    }
}
