//! Shows all figures of a benchmark on a terminal: for each case those of each way to call, a table of
//! times, and the answer.

use std::fmt::{self, Formatter};

use pqcha_runtime::Op;

use super::{Benchmark, Measurement, UnitProfile};
use crate::paragraph::wrapped;
use crate::published::pqc_ha;
use crate::{Cell, Column, Figure, Source, Table, counted, microseconds, significant};

/// The characters in the bar of a unit that is busy in every cycle.
const FULL_BAR: u16 = 20;

/// What the lines about one way to call begin with.
const INDENT: &str = "    ";

pub(super) fn write(f: &mut Formatter<'_>, run: &Benchmark) -> fmt::Result {
    for case in run.cases() {
        write!(f, "\n{}", TimeTable::of(run, case))?;
        write_software_throughput(f, &case[0])?;
        for way in case {
            write_way(f, run, way)?;
        }
        f.write_str(&wrapped("  ", &run.answer(case)))?;
    }
    writeln!(f)?;
    write_sources(f, run)
}

/// Says what the labels of the figures stand for.
fn write_sources(f: &mut Formatter<'_>, run: &Benchmark) -> fmt::Result {
    let is_emulated = run.results.iter().any(|way| way.wait_ns.source == Source::Emulated);
    if is_emulated && run.simulation.is_none() {
        let meaning = "host time with a virtual card. It says nothing about an FPGA, so no speed-up is given.";
        f.write_str(&wrapped("emulated: ", meaning))?;
    }
    if run.results.iter().any(|way| !way.published.is_empty()) {
        let reference = pqc_ha::TIMES_REFERENCE;
        writeln!(f, "published: {reference}; means of cold first calls, on round-3 PEs.")?;
    }
    f.write_str(&wrapped("modelled: ", &format!("{}.", run.assumptions())))?;
    for origin in run.link.origins(run.settings.cold) {
        f.write_str(&wrapped("  ", &origin.to_string()))?;
    }
    if run.results.iter().any(|way| way.projected.latency_ns.is_none()) {
        writeln!(
            f,
            "  Without cycles there is only the link's ceiling: give --cycles, or --core."
        )?;
    }
    Ok(())
}

/// The start, wait, release and total of one case: on the device, in software and in the paper.
struct TimeTable {
    table: Table,
    /// Remarks that run across the columns, each with the number of the row above it, counted from 1.
    remarks: Vec<(usize, String)>,
}

impl TimeTable {
    fn of(run: &Benchmark, case: &[Measurement]) -> Self {
        let first = &case[0];
        let table = Table::new([
            Column::left(&format!("{} (us)", first.call())).width(34),
            Column::right("start").gap(1).width(10),
            Column::right("wait").gap(1).width(13),
            Column::right("release").gap(1).width(10),
            Column::right("total").gap(1).width(13),
            Column::left("source"),
        ]);
        let mut times = Self { table, remarks: Vec::new() };
        // The number of PEs changes no time, so ways that differ only in that share a row.
        for alike in case.chunk_by(|a, b| a.transfer == b.transfer && a.batch == b.batch) {
            match alike[0].cycles {
                Some(cycles) => times.add_simulated(&alike[0], run.at_clock(cycles.value)),
                None => times.add_device(&alike[0]),
            }
        }
        times.add_software(first);
        times.add_paper(first);
        times
    }

    /// Adds the PE's time at the clock, alone and with the link. The simulator's own time is left out.
    fn add_simulated(&mut self, way: &Measurement, at_clock: Figure) {
        let total = Figure::modelled(at_clock.value + way.projected.overhead_ns.value);
        let label = format!("{}, {}", way.pe, way.way());
        self.add_figures(&label, [None, Some(at_clock), None, Some(total)]);
    }

    fn add_device(&mut self, way: &Measurement) {
        let phases = [way.start_ns, way.wait_ns, way.release_ns, way.total_ns];
        self.add_figures(&format!("{}, {}", way.pe, way.way()), phases.map(Some));
        // A few long signatures lift the mean above the median, and software samples are means.
        if way.op == Op::Sign.name() {
            self.add_row("    mean", phases.map(|phase| Some(microseconds(phase.mean()))), None);
        }
    }

