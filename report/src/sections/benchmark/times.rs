//! Plots the times of one scheme's calls: as in the paper's Figures 5 and 6, and how the latency varies.

use pqcha_results::bench::{Benchmark, Measurement, Published};
use pqcha_results::units::NS_PER_US;
use pqcha_results::{Distribution, Figure, Source, significant};

use super::sources::source_lines;
use crate::chart::{Bar, BarChart, Colour, Frame, Panel, Row, Scale, Segment, colour};
use crate::section::Exhibit;

/// How the label of each of the paper's rows begins.
const PAPER: &str = "PQC-HA";

/// One kind of plot. It has some rows for each case of a scheme.
struct TimePlot {
    /// How the name of its file begins.
    name: &'static str,
    title: &'static str,
    caption: &'static str,
    scale: Scale,
    /// What each colour stands for. A colour that no row uses is left out.
    legend: &'static [(&'static str, Colour)],
    rows: fn(&Benchmark, &[Measurement]) -> Vec<Row>,
}

const PLOTS: [TimePlot; 3] = [
    TimePlot {
        name: "time",
        title: "time against software",
        caption: "Start, wait and release of one operation on one PE, as in Figure 5 of PQC-HA. Medians.",
        scale: Scale::Logarithmic,
        legend: &[
            ("the device", colour::BLUE),
            ("the link model", colour::GREEN),
            ("software", colour::ORANGE),
            ("the paper", colour::GREY),
        ],
        rows: total_rows,
    },
    TimePlot {
        name: "overhead",
        title: "start and release against software",
        caption: "What an operation costs before the PE has computed anything, as in Figure 6 of \
                  PQC-HA. The paper counts launch and interrupt as waiting, so its bars lack them.",
        scale: Scale::Linear,
        legend: &[
            ("start", colour::BLUE),
            ("release", colour::SKY),
            ("transfers", colour::GREEN),
            ("launch and interrupt", colour::PURPLE),
            ("the whole call in software", colour::ORANGE),
        ],
        rows: overhead_rows,
    },
    TimePlot {
        name: "latency",
        title: "latency",
        caption: "A call waits for its whole batch. The model's spread is only that of the cycles.",
        scale: Scale::Logarithmic,
        legend: &[
            ("median", colour::INK),
            ("the device: quartiles, and p5 to p95", colour::BLUE),
            ("the link model", colour::GREEN),
            ("least to most", colour::GREY),
        ],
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
        let mut legend = self.legend.to_vec();
        legend.retain(|&(_, colour)| rows.iter().any(|row| row.uses(colour)));

        let chart = BarChart {
            frame: Frame { title: format!("{}: {}", first.scheme, self.title), legend, sources },
            panels: vec![Panel { unit: "microseconds", scale: self.scale }],
            rows,
        };
        let name = format!("{}-{}", self.name, first.scheme);
        Some(Exhibit::plot(&name, self.caption, chart.to_svg()?))
    }
}

/// Shows the whole time of an operation: on the device, on the link, in software and in the paper.
fn total_rows(run: &Benchmark, case: &[Measurement]) -> Vec<Row> {
    let total_row = |label, ns: Figure| stacked_row(label, &[(ns, colour_of(ns.source))]);
    let ways = distinct_ways(case);
    let mut rows = Vec::new();
    for way in &ways {
        rows.push(total_row(way_label(&run.device, way), way.total_ns));
    }
    for way in &ways {
        if let Some(latency) = way.projected.latency_ns {
            let each_call = Figure::modelled(latency.value / way.batch as f64);
            rows.push(total_row(way_label(&run.link.name, way), each_call));
        }
    }
    rows.push(software_row(run, &case[0]));
    for paper in &case[0].published {
        rows.push(total_row(paper_label(paper), paper.total_ns));
    }
    rows
}

/// Shows what an operation takes besides the PE's computing, beside the whole call in software.
fn overhead_rows(run: &Benchmark, case: &[Measurement]) -> Vec<Row> {
    let phases_row = |label, start, release| {
        stacked_row(label, &[(start, colour::BLUE), (release, colour::SKY)])
    };
    let ways = distinct_ways(case);
    let mut rows = Vec::new();
    for way in &ways {
        rows.push(phases_row(way_label(&run.device, way), way.start_ns, way.release_ns));
    }
    for way in &ways {
        let overhead = way.projected.overhead_ns;
        let transfers = way.projected.transfer_ns;
        let launch = Figure::single(overhead.value - transfers.value, overhead.source);
        let label = format!("{}, {}", way_label(&run.link.name, way), temperature(run));
        rows.push(stacked_row(label, &[(transfers, colour::GREEN), (launch, colour::PURPLE)]));
    }
    rows.push(software_row(run, &case[0]));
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
    for way in &ways {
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

fn colour_of(source: Source) -> Colour {
    match source {
        Source::Published => colour::GREY,
        Source::Modelled => colour::GREEN,
        _ => colour::BLUE,
    }
}

fn software_row(run: &Benchmark, measurement: &Measurement) -> Row {
    let mut label = format!("{}, {}", measurement.software, temperature(run));
    if measurement.no_software_equal {
        label += ", expanding the key each time";
    }
    stacked_row(label, &[(measurement.software_ns, colour::ORANGE)])
}

/// Lays figures of nanoseconds end to end, and notes their sum and the source of the first.
fn stacked_row(label: String, parts: &[(Figure, Colour)]) -> Row {
    let segments = Segment::stack(parts.iter().map(|&(ns, colour)| (ns.value / NS_PER_US, colour)));
    let total_us = segments.last().map_or(0.0, |segment| segment.to);
    let (first_part, _) = parts[0];
    let note = format!("{} {}", significant(total_us), first_part.source);
    Row::single(label, Bar { segments, note })
}

/// Draws the percentiles of `times`, the thicker the nearer they are to the median. Returns `None` if
/// one is missing.
fn box_plot(times: &Distribution) -> Option<Bar> {
    let percentile_us = |wanted: u8| {
        let (_, ns) = times.ns.iter().find(|&&(percent, _)| percent == wanted)?;
        Some(ns / NS_PER_US)
    };
    let median = percentile_us(50)?;
    let colour = colour_of(times.source);
    let segments = vec![
        Segment {
            from: percentile_us(0)?,
            to: percentile_us(100)?,
            colour: colour::GREY,
            thickness: 2,
        },
        Segment { from: percentile_us(5)?, to: percentile_us(95)?, colour, thickness: 6 },
        Segment { from: percentile_us(25)?, to: percentile_us(75)?, colour, thickness: 12 },
        Segment { from: median, to: median, colour: colour::INK, thickness: 16 },
    ];
    let p99 = significant(percentile_us(99)?);
    let note = format!("{}, p99 {p99} {}", significant(median), times.source);
    Some(Bar { segments, note })
}
