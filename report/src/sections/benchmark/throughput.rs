//! Plots the throughput of one case against the batch size, with a line for each number of PEs.

use std::collections::{BTreeMap, BTreeSet};

use pqcha_results::bench::{Benchmark, BreakEven, Measurement, Scaling, ScalingPoint};
use pqcha_results::counted;

use super::sources::{SOFTWARE_LEFT_OUT, source_lines};
use crate::chart::style::{self, Colour, Dash, Marker, Stroke};
use crate::chart::{Axis, Frame, Line, LineChart, NamedPoint, Point};
use crate::exhibit::Exhibit;

/// The looks that the numbers of PEs take in turn, from the fewest.
const PE_LOOKS: [(Colour, Marker); 6] = [
    (style::BLUE, Marker::Circle),
    (style::SKY, Marker::Square),
    (style::GREEN, Marker::Triangle),
    (style::PURPLE, Marker::Diamond),
    (style::GREY, Marker::Wedge),
    (style::INK, Marker::Star),
];

/// Draws the plot. Returns `None` for cold calls, which have no throughput.
pub(super) fn plot(run: &Benchmark, case: &[Measurement]) -> Option<Exhibit> {
    let first = &case[0];
    let scaling = run.scaling_of(first)?;
    let mut lines = pe_lines(case, scaling);
    if !first.no_software_equal && run.has_sound_baseline(first) {
        lines.extend(cpu_lines(run, first, scaling));
    }
    let ceiling = scaling.ceiling.iter().map(point_of);
    lines.push(Line::new(
        "the ceiling (modelled)",
        Stroke::line(style::INK, Dash::Dotted),
        ceiling,
    ));
    let names = run.break_even_of(first).map(break_even_points).unwrap_or_default();
    let ring = Stroke::markers(style::INK, Marker::Ring);
    lines.push(Line::new("break-even", ring, names.iter().map(|named| named.point)));

    let mut sources = source_lines(run, first);
    sources.push(remark(run, first, scaling));
    let chart = LineChart {
        frame: Frame { title: format!("{} {}: throughput", first.scheme, first.op), sources },
        x_axis: Axis::doubling("operations in a batch"),
        y_axis: Axis::logarithmic("operations a second"),
        lines,
        names,
    };
    let name = format!("throughput-{}-{}", first.scheme, first.op);
    let caption = "Warm calls. Hollow markers are modelled, and filled ones timed through the pipeline. \
                   A ring has the fewest PEs that beat the CPU, at the smallest batch with which they do.";
    Exhibit::plot(&name, caption, chart)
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
    is_separate: bool,
}

/// Makes the lines of the projected and of the timed throughput, with one marker for each number of PEs.
fn pe_lines(case: &[Measurement], scaling: &Scaling) -> Vec<Line> {
    let mut points_by_line: BTreeMap<LineKey, Vec<Point>> = BTreeMap::new();
    for point in &scaling.points {
        let origin = point.ops_per_s.source.to_string();
        let key =
            LineKey { pes: point.pes.unwrap_or(1), origin, is_timed: false, is_separate: false };
        points_by_line.entry(key).or_default().push(point_of(point));
    }
    for way in case {
        let Some(rate) = way.ops_per_s else { continue };
        let is_separate = way.transfer == "separate";
        let transfer = if is_separate { "separate, " } else { "" };
        let origin = format!("{transfer}{}", rate.source);
        let key = LineKey { pes: way.pes, origin, is_timed: true, is_separate };
        points_by_line.entry(key).or_default().push((way.batch as f64, rate.value));
    }

    let pe_counts: BTreeSet<usize> = points_by_line.keys().map(|key| key.pes).collect();
    let mut lines = Vec::new();
    for (LineKey { pes, origin, is_timed, is_separate }, mut points) in points_by_line {
        points.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        let smaller_counts = pe_counts.range(..pes).count();
        let (colour, marker) = PE_LOOKS[smaller_counts % PE_LOOKS.len()];
        let markers = Stroke::markers(colour, marker);
        let stroke = match (is_timed, is_separate) {
            (false, _) => markers.hollow().joined(Dash::Solid),
            (true, false) => markers.joined(Dash::Solid),
            (true, true) => markers.joined(Dash::Dotted),
        };
        lines.push(Line::new(format!("{} ({origin})", counted(pes, "PE")), stroke, points));
    }
    lines
}

/// Makes level lines at the throughput of software: on one core, and on all if the host has several.
fn cpu_lines(run: &Benchmark, measurement: &Measurement, scaling: &Scaling) -> Vec<Line> {
    let level =
        |ops_per_s: f64| scaling.ceiling.iter().map(move |point| (point.batch as f64, ops_per_s));
    let name = format!("one core ({})", measurement.software_ns.source);
    let one_core = level(measurement.one_core_ops_per_s());
    let mut lines = vec![Line::new(name, Stroke::line(style::ORANGE, Dash::Dashed), one_core)];
    if let Some(all_cores) = measurement.software_all_cores_ops_per_s
        && run.host.cores > 1
    {
        let name = format!("all {} cores ({})", run.host.cores, all_cores.source);
        let stroke = Stroke::line(style::RED, Dash::Chain);
        lines.push(Line::new(name, stroke, level(all_cores.value)));
    }
    lines
}

/// Names the points with the fewest PEs that beat one core, and all cores.
fn break_even_points(break_even: &BreakEven) -> Vec<NamedPoint> {
    let named = |point: &ScalingPoint, rival: &str| {
        let winner = point.pes.map_or("the ceiling".into(), |pes| counted(pes, "PE"));
        NamedPoint { point: point_of(point), name: format!("{winner} > {rival}") }
    };
    match (break_even.one_core.last(), break_even.all_cores.last()) {
        (Some(one), Some(all)) if point_of(one) != point_of(all) => {
            vec![named(one, "one core"), named(all, "all cores")]
        }
        (_, Some(all)) => vec![named(all, "all cores")],
        (Some(one), None) => vec![named(one, "one core")],
        (None, None) => Vec::new(),
    }
}

/// Says how the PE is started, and what it is held against.
fn remark(run: &Benchmark, measurement: &Measurement, scaling: &Scaling) -> String {
    let starts =
        if scaling.has_count { "One start for each batch" } else { "One start for each call" };
    if measurement.no_software_equal {
        format!("{starts}, under one key, which has no software equal.")
    } else if run.has_sound_baseline(measurement) {
        format!("{starts}. The software is {}.", measurement.software)
    } else {
        format!("{starts}. {SOFTWARE_LEFT_OUT}")
    }
}