    fn add_software(&mut self, measurement: &Measurement) {
        let has_several = measurement.baselines.len() > 1;
        for (rank, time) in measurement.baselines.iter().enumerate() {
            let mark = if rank == 0 && has_several { " (fastest)" } else { "" };
            let label = format!("software: {}{mark}", time.name());
            self.add_figures(&label, [None, None, None, Some(time.ns)]);
        }
    }

    fn add_paper(&mut self, measurement: &Measurement) {
        for paper in &measurement.published {
            let label = format!("paper: {} {} {} MHz", paper.scheme, paper.platform, paper.mhz);
            let phases = [paper.start_ns, paper.wait_ns, paper.release_ns, Some(paper.total_ns)];
            self.add_figures(&label, phases);
            if let Some(caveat) = &paper.caveat {
                self.remarks.push((self.table.len(), caveat.clone()));
            }
        }
    }

    /// Adds a row of medians with their source, and below it their spreads, if they have any.
    fn add_figures(&mut self, label: &str, phases: [Option<Figure>; 4]) {
        let source = phases.iter().flatten().next().map(|figure| figure.source);
        let medians = phases.map(|phase| Some(microseconds(phase?.value)));
        self.add_row(&format!("  {label}"), medians, source);

        let ranges = phases.map(|phase| {
            let spread = phase?.spread?;
            Some(format!("{}-{}", microseconds(spread.p5), microseconds(spread.p95)))
        });
        if ranges.iter().any(Option::is_some) {
            self.add_row("    p5-p95", ranges, None);
        }
    }

    fn add_row(&mut self, label: &str, phases: [Option<String>; 4], source: Option<Source>) {
        let [start, wait, release, total] = phases.map(Cell::optional_text);
        self.table.push([
            Cell::text(label),
            start,
            wait,
            release,
            total,
            Cell::optional_text(source),
        ]);
    }
}

impl fmt::Display for TimeTable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (number, line) in self.table.lines().iter().enumerate() {
            writeln!(f, "{line}")?;
            for (_, remark) in self.remarks.iter().filter(|(row_above, _)| *row_above == number) {
                f.write_str(&wrapped(INDENT, remark))?;
            }
        }
        Ok(())
    }
}

fn rate(figure: Figure) -> String {
    format!("{} a second", significant(figure.value))
}

fn write_software_throughput(f: &mut Formatter<'_>, measurement: &Measurement) -> fmt::Result {
    let Some(all_cores) = measurement.software_all_cores_ops_per_s else { return Ok(()) };
    writeln!(
        f,
        "  software: {} a second on one core, {} on all ({})",
        significant(measurement.one_core_ops_per_s()),
        rate(all_cores),
        all_cores.source
    )
}

fn write_way(f: &mut Formatter<'_>, run: &Benchmark, way: &Measurement) -> fmt::Result {
    writeln!(f, "  {}, {}:", way.way(), counted(way.calls, "call"))?;
    write_cycles(f, way)?;
    write_bus_operations(f, way)?;
    if let Some(throughput) = way.ops_per_s {
        writeln!(f, "    pipelined: {} ({})", rate(throughput), throughput.source)?;
    }
    if let Some(Figure { value, source, .. }) = run.speedup_of(way) {
        writeln!(f, "    speed-up over {}: {value:.3} ({source})", way.software)?;
    }
    write_projection(f, way)?;
    write_host_load(f, run, way)
}

fn write_bus_operations(f: &mut Formatter<'_>, way: &Measurement) -> fmt::Result {
    let bus = way.per_op;
    let counts = format!(
        "each call: allocations {}, transfers {}, bytes {:.0}, register writes {}, interrupts {}",
        significant(bus.allocations),
        significant(bus.dma_transfers),
        bus.bytes,
        significant(bus.register_writes),
        significant(bus.interrupts),
    );
    f.write_str(&wrapped(INDENT, &counts))?;
    if let Some(clearing) = way.clearing_ns
        && way.cycles.is_none()
    {
        writeln!(
            f,
            "    clearing secrets, apart: {} us ({}), transfers: {}",
            microseconds(clearing.value),
            clearing.source,
            significant(bus.clearing_transfers)
        )?;
    }
    Ok(())
}

