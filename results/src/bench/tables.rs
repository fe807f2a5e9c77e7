//! Lays a benchmark out as tables for a page or a paper.

use super::{Benchmark, FunctionTiming, Measurement, Scaling, ScalingPoint};
use crate::units::NS_PER_US;
use crate::{Cell, Figure, Table, TitledTable};

pub(super) fn all(run: &Benchmark) -> Vec<TitledTable> {
    // Software and the paper have the same figures in every way to call, so a case has one row.
    let first_of_each_case = || run.cases().map(|case| &case[0]);
    let phases = Table::from_rows(run.results.iter().map(phases_row));
    let software = Table::from_rows(first_of_each_case().map(|first| software_row(run, first)));
    let projected = Table::from_rows(run.results.iter().map(|way| projected_row(run, way)));
    let published = Table::from_rows(first_of_each_case().flat_map(published_rows));
    let mut tables = vec![
        TitledTable::new("software", "Software", software).with_caption("The faster library."),
        TitledTable::new("projected", "The link model", projected)
            .with_caption("Overheads are for one operation, and the latency for its batch."),
        TitledTable::new("break-even", "Break-even", break_even_table(run)).with_caption(
            "The smallest batch that beats the CPU, and each larger one that needs fewer PEs. \
             Without PEs, it is the ceiling that does.",
        ),
        TitledTable::new("published", "The paper", published).with_caption(
            "PQC-HA (arXiv 2308.06621), Table 2: means of cold calls, on round-3 PEs.",
        ),
        TitledTable::new("scaling", "Every point of the throughput plots", scaling_table(run)),
    ];
    if !run.functions.is_empty() {
        let functions = FunctionTiming::table(&run.functions, run.projected_mhz);
        let titled = TitledTable::new("functions", "Hashes and lone blocks", functions);
        tables.push(titled.with_caption("Medians for one call."));
    }

    let phases = TitledTable::new("phases", "The device", phases);
    if run.simulation.is_none() {
        tables.insert(
            0,
            phases.with_caption("Medians for one operation, and counted bus operations."),
        );
        return tables;
    }
    // What a simulator takes says nothing about the core, so its cycles come first, and its time last.
    let cycles = Table::from_rows(run.results.iter().map(|way| cycles_row(run, way)));
    let caption = "Medians for one operation. The cycles are simulated, and the clock is assumed.";
    tables.insert(0, TitledTable::new("cycles", "Cycles", cycles).with_caption(caption));
    let caption =
        "The times are those of the simulator on the host, and say nothing about the core.";
    tables.push(TitledTable {
        title: "Bus operations, and the simulator's time",
        caption,
        ..phases
    });
    tables
}

fn cycles_row(run: &Benchmark, way: &Measurement) -> Vec<(&'static str, Cell)> {
    let whole = |cycles: Option<Figure>| Cell::exact(cycles.map(|cycles| cycles.value.round()));
    vec![
        ("Call", Cell::text(way.call())),
        ("Way", Cell::text(way.way())),
        ("Cycles", whole(way.cycles)),
        ("On memory", whole(way.memory_wait_cycles)),
        ("MHz", Cell::exact(run.projected_mhz)),
        ("Time, us", Cell::microseconds(way.cycles.map(|cycles| run.at_clock(cycles.value)))),
        ("Source", Cell::optional_text(way.cycles.map(|cycles| cycles.source))),
    ]
}

fn call_name(scheme: &str, op: &str) -> Cell {
    Cell::text(format!("{scheme} {op}"))
}

fn phases_row(way: &Measurement) -> Vec<(&'static str, Cell)> {
    vec![
        ("Call", call_name(&way.scheme, &way.op)),
        ("PE", Cell::text(&way.pe)),
        ("Way", Cell::text(way.way())),
        ("Start, us", Cell::microseconds(way.start_ns)),
        ("Wait, us", Cell::microseconds(way.wait_ns)),
        ("Release, us", Cell::microseconds(way.release_ns)),
        ("Total, us", Cell::microseconds(way.total_ns)),
        ("Pipelined, 1/s", Cell::rounded_figure(way.ops_per_s)),
        ("Source", Cell::text(way.total_ns.source)),
        ("Cycles", Cell::exact(way.cycles.map(|cycles| cycles.value.round()))),
        ("Transfers", Cell::rounded(way.per_op.dma_transfers)),
        ("Allocations", Cell::rounded(way.per_op.allocations)),
        ("Starts", Cell::rounded(way.per_op.interrupts)),
        ("Bytes", Cell::exact(way.per_op.bytes.round())),
    ]
}

