//! Plots the times of one scheme's calls: as in the paper's Figures 5 and 6, and how the latency varies.
//!
//! The time that a simulator takes says nothing about a core, so a simulation shows its cycles instead.

use pqcha_results::bench::{Benchmark, Measurement, Published};
use pqcha_results::units::NS_PER_US;
use pqcha_results::{Distribution, Figure, Source, significant, whole};

use super::sources::{SOFTWARE_LEFT_OUT, source_lines};
use crate::chart::style::Fill;
use crate::chart::{Axis, Bar, BarChart, Frame, Row, Segment};
use crate::exhibit::Exhibit;

/// How the label of each of the paper's rows begins.
const PAPER: &str = "PQC-HA";

const UNIT: &str = "microseconds";

/// One kind of plot. It has some rows for each case of a scheme.
struct TimePlot {
    /// How the name of its file begins.
    name: &'static str,
    title: &'static str,
    caption: &'static str,
    axis: Axis,
    /// What each fill stands for.
    legend: &'static [(&'static str, Fill)],
    rows: fn(&Benchmark, &[Measurement]) -> Vec<Row>,
}

const PLOTS: [TimePlot; 3] = [
    TimePlot {
        name: "time",
        title: "time against software",
        caption: "Start, wait and release of one operation on one PE, as in Figure 5 of PQC-HA. Medians.",
        axis: Axis::logarithmic(UNIT),
        legend: &[
            ("the device", Fill::BLUE),
            ("the core alone", Fill::SKY),
            ("the link model", Fill::GREEN),
            ("software", Fill::ORANGE),
            ("the paper", Fill::GREY),
        ],
        rows: total_rows,
    },
    TimePlot {
        name: "overhead",
        title: "start and release against software",
        caption: "What an operation costs before the PE has computed anything, as in Figure 6 of \
                  PQC-HA. The paper counts launch and interrupt as waiting, so its bars lack them.",
        axis: Axis::linear(UNIT),
        legend: &[
            ("start", Fill::BLUE),
            ("release", Fill::SKY),
            ("transfers", Fill::GREEN),
            ("launch and interrupt", Fill::PURPLE),
            ("the whole call in software", Fill::ORANGE),
        ],
        rows: overhead_rows,
    },
    TimePlot {
        name: "latency",
        title: "latency",
        caption: "The stroke is the median, the thick box has the quartiles, the thin one p5 to p95, and \
                  the line all calls. A call waits for its whole batch. The model's spread is only that \
                  of the cycles.",
        axis: Axis::logarithmic(UNIT),
        legend: &[("the device", Fill::BLUE), ("the link model", Fill::GREEN)],
        rows: latency_rows,
    },
];

/// Draws each kind of plot for the `cases` of one scheme.
pub(super) fn plots(run: &Benchmark, cases: &[&[Measurement]]) -> Vec<Exhibit> {
    PLOTS.iter().filter_map(|plot| plot.draw(run, cases)).collect()
}

impl TimePlot {
    fn draw(&self, run: &Benchmark, cases: &[&[Measurement]]) -> Option<Exhibit> {
        let first = cases.first()?.first()?;
        let mut rows = Vec::new();
        for case in cases {
            rows.push(Row::heading(&case[0].op));
            rows.extend((self.rows)(run, case));
        }

        let mut sources = source_lines(run, first);
        if rows.iter().any(|row| row.label.starts_with(PAPER))
            && let Some(paper) = cases.iter().find_map(|case| case[0].published.first())
        {
            sources.push(format!("published: {}; means of cold calls.", paper.reference));
        }
        if cases.iter().any(|case| !run.has_sound_baseline(&case[0])) {
            sources.push(SOFTWARE_LEFT_OUT.into());
        }
        let chart = BarChart {
            frame: Frame { title: format!("{}: {}", first.scheme, self.title), sources },
            legend: self.legend.iter().map(|&(name, fill)| (name.into(), fill)).collect(),
            panels: vec![self.axis],
            rows,
        };
        Exhibit::plot(&format!("{}-{}", self.name, first.scheme), self.caption, chart)
    }
}

/// Shows the whole time of an operation: on the device, on the link, in software and in the paper.
fn total_rows(run: &Benchmark, case: &[Measurement]) -> Vec<Row> {
    let total_row = |label, ns: Figure| stacked_row(label, &[(ns, fill_of(ns.source))]);
    let ways = distinct_ways(case);
    let mut rows = Vec::new();
    for way in timed_ways(run, case) {
        rows.push(total_row(way_label(&run.device, way), way.total_ns));
    }
    if run.simulation.is_some() {
        rows.extend(ways.iter().filter_map(|way| cycles_row(run, way)));
    }
    for way in &ways {
        if let Some(latency) = way.projected.latency_ns {
            let each_call = Figure::modelled(latency.value / way.batch as f64);
            rows.push(total_row(way_label(&run.link.name, way), each_call));
        }
    }
    rows.extend(software_row(run, &case[0]));
    for paper in &case[0].published {
        rows.push(total_row(paper_label(paper), paper.total_ns));
    }
    rows
}

