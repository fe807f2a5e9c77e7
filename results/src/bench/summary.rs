//! Lays out the few figures of each operation that answer the user's question, for a terminal.
//!
//! Each column is headed by its name, its unit and the source of its figures.

use super::{Benchmark, Measurement, ScalingPoint};
use crate::{Cell, Column, Source, Table, Tone, counted, significant};

/// What stands in place of a comparison whose baseline is not sound.
const WITHHELD: &str = "withheld";

/// Makes a table with a row for each operation. One that was called in several ways has a further row
/// for each way.
pub(super) fn table(run: &Benchmark) -> Table {
    let Some(first) = run.results.first() else { return Table::default() };
    let quantities = Quantity::shown_for(run, first);
    let heads: Vec<Head> = quantities.iter().map(|quantity| quantity.head(run, first)).collect();

    let columns = heads.iter().map(|head| Column::right(&head.name));
    let mut table = Table::new([Column::left("Operation")].into_iter().chain(columns));
    let mut add_row = |label: String, cells: Vec<Cell>| {
        table.push([Cell::text(label)].into_iter().chain(cells));
    };
    add_row(String::new(), heads.iter().map(|head| Cell::text(head.unit)).collect());
    add_row(String::new(), heads.iter().map(|head| Cell::text(&head.source)).collect());

    let cells = |way: &Measurement, is_wanted: fn(Quantity) -> bool| {
        let cell = |&quantity: &Quantity| {
            if is_wanted(quantity) { quantity.cell(run, way).or_dash() } else { Cell::default() }
        };
        quantities.iter().map(cell).collect()
    };
    for case in run.cases() {
        if let [only_way] = case {
            add_row(only_way.call(), cells(only_way, |_| true));
            continue;
        }
        add_row(case[0].call(), cells(&case[0], |quantity| !quantity.depends_on_way()));
        for way in case {
            add_row(format!("  {}", short_name(way, case)), cells(way, Quantity::depends_on_way));
        }
    }
    table
}

/// Names `way` among the other ways of its `case`. Only packed calls have batches.
fn short_name(way: &Measurement, case: &[Measurement]) -> String {
    let has_one_transfer = case.iter().all(|other| other.transfer == way.transfer);
    let has_batches = case.iter().any(|other| other.batch > 1);
    let mut name = if way.batch > 1 || (has_one_transfer && has_batches) {
        format!("batch {}", way.batch)
    } else {
        way.transfer.clone()
    };
    if case.iter().any(|other| other.pes > 1) {
        name += &format!(", {}", counted(way.pes, "PE"));
    }
    name
}

struct Head {
    name: String,
    unit: &'static str,
    source: String,
}

/// What a column shows.
#[derive(Clone, Copy)]
enum Quantity {
    Cycles,
    TimeAtClock,
    Start,
    Wait,
    Release,
    Total,
    Pipelined,
    Overhead,
    Latency,
    Throughput,
    Ceiling,
    Software,
    Speedup,
    Paper,
    BeatsOneCore,
    BeatsAllCores,
}

impl Quantity {
    /// Chooses the columns by what `first` knows. A simulator's wall time is never among them.
    fn shown_for(run: &Benchmark, first: &Measurement) -> Vec<Self> {
        use Quantity::*;
        let is_cold = run.settings.cold;
        let has_cycles = run.cycles_of(first).is_some();
        let is_timed_on_card = run.is_judged_by_measurement(first);
        let mut shown = match (is_timed_on_card, has_cycles, is_cold) {
            (true, _, false) => vec![Start, Wait, Release, Total, Pipelined, Software, Speedup],
            (true, _, true) => vec![Start, Wait, Release, Total, Software, Speedup],
            (false, true, false) => vec![Cycles, TimeAtClock, Latency, Throughput, Software],
            (false, true, true) => vec![Cycles, TimeAtClock, Latency, Software],
            (false, false, false) => vec![Total, Overhead, Ceiling, Software],
            (false, false, true) => vec![Total, Overhead, Software],
        };
        if is_cold && run.results.iter().any(|way| !way.published.is_empty()) {
            shown.push(Paper);
        }
        if !is_timed_on_card && run.scaling.iter().any(|scaling| scaling.break_even.is_some()) {
            shown.push(BeatsOneCore);
            shown.extend((run.host.cores > 1).then_some(BeatsAllCores));
        }
        shown
    }

