//! The section of a benchmark.

use pqcha_bench::{Measurement, Report, Scaling, ScalingPoint, Source, counted};

use crate::part::{Exhibit, Group, Section};
use crate::table::{Cell, Table};
use crate::{throughput, times};

/// Lower is more telling: a card's own clock, then cycles, then a ceiling alone.
pub(crate) fn rank(run: &Report) -> (bool, bool, bool) {
    let any = |is: fn(&Measurement) -> bool| run.results.iter().any(is);
    let is_physical = any(|it| it.total_ns.source == Source::Measured);
    (
        run.settings.cold || any(|it| it.no_software_equal),
        !is_physical,
        !any(|it| it.projected.latency_ns.is_some()),
    )
}

pub(crate) fn section(name: &str, run: &Report) -> Section {
    let mut cases: Vec<_> = run.cases().collect();
    // Of many, the call that most people ask about leads.
    let lead = cases.iter().find(|it| (&*it[0].scheme, &*it[0].op) == ("ml-kem-768", "encaps"));
    let lead = lead.or(cases.first()).map(|it| (&it[0].scheme, &it[0].op));
    let plots = |cases: &[&[Measurement]]| {
        let scheme = &cases[0][0].scheme;
        let rates = cases.iter().map(|case| throughput::plot(run, case));
        let times =
            [times::against_software, times::overhead, times::latency].map(|it| it(run, cases));
        Group::new(scheme, lead.is_some_and(|it| it.0 == scheme), rates.chain(times))
    };
    let mut groups: Vec<_> = cases.chunk_by(|a, b| a[0].scheme == b[0].scheme).map(plots).collect();
    groups.push(Group::new("Tables", cases.len() <= 3, tables(run)));
    cases.sort_by_key(|it| Some((&it[0].scheme, &it[0].op)) != lead);
    Section {
        title: format!("Benchmark on {}: {name}", run.device),
        answers: cases.iter().map(|case| run.answer(case)).collect(),
        facts: facts(run),
        groups,
    }
}

fn facts(run: &Report) -> Vec<(&'static str, String)> {
    let (host, method) = (&run.host, &run.settings);
    let calls = if method.cold { "cold: each the first of a process" } else { "warm" };
    let keys = if method.same_key { "one key" } else { "changing keys" };
    let commit = run.commit.as_ref().map(|it| format!(", commit {it}")).unwrap_or_default();
    let mut facts = vec![
        (
            "Host",
            format!("{}: {}, {}, {}", host.name, host.cpu, counted(host.cores, "core"), host.os),
        ),
        ("Calls", format!("{calls}; {keys}; seed {}", method.seed)),
        ("pqcha", format!("{}{commit}", run.version)),
        ("Modelled", run.assumptions()),
    ];
    facts.extend(run.simulation().map(|it| ("Simulated", it)));
    facts.extend(run.link.origins(method.cold).iter().map(|it| ("Link", it.to_string())));
    facts.extend(run.notes.iter().map(|note| ("Note", note.clone())));
    facts
}

fn tables(run: &Report) -> [Option<Exhibit>; 6] {
    let table = |name, title, caption, table| Exhibit::table(name, title, caption, table);
    let sizes = run.scaling.iter().flat_map(|it| {
        it.ceiling.iter().chain(&it.points).map(move |point| {
            scaling_row(it, if point.pes.is_some() { "PEs" } else { "ceiling" }, point)
        })
    });
    let fronts = run.scaling.iter().flat_map(|it| {
        let both = it
            .break_even
            .iter()
            .flat_map(|even| [("one core", &even.one_core), ("all cores", &even.all_cores)]);
        both.flat_map(move |(what, front)| {
            front.iter().map(move |point| scaling_row(it, what, point))
        })
    });
    [
        table(
            "phases",
            "The device",
            "Medians for one operation. Cycles are simulated; bus operations are counted.",
            Table::new(run.results.iter().map(phases)),
        ),
        table(
            "software",
            "Software",
            "The faster library.",
            Table::new(run.cases().map(|it| software(&it[0]))),
        ),
        table(
            "projected",
            "The link model",
            "Overheads are for one operation, and the latency for its batch.",
            Table::new(run.results.iter().map(projected)),
        ),
        table(
            "break-even",
            "Break-even",
            "The smallest batch that beats the CPU, and each larger one that needs fewer PEs. Without PEs, it is the ceiling that does.",
            Table::new(fronts),
        ),
        table(
            "published",
            "The paper",
            "PQC-HA (arXiv 2308.06621), Table 2: means of cold calls, on round-3 PEs.",
            Table::new(run.cases().flat_map(|it| published(&it[0]))),
        ),
        table("scaling", "Every point of the throughput plots", "", Table::new(sizes)),
    ]
}

