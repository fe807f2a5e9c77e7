//! A [`Report`] and a [`Link`] as tables for a terminal.

use std::fmt;

use pqcha_system::printable;

use crate::published::REFERENCE;
use crate::{Figure, Link, Measurement, Report, Source, counted, microseconds, significant};

type Row = [Option<Figure>; 4];

fn write_cells(
    f: &mut fmt::Formatter<'_>,
    label: &str,
    cells: [String; 4],
    end: &str,
) -> fmt::Result {
    let [start, wait, release, total] = cells;
    let line = format!("{label:<38} {start:>12} {wait:>15} {release:>12} {total:>15}  {end}");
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

fn rate(figure: Figure) -> String {
    format!("{} a second", significant(figure.value))
}

impl Measurement {
    fn write_phases(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let phases = [self.start_ns, self.wait_ns, self.release_ns, self.total_ns];
        write_row(f, &format!("{}, {}", self.pe, self.way()), phases.map(Some))?;
        if self.op == "sign" {
            // A few long signatures lift the mean above the median, and software samples are means.
            write_cells(f, "    mean", phases.map(|phase| microseconds(phase.mean())), "")?;
        }
        Ok(())
    }

    fn write_rivals(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (rank, time) in self.baselines.iter().enumerate() {
            let mark = if rank == 0 && self.baselines.len() > 1 { " (fastest)" } else { "" };
            let label = format!("software: {} {}{mark}", time.library, time.code);
            write_row(f, &label, [None, None, None, Some(time.ns)])?;
        }
        for paper in &self.published {
            let label = format!("paper: {} {} {} MHz", paper.scheme, paper.platform, paper.mhz);
            let row = [paper.start_ns, paper.wait_ns, paper.release_ns, Some(paper.total_ns)];
            write_row(f, &label, row)?;
            paper.caveat.iter().try_for_each(|caveat| writeln!(f, "    {caveat}"))?;
        }
        self.software_all_cores_ops_per_s.iter().try_for_each(|&all| {
            let one = significant(1e9 / self.software_ns.value);
            writeln!(
                f,
                "  software: {one} a second on one core, {} on all ({})",
                rate(all),
                all.source
            )
        })
    }

    fn write_details(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "  {}, {}:", self.way(), counted(self.calls, "call"))?;
        let bus = self.per_op;
        let [allocations, transfers, writes, interrupts] =
            [bus.allocations, bus.dma_transfers, bus.register_writes, bus.interrupts]
                .map(significant);
        writeln!(
            f,
            "    each call: allocations {allocations}, transfers {transfers}, bytes {:.0}, register \
             writes {writes}, interrupts {interrupts}",
            bus.bytes
        )?;
        if let Some(Figure { value, source, .. }) = self.clearing_ns {
            let (time, transfers) = (microseconds(value), significant(bus.clearing_transfers));
            writeln!(
                f,
                "    clearing secrets, apart: {time} us ({source}), transfers: {transfers}"
            )?;
        }
        if let Some((cycles, waiting)) = self.cycles.zip(self.memory_wait_cycles) {
            let range = cycles.spread.map(|it| format!(" (p5-p95 {:.0}-{:.0})", it.p5, it.p95));
            let (range, waiting) = (range.unwrap_or_default(), waiting.value);
            let Figure { value, source, .. } = cycles;
            writeln!(
                f,
                "    cycles: {value:.0}{range}, of which {waiting:.0} waiting on memory ({source})"
            )?;
        }
        if let Some(memory) = self.memory.filter(|memory| memory.source == Source::Simulated) {
            writeln!(
                f,
                "    holds the path to memory for {:.0} cycles of reading and {:.0} of writing ({})",
                memory.reads.cycles, memory.writes.cycles, memory.source
            )?;
        }
        if let Some((usage, cycles)) = self.profile.as_ref().zip(self.cycles) {
            let floors = usage.floors.iter().map(|it| (format!("floor of {}", it.name), it));
            for (name, it) in usage.units.iter().map(|it| (it.name.clone(), it)).chain(floors) {
                let Figure { value, source, .. } = it.cycles;
                let share = (value / cycles.mean()).min(1.0);
                let (name, bar) = (printable(&name), "#".repeat((20.0 * share).round() as usize));
                writeln!(
                    f,
                    "      {name:<24}{value:>8.0}{:>5.0}%  {bar:<21}{source}",
                    100.0 * share
                )?;
            }
        }
        if let Some(throughput) = self.ops_per_s {
            writeln!(f, "    pipelined: {} ({})", rate(throughput), throughput.source)?;
        }
        if let Some(Figure { value, source, .. }) = self.speedup {
            writeln!(f, "    speed-up over {}: {value:.3} ({source})", self.software)?;
        }
        self.write_projection(f)
    }

    fn write_projection(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (it, us) = (&self.projected, |figure: Figure| microseconds(figure.value));
        write!(
            f,
            "    overhead: {} us, {} of it transfers",
            us(it.overhead_ns),
            us(it.transfer_ns)
        )?;
        if let Some((with, without)) = it.overhead_with_count_ns.zip(it.overhead_without_count_ns) {
            write!(f, "; {} with a count argument, {} without", us(with), us(without))?;
        }
        let parts = [
            it.latency_ns.map(|latency| format!("latency {} us", us(latency))),
            it.ops_per_s.map(rate),
            it.ceiling_ops_per_s.map(|ceiling| format!("ceiling {}", rate(ceiling))),
            Some(format!("bottleneck: {}", it.bottleneck)),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        writeln!(f, " (modelled)\n    projected: {} (modelled)", parts.join(", "))?;
        self.write_host(f)
    }

    fn write_host(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((busy, packing)) = self.projected.host_cores.zip(self.packing_ns) else {
            return Ok(());
        };
        let net = self.projected.cores.map(|net| format!(", {} saved net", significant(net.value)));
        writeln!(
            f,
            "    host: packing {} us ({}); {} cores busy{} ({})",
            microseconds(packing.value),
            packing.source,
            significant(busy.value),
            net.unwrap_or_default(),
            busy.source
        )
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let clock = self.clock_mhz.map(|mhz| format!(" at {mhz} MHz")).unwrap_or_default();
        let memory = self.simulation.map(|it| format!(" ({it})")).unwrap_or_default();
        let (method, cores) = (&self.settings, counted(self.host.cores, "core"));
        writeln!(
            f,
            "device: {}{clock}{memory}; host: {}, {cores}; medians of {} calls{}; seed {}",
            self.device,
            self.host.cpu,
            if method.cold { "cold" } else { "warm" },
            if method.same_key { " under one key" } else { "" },
            method.seed
        )?;
        for case in self.cases() {
            let heads = ["start", "wait", "release", "total"].map(str::to_owned);
            writeln!(f)?;
            write_cells(f, &format!("{} {} (us)", case[0].scheme, case[0].op), heads, "source")?;
            let alike = case.chunk_by(|a, b| (&a.transfer, a.batch) == (&b.transfer, b.batch));
            alike.into_iter().try_for_each(|ways| ways[0].write_phases(f))?;
            case[0].write_rivals(f)?;
            case.iter().try_for_each(|result| result.write_details(f))?;
            writeln!(f, "  {}", printable(&self.answer(case)))?;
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
        writeln!(f, "modelled: {}.", printable(&self.assumptions()))?;
        for origin in self.link.origins(method.cold) {
            writeln!(f, "  {}", printable(&origin.to_string()))?;
        }
        if self.results.iter().any(|result| result.projected.latency_ns.is_none()) {
            writeln!(
                f,
                "  Without cycles there is only the link's ceiling: give --cycles, or --core."
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (curves, cold) = (&self.transfer_ns, &self.cold_fixed_ns);
        let (there, home) = (&curves.value.to_card, &curves.value.from_card);
        let pair =
            |a: f64, b: f64| format!("{} us in, {} us out", microseconds(a), microseconds(b));
        let (large, launch) = (f64::from(1 << 20), &self.launch_ns);
        let path = self.memory.value;
        let memory =
            format!("{} GB/s, {} bursts", path.ddr_bytes_per_s / 1e9, path.outstanding_bursts);
        let lines = [
            ("smallest transfer", pair(there.least(), home.least()), curves.origin("")),
            ("1 MiB", pair(there.growing(large), home.growing(large)), curves.origin("")),
            ("cold transfer", pair(cold.value.to_card, cold.value.from_card), cold.origin("")),
            (
                "short launch",
                format!("{} us", microseconds(launch.value.at(0.0))),
                launch.origin(""),
            ),
            ("starts a second", significant(self.starts_per_s.value), self.starts_per_s.origin("")),
            ("memory path", memory, self.memory.origin("")),
        ];
        writeln!(f, "link: {}", printable(&self.name))?;
        lines.iter().try_for_each(|(what, value, it)| {
            writeln!(f, "  {what:<18}{value:<30}{} ({})", printable(it.reference), it.source)
        })
    }
}
