//! The paper's figures of time, and the spread of latency, for the calls of one scheme.

use pqcha_results::bench::{Benchmark, Measurement, Published};
use pqcha_results::{Distribution, Figure, Source, significant};

use crate::chart::{Colour, Heading, Mark, Panel, Row, Rows, colour};
use crate::part::Exhibit;

/// The results of each operation.
type Cases<'a> = [&'a [Measurement]];

fn colour_of(source: Source) -> Colour {
    match source {
        Source::Published => colour::GREY,
        Source::Modelled => colour::GREEN,
        _ => colour::BLUE,
    }
}

/// A bar of nanoseconds, in pieces.
fn bar(label: String, parts: &[(Figure, Colour)]) -> Row {
    let marks = Mark::stack(parts.iter().map(|(ns, colour)| (ns.value / 1000.0, *colour)));
    let (end, source) = (marks.last().map_or(0.0, |it| it.to), parts[0].0.source);
    Row { label, cells: vec![(marks, format!("{} {source}", significant(end)))] }
}

/// One result for each transfer and batch: the number of PEs changes no time.
fn ways(case: &[Measurement]) -> impl Iterator<Item = (&Measurement, String)> {
    let way = |it: &Measurement| (it.transfer.clone(), it.batch);
    let firsts =
        (0..case.len()).filter(move |&at| !case[..at].iter().any(|it| way(it) == way(&case[at])));
    firsts.map(|at| match &case[at] {
        it if it.batch > 1 => (it, format!("{}, batch {}", it.transfer, it.batch)),
        it => (it, it.transfer.clone()),
    })
}

fn temperature(run: &Benchmark) -> &'static str {
    if run.settings.cold { "cold" } else { "warm" }
}

fn software(run: &Benchmark, first: &Measurement) -> Row {
    let unequal = if first.no_software_equal { ", expanding the key each time" } else { "" };
    let label = format!("{}, {}{unequal}", first.software, temperature(run));
    bar(label, &[(first.software_ns, colour::ORANGE)])
}

/// What the labels in a plot stand for.
pub(crate) fn sources(run: &Benchmark, first: &Measurement) -> Vec<String> {
    let emulated = (first.total_ns.source == Source::Emulated).then(|| {
        format!(" emulated: host time on `{}`, which says nothing about an FPGA.", run.device)
    });
    let cycles = (first.cycles.is_some() && run.settings.cycles.is_none())
        .then_some(", from simulated cycles");
    vec![
        format!("measured: on {}.{}", run.host.cpu, emulated.unwrap_or_default()),
        format!("modelled: {}{}.", run.assumptions(), cycles.unwrap_or_default()),
    ]
}

