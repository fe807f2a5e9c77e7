//! Throughput against batch size and PE count, for one operation.

use std::collections::BTreeMap;

use pqcha_results::bench::{Benchmark, Measurement, ScalingPoint};
use pqcha_results::counted;

use crate::chart::{Heading, Line, Lines, Stroke, colour};
use crate::part::Exhibit;
use crate::times::sources;

fn place(point: &ScalingPoint) -> (f64, f64) {
    (point.batch as f64, point.ops_per_s.value)
}

pub(crate) fn plot(run: &Benchmark, case: &[Measurement]) -> Option<Exhibit> {
    let (first, scaling) = (&case[0], run.scaling_of(&case[0])?);
    let mut curves = BTreeMap::<_, Vec<_>>::new();
    for point in &scaling.points {
        let key = (point.pes.unwrap_or(1), point.ops_per_s.source.to_string(), false);
        curves.entry(key).or_default().push(place(point));
    }
    for (it, rate) in case.iter().filter_map(|it| Some((it, it.ops_per_s?))) {
        let separate = if it.transfer == "separate" { "separate, " } else { "" };
        let key = (it.pes, format!("{separate}{}", rate.source), true);
        curves.entry(key).or_default().push((it.batch as f64, rate.value));
    }
    let mut counts: Vec<_> = curves.keys().map(|key| key.0).collect();
    counts.dedup();
    let colours = [colour::BLUE, colour::SKY, colour::GREEN, colour::PURPLE, colour::GREY];
    let line = |((pes, source, is_timed), mut points): ((usize, String, bool), Vec<(f64, f64)>)| {
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        Line {
            name: format!("{} ({source})", counted(pes, "PE")),
            colour: colours[counts.partition_point(|&it| it < pes) % colours.len()],
            stroke: if is_timed { Stroke::Dotted } else { Stroke::Solid },
            points,
        }
    };
    let mut lines: Vec<_> = curves.into_iter().map(line).collect();

    let ceiling: Vec<_> = scaling.ceiling.iter().map(place).collect();
    let dashed = |name, colour, points| Line { name, colour, stroke: Stroke::Dashed, points };
    let level = |rate: f64| ceiling.iter().map(|it| (it.0, rate)).collect();
    if !first.no_software_equal {
        let one = format!("one core ({})", first.software_ns.source);
        lines.push(dashed(one, colour::ORANGE, level(first.one_core_ops_per_s())));
        lines.extend(first.software_all_cores_ops_per_s.filter(|_| run.host.cores > 1).map(
            |all| {
                let name = format!("all {} cores ({})", run.host.cores, all.source);
                dashed(name, colour::RED, level(all.value))
            },
        ));
    }
    lines.push(dashed("the ceiling (modelled)".into(), colour::INK, ceiling.clone()));

    let fronts = scaling.break_even.iter().flat_map(|it| [&it.one_core, &it.all_cores]);
    let ring = |point: &ScalingPoint| {
        (place(point), point.pes.map(|pes| counted(pes, "PE")).unwrap_or_default())
    };
    let mut sources = sources(run, first);
    let count =
        if scaling.has_count { "One start for each batch" } else { "One start for each call" };
    sources.push(match first.no_software_equal {
        true => format!("{count}, under one key, which has no software equal."),
        false => format!("{count}. A ring is the break-even point against {}.", first.software),
    });
    let title = format!("{} {}: throughput", first.scheme, first.op);
    let plot = Lines {
        heading: Heading { title, legend: Vec::new(), sources },
        units: ["operations in a batch", "operations a second"],
        doubles: true,
        lines,
        rings: fronts.filter_map(|front| front.last()).map(ring).collect(),
    };
    Exhibit::plot(
        &format!("throughput-{}-{}", first.scheme, first.op),
        "Warm calls. Dots were timed through the pipeline. A ring has the fewest PEs that beat the CPU, \
         at the smallest batch with which they do.",
        plot.to_svg(),
    )
}