    fn depends_on_way(self) -> bool {
        !matches!(self, Self::Software | Self::Paper | Self::BeatsOneCore | Self::BeatsAllCores)
    }

    fn head(self, run: &Benchmark, first: &Measurement) -> Head {
        let on_device = first.total_ns.source;
        let at_clock = format!("At {} MHz", significant(run.projected_mhz));
        let break_even = if run.cycles_of(first).is_some() { "PEs x batch" } else { "from batch" };
        let (name, unit, source) = match self {
            Self::Cycles => ("Cycles", "a call", Source::Simulated),
            Self::TimeAtClock => (at_clock.as_str(), "us", Source::Modelled),
            Self::Start => ("Start", "us", on_device),
            Self::Wait => ("Wait", "us", on_device),
            Self::Release => ("Release", "us", on_device),
            Self::Total => ("Total", "us", on_device),
            Self::Pipelined => ("Calls", "a second", on_device),
            Self::Overhead => ("Overhead", "us", Source::Modelled),
            Self::Latency => ("Latency", "us", Source::Modelled),
            Self::Throughput => ("Calls", "a second", Source::Modelled),
            Self::Ceiling => ("Ceiling", "a second", Source::Modelled),
            Self::Software => ("Software", "us", first.software_ns.source),
            Self::Speedup => ("Speed-up", "", Source::Measured),
            Self::Paper => ("PQC-HA", "us, vc709", Source::Published),
            Self::BeatsOneCore => ("Beats a core", break_even, Source::Modelled),
            Self::BeatsAllCores => ("Beats all", break_even, Source::Modelled),
        };
        let is_assumed = matches!(self, Self::Cycles) && run.settings.cycles.is_some();
        let source = if is_assumed { "assumed".into() } else { source.to_string() };
        Head { name: name.into(), unit, source }
    }

    fn cell(self, run: &Benchmark, way: &Measurement) -> Cell {
        let projected = &way.projected;
        let break_even = run.break_even_of(way);
        match self {
            Self::Cycles => Cell::exact(run.cycles_of(way).map(f64::round)),
            Self::TimeAtClock => Cell::microseconds(run.cycles_of(way).map(|n| run.at_clock(n))),
            Self::Start => Cell::microseconds(way.start_ns),
            Self::Wait => Cell::microseconds(way.wait_ns),
            Self::Release => Cell::microseconds(way.release_ns),
            Self::Total => Cell::microseconds(way.total_ns),
            Self::Pipelined => Cell::rounded_figure(way.ops_per_s),
            Self::Overhead => Cell::microseconds(projected.overhead_ns),
            Self::Latency => Cell::microseconds(projected.latency_ns),
            Self::Throughput => Cell::rounded_figure(projected.ops_per_s),
            Self::Ceiling => Cell::rounded_figure(projected.ceiling_ops_per_s),
            Self::Software => Cell::microseconds(way.software_ns),
            Self::Paper => {
                let on_vc709 = way.published.iter().find(|paper| paper.platform == "vc709");
                Cell::microseconds(on_vc709.map(|paper| paper.total_ns))
            }
            Self::Speedup | Self::BeatsOneCore | Self::BeatsAllCores if run.is_withheld(way) => {
                Cell::text(WITHHELD).with_tone(Tone::Warning)
            }
            Self::Speedup => {
                let speedup = run.speedup_of(way);
                Cell::rounded_figure(speedup)
                    .with_tone(speedup.map(|speedup| Tone::of_success(speedup.value > 1.0)))
            }
            Self::BeatsOneCore => break_even.map(|b| cheapest(&b.one_core)).unwrap_or_default(),
            Self::BeatsAllCores => break_even.map(|b| cheapest(&b.all_cores)).unwrap_or_default(),
        }
    }
}

/// Names the break-even point with the fewest PEs, as the verdict does.
fn cheapest(break_even: &[ScalingPoint]) -> Cell {
    let text = match break_even.last() {
        None => "never".into(),
        Some(ScalingPoint { pes: Some(pes), batch, .. }) => format!("{pes} x {batch}"),
        Some(point) => point.batch.to_string(),
    };
    Cell::text(text).with_tone(Tone::of_success(!break_even.is_empty()))
}