fn plot(
    (run, cases): (&Benchmark, &Cases<'_>),
    (title, is_log): (&str, bool),
    legend: &[(&str, Colour)],
    rows: impl Fn(&[Measurement]) -> Vec<Row>,
) -> Option<String> {
    let first = &cases.first()?[0];
    let headed = |case: &&[Measurement]| [Row::head(&case[0].op)].into_iter().chain(rows(case));
    let rows: Vec<_> = cases.iter().flat_map(headed).collect();
    let mut sources = sources(run, first);
    let has_paper = rows.iter().any(|row| row.label.starts_with("PQC-HA"));
    let paper = cases.iter().find_map(|case| case[0].published.first()).filter(|_| has_paper);
    sources.extend(paper.map(|it| format!("published: {}; means of cold calls.", it.reference)));
    let is_drawn = |colour: Colour| {
        rows.iter()
            .flat_map(|row| &row.cells)
            .flat_map(|cell| &cell.0)
            .any(|it| it.colour == colour)
    };
    let legend = legend.iter().filter(|it| is_drawn(it.1)).map(|it| (it.0.into(), it.1)).collect();
    let heading = Heading { title: format!("{}: {title}", first.scheme), legend, sources };
    Rows { heading, panels: vec![Panel { unit: "microseconds", is_log }], rows }.to_svg()
}

fn paper_label(paper: &Published) -> String {
    let doubt = if paper.caveat.is_some() { " (see the table)" } else { "" };
    format!("PQC-HA {}, {}, cold{doubt}", paper.scheme, paper.platform)
}

/// The paper's Figure 5.
pub(crate) fn against_software(run: &Benchmark, cases: &Cases<'_>) -> Option<Exhibit> {
    let rows = |case: &[Measurement]| {
        let whole = |label, ns: Figure| bar(label, &[(ns, colour_of(ns.source))]);
        let own = ways(case).map(|(it, way)| whole(format!("{}, {way}", run.device), it.total_ns));
        let projected = ways(case).filter_map(|(it, way)| {
            let each = it.projected.latency_ns?.value / it.batch as f64;
            Some(whole(format!("{}, {way}", run.link.name), Figure::single(each, Source::Modelled)))
        });
        let papers = case[0].published.iter().map(|it| whole(paper_label(it), it.total_ns));
        own.chain(projected).chain([software(run, &case[0])]).chain(papers).collect()
    };
    let legend = [
        ("the device", colour::BLUE),
        ("the link model", colour::GREEN),
        ("software", colour::ORANGE),
        ("the paper", colour::GREY),
    ];
    Exhibit::plot(
        &format!("time-{}", cases.first()?[0].scheme),
        "Start, wait and release of one operation on one PE, as in Figure 5 of PQC-HA. Medians.",
        plot((run, cases), ("time against software", true), &legend, rows),
    )
}

/// The paper's Figure 6.
pub(crate) fn overhead(run: &Benchmark, cases: &Cases<'_>) -> Option<Exhibit> {
    let rows = |case: &[Measurement]| {
        let phases =
            |label, start, release| bar(label, &[(start, colour::BLUE), (release, colour::SKY)]);
        let own = ways(case)
            .map(|(it, way)| phases(format!("{}, {way}", run.device), it.start_ns, it.release_ns));
        let projected = ways(case).map(|(it, way)| {
            let (all, transfers) = (it.projected.overhead_ns, it.projected.transfer_ns);
            let launch = Figure::single(all.value - transfers.value, all.source);
            let label = format!("{}, {way}, {}", run.link.name, temperature(run));
            bar(label, &[(transfers, colour::GREEN), (launch, colour::PURPLE)])
        });
        let papers = case[0].published.iter();
        let papers =
            papers.filter_map(|it| Some(phases(paper_label(it), it.start_ns?, it.release_ns?)));
        own.chain(projected).chain([software(run, &case[0])]).chain(papers).collect()
    };
    let legend = [
        ("start", colour::BLUE),
        ("release", colour::SKY),
        ("transfers", colour::GREEN),
        ("launch and interrupt", colour::PURPLE),
        ("the whole call in software", colour::ORANGE),
    ];
    Exhibit::plot(
        &format!("overhead-{}", cases.first()?[0].scheme),
        "What an operation costs before the PE has computed anything, as in Figure 6 of PQC-HA. \
         The paper counts launch and interrupt as waiting, so its bars lack them.",
        plot((run, cases), ("start and release against software", false), &legend, rows),
    )
}

fn spread(label: String, times: &Distribution) -> Option<Row> {
    let at = |percent| times.ns.iter().find(|it| it.0 == percent).map(|it| it.1 / 1000.0);
    let mark = |from, to, colour, thickness| {
        Some(Mark { from: at(from)?, to: at(to)?, colour, thickness })
    };
    let colour = colour_of(times.source);
    let marks = vec![
        mark(0, 100, colour::GREY, 2)?,
        mark(5, 95, colour, 6)?,
        mark(25, 75, colour, 12)?,
        mark(50, 50, colour::INK, 16)?,
    ];
    let words = format!("{}, p99 {} {}", significant(at(50)?), significant(at(99)?), times.source);
    Some(Row { label, cells: vec![(marks, words)] })
}

pub(crate) fn latency(run: &Benchmark, cases: &Cases<'_>) -> Option<Exhibit> {
    let rows = |case: &[Measurement]| {
        let own = ways(case).filter_map(|(it, way)| {
            spread(format!("{}, {way}", run.device), &it.latency_percentiles)
        });
        let projected = ways(case).filter_map(|(it, way)| {
            spread(format!("{}, {way}", run.link.name), it.projected.latency_percentiles.as_ref()?)
        });
        own.chain(projected).collect()
    };
    let legend = [
        ("median", colour::INK),
        ("the device: quartiles, and p5 to p95", colour::BLUE),
        ("the link model", colour::GREEN),
        ("least to most", colour::GREY),
    ];
    Exhibit::plot(
        &format!("latency-{}", cases.first()?[0].scheme),
        "A call waits for its whole batch. The model's spread is only that of the cycles.",
        plot((run, cases), ("latency", true), &legend, rows),
    )
}