/// Shows what an operation takes besides the PE's computing, beside the whole call in software.
fn overhead_rows(run: &Benchmark, case: &[Measurement]) -> Vec<Row> {
    let phases_row =
        |label, start, release| stacked_row(label, &[(start, Fill::BLUE), (release, Fill::SKY)]);
    let ways = distinct_ways(case);
    let mut rows = Vec::new();
    for way in timed_ways(run, case) {
        rows.push(phases_row(way_label(&run.device, way), way.start_ns, way.release_ns));
    }
    for way in &ways {
        let overhead = way.projected.overhead_ns;
        let transfers = way.projected.transfer_ns;
        let launch = Figure::single(overhead.value - transfers.value, overhead.source);
        let label = format!("{}, {}", way_label(&run.link.name, way), temperature(run));
        rows.push(stacked_row(label, &[(transfers, Fill::GREEN), (launch, Fill::PURPLE)]));
    }
    rows.extend(software_row(run, &case[0]));
    for paper in &case[0].published {
        if let (Some(start), Some(release)) = (paper.start_ns, paper.release_ns) {
            rows.push(phases_row(paper_label(paper), start, release));
        }
    }
    rows
}

/// Shows how the time of a batch varies: on the device, and on the link.
fn latency_rows(run: &Benchmark, case: &[Measurement]) -> Vec<Row> {
    let ways = distinct_ways(case);
    let mut rows = Vec::new();
    for way in timed_ways(run, case) {
        if let Some(bar) = box_plot(&way.latency_percentiles) {
            rows.push(Row::single(way_label(&run.device, way), bar));
        }
    }
    for way in &ways {
        if let Some(bar) = way.projected.latency_percentiles.as_ref().and_then(box_plot) {
            rows.push(Row::single(way_label(&run.link.name, way), bar));
        }
    }
    rows
}

/// Picks the first measurement for each transfer and batch size. The number of PEs changes no time.
fn distinct_ways(case: &[Measurement]) -> Vec<&Measurement> {
    let mut ways: Vec<&Measurement> = Vec::new();
    for way in case {
        if !ways.iter().any(|known| known.transfer == way.transfer && known.batch == way.batch) {
            ways.push(way);
        }
    }
    ways
}

/// Picks the ways whose times on the host are worth showing. A simulation has none.
fn timed_ways<'a>(run: &Benchmark, case: &'a [Measurement]) -> Vec<&'a Measurement> {
    if run.simulation.is_some() { Vec::new() } else { distinct_ways(case) }
}

/// Shows the cycles of one call as their time at the clock.
fn cycles_row(run: &Benchmark, way: &Measurement) -> Option<Row> {
    let cycles = way.cycles?;
    let time_us = run.at_clock(cycles.value).value / NS_PER_US;
    let place = format!("{} MHz", run.projected_mhz);
    let note =
        format!("{}: {} cycles {}", significant(time_us), whole(cycles.value), cycles.source);
    let bar = Bar::new(Segment::stack([(time_us, Fill::SKY)]), note);
    Some(Row::single(way_label(&place, way), bar))
}

/// Names a way to call, behind the name of the device or link that its times are for.
fn way_label(place: &str, way: &Measurement) -> String {
    let mut label = format!("{place}, {}", way.transfer);
    if way.batch > 1 {
        label += &format!(", batch {}", way.batch);
    }
    label
}

fn paper_label(paper: &Published) -> String {
    let doubt = if paper.caveat.is_some() { " (see the table)" } else { "" };
    format!("{PAPER} {}, {}, cold{doubt}", paper.scheme, paper.platform)
}

fn temperature(run: &Benchmark) -> &'static str {
    if run.settings.cold { "cold" } else { "warm" }
}

fn fill_of(source: Source) -> Fill {
    match source {
        Source::Published => Fill::GREY,
        Source::Modelled => Fill::GREEN,
        _ => Fill::BLUE,
    }
}

/// Shows the time of software. A disturbed one would flatter the card, and gets no row.
fn software_row(run: &Benchmark, measurement: &Measurement) -> Option<Row> {
    if !run.has_sound_baseline(measurement) {
        return None;
    }
    let mut label = format!("{}, {}", measurement.software, temperature(run));
    if measurement.no_software_equal {
        label += ", expanding the key each time";
    }
    Some(stacked_row(label, &[(measurement.software_ns, Fill::ORANGE)]))
}

/// Lays figures of nanoseconds end to end, and notes their sum and the source of the first.
fn stacked_row(label: String, parts: &[(Figure, Fill)]) -> Row {
    let segments = Segment::stack(parts.iter().map(|&(ns, fill)| (ns.value / NS_PER_US, fill)));
    let total_us = parts.iter().map(|(ns, _)| ns.value).sum::<f64>() / NS_PER_US;
    let (first_part, _) = parts[0];
    let note = format!("{} {}", significant(total_us), first_part.source);
    Row::single(label, Bar::new(segments, note))
}

/// Draws the percentiles of `times`, the thicker the nearer they are to the median. Returns `None` if
/// one is missing.
fn box_plot(times: &Distribution) -> Option<Bar> {
    let percentile_us = |wanted: u8| {
        let (_, ns) = times.ns.iter().find(|&&(percent, _)| percent == wanted)?;
        Some(ns / NS_PER_US)
    };
    let median = percentile_us(50)?;
    let fill = fill_of(times.source);
    let segments = vec![
        Segment::between(percentile_us(0)?, percentile_us(100)?, Fill::INK, 0.05),
        Segment::between(percentile_us(5)?, percentile_us(95)?, fill, 0.5),
        Segment::between(percentile_us(25)?, percentile_us(75)?, fill, 1.0),
    ];
    let p99 = significant(percentile_us(99)?);
    let note = format!("{}, p99 {p99} {}", significant(median), times.source);
    Some(Bar { segments, median: Some(median), note })
}