fn write_cycles(f: &mut Formatter<'_>, way: &Measurement) -> fmt::Result {
    if let (Some(cycles), Some(waiting)) = (way.cycles, way.memory_wait_cycles) {
        write!(f, "    cycles: {}", cycles.value.round())?;
        if let Some(spread) = cycles.spread {
            write!(f, " (p5-p95 {:.0}-{:.0})", spread.p5, spread.p95)?;
        }
        writeln!(f, ", of which {:.0} waiting on memory ({})", waiting.value, cycles.source)?;
    }
    if let Some(memory) = way.memory
        && memory.source == Source::Simulated
    {
        writeln!(
            f,
            "    holds the path to memory for {:.0} cycles of reading and {:.0} of writing ({})",
            memory.reads.cycles, memory.writes.cycles, memory.source
        )?;
    }
    if let (Some(profile), Some(cycles)) = (&way.profile, way.cycles) {
        for line in profile_table(profile, cycles.mean()).lines_without_heads() {
            writeln!(f, "{line}")?;
        }
    }
    Ok(())
}

/// Shows each unit's busy cycles as a share of `call_cycles`, with a bar.
fn profile_table(profile: &UnitProfile, call_cycles: f64) -> Table {
    let mut table = Table::new([
        Column::left("unit").gap(6).width(24),
        Column::right("cycles").gap(1).width(7),
        Column::right("share").width(4),
        Column::left("bar").width(FULL_BAR),
        Column::left("source").gap(1),
    ]);
    for (prefix, group) in [("", &profile.units), ("floor of ", &profile.floors)] {
        for busy in group {
            let share = (busy.cycles.value / call_cycles).min(1.0);
            let bar_length = (f64::from(FULL_BAR) * share).round() as usize;
            table.push([
                Cell::text(format!("{prefix}{}", busy.name)),
                Cell::decimals(busy.cycles.value, 0),
                Cell::text(format!("{:.0}%", 100.0 * share)),
                Cell::text("#".repeat(bar_length)),
                Cell::text(busy.cycles.source),
            ]);
        }
    }
    table
}

fn write_projection(f: &mut Formatter<'_>, way: &Measurement) -> fmt::Result {
    let projected = &way.projected;
    let us = |figure: Figure| microseconds(figure.value);
    let mut overhead = format!(
        "overhead: {} us, {} of it transfers",
        us(projected.overhead_ns),
        us(projected.transfer_ns)
    );
    if let Some(with) = projected.overhead_with_count_ns
        && let Some(without) = projected.overhead_without_count_ns
    {
        overhead += &format!("; {} with a count argument, {} without", us(with), us(without));
    }
    f.write_str(&wrapped(INDENT, &format!("{overhead} (modelled)")))?;

    let mut parts = Vec::new();
    parts.extend(projected.latency_ns.map(|latency| format!("latency {} us", us(latency))));
    parts.extend(projected.ops_per_s.map(rate));
    let ceiling = projected.ceiling_ops_per_s;
    parts.extend(ceiling.map(|ceiling| format!("ceiling {}", significant(ceiling.value))));
    parts.push(format!("bottleneck: {}", projected.bottleneck));
    f.write_str(&wrapped(INDENT, &format!("projected: {} (modelled)", parts.join(", "))))
}

fn write_host_load(f: &mut Formatter<'_>, run: &Benchmark, way: &Measurement) -> fmt::Result {
    let (Some(busy), Some(packing)) = (way.projected.host_cores, way.packing_ns) else {
        return Ok(());
    };
    write!(f, "    host: packing {} us ({})", microseconds(packing.value), packing.source)?;
    write!(f, "; {} cores busy", significant(busy.value))?;
    if let Some(saved) = run.cores_saved_by(way) {
        write!(f, ", {} saved net", significant(saved.value))?;
    }
    writeln!(f, " ({})", busy.source)
}