fn software_row(run: &Benchmark, measurement: &Measurement) -> Vec<(&'static str, Cell)> {
    let warning = (!run.has_sound_baseline(measurement)).then_some("disturbed");
    vec![
        ("Call", call_name(&measurement.scheme, &measurement.op)),
        ("Library", Cell::text(&measurement.software)),
        ("Time, us", Cell::microseconds(measurement.software_ns)),
        ("All cores, 1/s", Cell::rounded_figure(measurement.software_all_cores_ops_per_s)),
        ("Source", Cell::text(measurement.software_ns.source)),
        ("Warning", Cell::optional_text(warning)),
    ]
}

fn projected_row(run: &Benchmark, way: &Measurement) -> Vec<(&'static str, Cell)> {
    let projected = &way.projected;
    vec![
        ("Call", call_name(&way.scheme, &way.op)),
        ("Way", Cell::text(way.way())),
        ("Source", Cell::text(projected.overhead_ns.source)),
        ("Transfers, us", Cell::microseconds(projected.transfer_ns)),
        ("Overhead, us", Cell::microseconds(projected.overhead_ns)),
        ("With a count, us", Cell::microseconds(projected.overhead_with_count_ns)),
        ("Without, us", Cell::microseconds(projected.overhead_without_count_ns)),
        ("Latency, us", Cell::microseconds(projected.latency_ns)),
        ("Throughput, 1/s", Cell::rounded_figure(projected.ops_per_s)),
        ("CPU cores", Cell::rounded_figure(run.cores_saved_by(way))),
        ("Host cores busy", Cell::rounded_figure(projected.host_cores)),
        ("Ceiling, 1/s", Cell::rounded_figure(projected.ceiling_ops_per_s)),
        ("Bottleneck", Cell::text(projected.bottleneck)),
    ]
}

fn published_rows(measurement: &Measurement) -> Vec<Vec<(&'static str, Cell)>> {
    let as_printed = |ns: Option<Figure>| Cell::exact(ns.map(|ns| ns.value / NS_PER_US));
    let mut rows = Vec::new();
    for paper in &measurement.published {
        rows.push(vec![
            ("Call", call_name(&measurement.scheme, &measurement.op)),
            ("The paper's", Cell::text(&paper.scheme)),
            ("Card", Cell::text(&paper.platform)),
            ("MHz", Cell::exact(f64::from(paper.mhz))),
            ("Start, us", as_printed(paper.start_ns)),
            ("Wait, us", as_printed(paper.wait_ns)),
            ("Release, us", as_printed(paper.release_ns)),
            ("Total, us", as_printed(Some(paper.total_ns))),
            ("Source", Cell::text(paper.total_ns.source)),
            ("Caveat", Cell::optional_text(paper.caveat.as_ref())),
        ]);
    }
    rows
}

fn break_even_table(run: &Benchmark) -> Table {
    let mut rows = Vec::new();
    for case in run.cases() {
        let Some(scaling) = run.scaling_of(&case[0]) else { continue };
        let Some(break_even) = run.break_even_of(&case[0]) else { continue };
        for point in &break_even.one_core {
            rows.push(point_row(scaling, "one core", point));
        }
        for point in &break_even.all_cores {
            rows.push(point_row(scaling, "all cores", point));
        }
    }
    Table::from_rows(rows)
}

fn scaling_table(run: &Benchmark) -> Table {
    let mut rows = Vec::new();
    for scaling in &run.scaling {
        for point in &scaling.ceiling {
            rows.push(point_row(scaling, "ceiling", point));
        }
        for point in &scaling.points {
            rows.push(point_row(scaling, "PEs", point));
        }
    }
    Table::from_rows(rows)
}

fn point_row(scaling: &Scaling, label: &str, point: &ScalingPoint) -> Vec<(&'static str, Cell)> {
    vec![
        ("Call", call_name(&scaling.scheme, &scaling.op)),
        ("For", Cell::text(label)),
        ("Batch", Cell::exact(point.batch as f64)),
        ("PEs", Cell::exact(point.pes.map(|pes| pes as f64))),
        ("Throughput, 1/s", Cell::rounded_figure(point.ops_per_s)),
        ("Bottleneck", Cell::text(point.bottleneck)),
        ("Source", Cell::text(point.ops_per_s.source)),
    ]
}
