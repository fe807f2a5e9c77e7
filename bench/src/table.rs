//! A [`Report`] as tables for a terminal.

use std::fmt;

use crate::published::REFERENCE;
use crate::{Figure, Measurement, Report, Source};

type Row = [Option<Figure>; 4];

/// Microseconds, to three significant digits or to the tenth that the paper gives.
fn microseconds(nanoseconds: f64) -> String {
    let value = nanoseconds / 1000.0;
    format!("{value:.*}", if value < 10.0 { 2 } else { 1 })
}

fn write_cells(
    f: &mut fmt::Formatter<'_>,
    label: &str,
    cells: [String; 4],
    end: &str,
) -> fmt::Result {
    let [start, wait, release, total] = cells;
    let line = format!("{label:<34} {start:>12} {wait:>15} {release:>12} {total:>15}  {end}");
    writeln!(f, "{}", line.trim_end())
}

/// The medians with their source, and below them the spread, if there is one.
fn write_row(f: &mut fmt::Formatter<'_>, label: &str, row: Row) -> fmt::Result {
    let source =
        row.iter().flatten().next().map(|figure| figure.source.to_string()).unwrap_or_default();
    let medians =
        row.map(|figure| figure.map(|figure| microseconds(figure.value)).unwrap_or_default());
    write_cells(f, &format!("  {label}"), medians, &source)?;
    let spreads = row.map(|figure| figure?.spread);
    if spreads.iter().any(Option::is_some) {
        let range = |s: crate::Spread| format!("{}-{}", microseconds(s.p5), microseconds(s.p95));
        write_cells(
            f,
            "    p5-p95",
            spreads.map(|spread| spread.map(range).unwrap_or_default()),
            "",
        )?;
    }
    Ok(())
}

impl Measurement {
    fn write(&self, f: &mut fmt::Formatter<'_>, device: &str) -> fmt::Result {
        let heads = ["start", "wait", "release", "total"].map(str::to_owned);
        write_cells(f, &format!("{} {} (us)", self.scheme, self.op), heads, "source")?;
        let phases = [self.start_ns, self.wait_ns, self.release_ns, self.total_ns].map(Some);
        write_row(f, &format!("{} on {device}", self.pe), phases)?;
        if self.op == "sign" {
            // A few long signatures lift the mean above the median, and software samples are means.
            write_cells(
                f,
                "    mean",
                phases.map(|p| p.map(|p| microseconds(p.mean())).unwrap_or_default()),
                "",
            )?;
        }
        for (rank, time) in self.baselines.iter().enumerate() {
            let mark = if rank == 0 && self.baselines.len() > 1 { " (fastest)" } else { "" };
            write_row(
                f,
                &format!("software: {} {}{mark}", time.library, time.code),
                [None, None, None, Some(time.ns)],
            )?;
        }
        for paper in &self.published {
            let label = format!("paper: {} {} {} MHz", paper.scheme, paper.platform, paper.mhz);
            write_row(
                f,
                &label,
                [paper.start_ns, paper.wait_ns, paper.release_ns, Some(paper.total_ns)],
            )?;
            paper.caveat.iter().try_for_each(|caveat| writeln!(f, "    {caveat}"))?;
        }
        if let Some(Figure { value, source, .. }) = self.speedup {
            writeln!(f, "  speed-up over {}: {value:.3} ({source})", self.software)?;
        }
        if let Some((cycles, waiting)) = self.cycles.zip(self.memory_wait_cycles) {
            let range = cycles
                .spread
                .map(|it| format!(" (p5-p95 {:.0}-{:.0})", it.p5, it.p95))
                .unwrap_or_default();
            writeln!(
                f,
                "  cycles: {}{range}, of which {} waiting on memory ({})",
                cycles.value, waiting.value, cycles.source
            )?;
        }
        let bus = self.per_op;
        writeln!(
            f,
            "  each call: {} allocations, {} transfers of {} bytes in all, {} register writes, {} interrupt",
            bus.allocations, bus.dma_transfers, bus.bytes, bus.register_writes, bus.interrupts
        )?;
        self.clearing_ns.iter().try_for_each(|clearing| {
            let (time, source) = (microseconds(clearing.value), clearing.source);
            writeln!(
                f,
                "  clearing secrets, apart: {time} us ({source}), transfers: {}",
                bus.clearing_transfers
            )
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let clock = self.clock_mhz.map(|mhz| format!(" at {mhz} MHz")).unwrap_or_default();
        let memory = self.simulation.map(|it| format!(" ({it})")).unwrap_or_default();
        writeln!(
            f,
            "device: {}{clock}{memory}; host: {}; medians of {} warm calls; seed {}",
            self.device, self.cpu, self.samples, self.seed
        )?;
        for result in &self.results {
            writeln!(f)?;
            result.write(f, &self.device)?;
        }
        writeln!(f, "\nThe reference model confirmed every timed result.")?;
        self.notes.iter().try_for_each(|note| writeln!(f, "note: {note}"))?;
        if self.results.iter().any(|result| result.wait_ns.source == Source::Emulated) {
            writeln!(
                f,
                "emulated: host time with a virtual card. It says nothing about an FPGA, so no speed-up is given."
            )?;
        }
        if self.results.iter().any(|result| !result.published.is_empty()) {
            writeln!(f, "published: {REFERENCE}; means of cold first calls, on round-3 PEs.")?;
        }
        Ok(())
    }
}
