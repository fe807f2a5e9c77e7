//! Plots the throughput of one case against the batch size, with a line for each number of PEs.

use std::collections::{BTreeMap, BTreeSet};

use pqcha_results::bench::{Benchmark, Measurement, Scaling, ScalingPoint};
use pqcha_results::counted;

use super::sources::source_lines;
use crate::chart::{Colour, Frame, Highlight, Line, LineChart, Point, Side, Stroke, Ticks, colour};
use crate::section::Exhibit;

/// The colours that the numbers of PEs take in turn, from the fewest.
const PE_COLOURS: [Colour; 5] =
    [colour::BLUE, colour::SKY, colour::GREEN, colour::PURPLE, colour::GREY];

/// Draws the plot. Returns `None` for cold calls, which have no throughput.
pub(super) fn plot(run: &Benchmark, case: &[Measurement]) -> Option<Exhibit> {
    let first = &case[0];
    let scaling = run.scaling_of(first)?;
    let mut lines = pe_lines(case, scaling);
    if !first.no_software_equal {
        lines.extend(cpu_lines(run, first, scaling));
    }
    let ceiling = scaling.ceiling.iter().map(point_of);
    lines.push(Line::new("the ceiling (modelled)", colour::INK, Stroke::Dashed, ceiling));

    let mut sources = source_lines(run, first);
    sources.push(remark(first, scaling));
    let title = format!("{} {}: throughput", first.scheme, first.op);
    let chart = LineChart {
        frame: Frame { title, legend: Vec::new(), sources },
        x_unit: "operations in a batch",
        y_unit: "operations a second",
        x_ticks: Ticks::PowersOfTwo,
        lines,
        highlights: break_even_highlights(scaling),
    };
    let name = format!("throughput-{}-{}", first.scheme, first.op);
    let caption = "Warm calls. Dots were timed through the pipeline. A ring has the fewest PEs that \
                   beat the CPU, at the smallest batch with which they do.";
    Some(Exhibit::plot(&name, caption, chart.to_svg()?))
}

fn point_of(point: &ScalingPoint) -> Point {
    (point.batch as f64, point.ops_per_s.value)
}

/// What the points of one line have in common. Lines are drawn in the order of these fields.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct LineKey {
    pes: usize,
    /// The words in brackets behind the number of PEs: the source, and a transfer that is not packed.
    origin: String,
    /// Whether the points were timed through the pipeline, and not projected.
    is_timed: bool,
}

/// Makes the lines of the projected and of the timed throughput, with one colour for each number of PEs.
fn pe_lines(case: &[Measurement], scaling: &Scaling) -> Vec<Line> {
    let mut points_by_line: BTreeMap<LineKey, Vec<Point>> = BTreeMap::new();
    for point in &scaling.points {
        let origin = point.ops_per_s.source.to_string();
        let key = LineKey { pes: point.pes.unwrap_or(1), origin, is_timed: false };
        points_by_line.entry(key).or_default().push(point_of(point));
    }
    for way in case {
        let Some(rate) = way.ops_per_s else { continue };
        let transfer = if way.transfer == "separate" { "separate, " } else { "" };
        let origin = format!("{transfer}{}", rate.source);
        let key = LineKey { pes: way.pes, origin, is_timed: true };
        points_by_line.entry(key).or_default().push((way.batch as f64, rate.value));
    }

    let pe_counts: BTreeSet<usize> = points_by_line.keys().map(|key| key.pes).collect();
    let mut lines = Vec::new();
    for (LineKey { pes, origin, is_timed }, mut points) in points_by_line {
        points.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        let smaller_counts = pe_counts.range(..pes).count();
        let colour = PE_COLOURS[smaller_counts % PE_COLOURS.len()];
        let stroke = if is_timed { Stroke::WithDots } else { Stroke::Solid };
        lines.push(Line::new(format!("{} ({origin})", counted(pes, "PE")), colour, stroke, points));
    }
    lines
}

/// Makes level lines at the throughput of software: on one core, and on all if the host has several.
fn cpu_lines(run: &Benchmark, measurement: &Measurement, scaling: &Scaling) -> Vec<Line> {
    let level =
        |ops_per_s: f64| scaling.ceiling.iter().map(move |point| (point.batch as f64, ops_per_s));
    let name = format!("one core ({})", measurement.software_ns.source);
    let one_core = level(measurement.one_core_ops_per_s());
    let mut lines = vec![Line::new(name, colour::ORANGE, Stroke::Dashed, one_core)];
    if let Some(all_cores) = measurement.software_all_cores_ops_per_s
        && run.host.cores > 1
    {
        let name = format!("all {} cores ({})", run.host.cores, all_cores.source);
        lines.push(Line::new(name, colour::RED, Stroke::Dashed, level(all_cores.value)));
    }
    lines
}

/// Marks the points with the fewest PEs that beat one core, and all cores.
fn break_even_highlights(scaling: &Scaling) -> Vec<Highlight> {
    let Some(break_even) = &scaling.break_even else { return Vec::new() };
    let fewest_pes = [break_even.one_core.last(), break_even.all_cores.last()];
    let highlight = |point: &ScalingPoint| Highlight {
        point: point_of(point),
        label: point.pes.map(|pes| counted(pes, "PE")).unwrap_or_default(),
        label_side: Side::Below,
    };
    fewest_pes.into_iter().flatten().map(highlight).collect()
}

/// Says how the PE is started, and what it is held against.
fn remark(measurement: &Measurement, scaling: &Scaling) -> String {
    let starts =
        if scaling.has_count { "One start for each batch" } else { "One start for each call" };
    if measurement.no_software_equal {
        format!("{starts}, under one key, which has no software equal.")
    } else {
        format!("{starts}. A ring is the break-even point against {}.", measurement.software)
    }
}