type Column = (&'static str, Cell);

fn call(scheme: &str, op: &str) -> Column {
    ("Call", Cell::text(format!("{scheme} {op}")))
}

fn phases(it: &Measurement) -> [Column; 14] {
    [
        call(&it.scheme, &it.op),
        ("PE", Cell::text(&it.pe)),
        ("Way", Cell::text(it.way())),
        ("Start, us", Cell::microseconds(it.start_ns)),
        ("Wait, us", Cell::microseconds(it.wait_ns)),
        ("Release, us", Cell::microseconds(it.release_ns)),
        ("Total, us", Cell::microseconds(it.total_ns)),
        ("Pipelined, 1/s", Cell::figure(it.ops_per_s)),
        ("Source", Cell::text(it.total_ns.source)),
        ("Cycles", Cell::exact(it.cycles.map(|it| it.value.round()))),
        ("Transfers", Cell::rounded(it.per_op.dma_transfers)),
        ("Allocations", Cell::rounded(it.per_op.allocations)),
        ("Starts", Cell::rounded(it.per_op.interrupts)),
        ("Bytes", Cell::exact(it.per_op.bytes.round())),
    ]
}

fn software(it: &Measurement) -> [Column; 5] {
    [
        call(&it.scheme, &it.op),
        ("Library", Cell::text(&it.software)),
        ("Time, us", Cell::microseconds(it.software_ns)),
        ("All cores, 1/s", Cell::figure(it.software_all_cores_ops_per_s)),
        ("Source", Cell::text(it.software_ns.source)),
    ]
}

fn projected(result: &Measurement) -> [Column; 13] {
    let it = &result.projected;
    [
        call(&result.scheme, &result.op),
        ("Way", Cell::text(result.way())),
        ("Source", Cell::text(it.overhead_ns.source)),
        ("Transfers, us", Cell::microseconds(it.transfer_ns)),
        ("Overhead, us", Cell::microseconds(it.overhead_ns)),
        ("With a count, us", Cell::microseconds(it.overhead_with_count_ns)),
        ("Without, us", Cell::microseconds(it.overhead_without_count_ns)),
        ("Latency, us", Cell::microseconds(it.latency_ns)),
        ("Throughput, 1/s", Cell::figure(it.ops_per_s)),
        ("CPU cores", Cell::figure(it.cores)),
        ("Host cores busy", Cell::figure(it.host_cores)),
        ("Ceiling, 1/s", Cell::figure(it.ceiling_ops_per_s)),
        ("Bottleneck", Cell::text(it.bottleneck)),
    ]
}

fn scaling_row(of: &Scaling, what: &str, point: &ScalingPoint) -> [Column; 7] {
    [
        call(&of.scheme, &of.op),
        ("For", Cell::text(what)),
        ("Batch", Cell::exact(point.batch as f64)),
        ("PEs", Cell::exact(point.pes.map(|it| it as f64))),
        ("Throughput, 1/s", Cell::figure(point.ops_per_s)),
        ("Bottleneck", Cell::text(point.bottleneck)),
        ("Source", Cell::text(point.ops_per_s.source)),
    ]
}

fn published(result: &Measurement) -> impl Iterator<Item = [Column; 10]> {
    let us = |ns: Option<pqcha_bench::Figure>| Cell::exact(ns.map(|it| it.value / 1000.0));
    result.published.iter().map(move |it| {
        [
            call(&result.scheme, &result.op),
            ("The paper's", Cell::text(&it.scheme)),
            ("Card", Cell::text(&it.platform)),
            ("MHz", Cell::exact(f64::from(it.mhz))),
            ("Start, us", us(it.start_ns)),
            ("Wait, us", us(it.wait_ns)),
            ("Release, us", us(it.release_ns)),
            ("Total, us", us(Some(it.total_ns))),
            ("Source", Cell::text(it.total_ns.source)),
            ("Caveat", Cell::text(it.caveat.as_deref().unwrap_or_default())),
        ]
    })
}
