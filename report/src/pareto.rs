//! The section of a sweep of the `open` flow: area against throughput, and what to build.

use pqcha_results::published::records::Record;
use pqcha_results::sweep::{Candidate, Ranking, Status, SweepResult};
use pqcha_results::{Document, counted, significant};

use crate::chart::{Heading, Line, Lines, Stroke, colour};
use crate::part::{Exhibit, Group, Section};

/// Returns a candidate's place in the plot: its LUTs, and its throughput.
fn place(candidate: &Candidate<'_>) -> (f64, f64) {
    (candidate.luts(), candidate.ops_per_s())
}

fn answer(ranking: &Ranking<'_>) -> String {
    let Candidate { point, projection: it, count, .. } = ranking.recommended;
    let (lut, rate) = place(&ranking.recommended);
    let work = rate * it.software_ns.value / 1e9;
    let cores = match it.host_cores {
        Some(busy) => format!(
            "or {} CPU cores net of the {} that call the card",
            significant(work - busy.value),
            significant(busy.value)
        ),
        None => format!(
            "or {} CPU cores, assuming no limit in the path to memory and no work for the host",
            significant(work)
        ),
    };
    format!(
        "For {} {} on {}, build {} of {} and call in batches of {}: {} a second at an assumed {} MHz, {cores} \
             (modelled), in {} LUTs (estimated).",
        it.scheme,
        it.op,
        point.design.platform,
        counted(count as usize, "instance"),
        it.setting,
        point.design.batch.unwrap_or(1),
        significant(rate),
        it.mhz,
        significant(lut),
    )
}

fn plot(ranking: &Ranking<'_>, published: &[Record]) -> Option<Exhibit> {
    let Candidate { point, projection: it, count, .. } = ranking.recommended;
    let places = |some: &[Candidate<'_>]| some.iter().map(place).collect::<Vec<_>>();
    let line =
        |name: &str, colour, stroke, points| Line { name: name.into(), colour, stroke, points };
    let mut others = places(&ranking.all);
    others.retain(|place| !places(&ranking.front).contains(place));
    others.sort_by(|a, b| b.1.total_cmp(&a.1));
    let luts = || ranking.all.iter().map(Candidate::luts).chain(published.iter().map(|it| it.lut));
    let ends = [luts().reduce(f64::min)?, luts().reduce(f64::max)?];
    let mut lines = vec![
        line("other points (modelled)", colour::GREY, Stroke::Dots, others),
        line(
            "one CPU core (measured)",
            colour::ORANGE,
            Stroke::Dashed,
            ends.map(|lut| (lut, 1e9 / it.software_ns.value)).into(),
        ),
        line("the Pareto front (modelled)", colour::BLUE, Stroke::Dotted, places(&ranking.front)),
    ];
    let colours = [colour::RED, colour::GREEN, colour::PURPLE, colour::INK].into_iter().cycle();
    lines.extend(published.iter().zip(colours).map(|(it, colour)| {
        line(it.design, colour, Stroke::Triangles, vec![(it.lut, it.ops_per_s())])
    }));

    let mut sources = vec![
        format!(
            "modelled: {}, assuming {} MHz, from simulated cycles. LUTs are estimated, by Yosys.",
            point.design.platform, it.mhz
        ),
        format!("measured: {}. The circle is {} x{count}.", it.software, it.setting),
    ];
    let triangles = "published: the triangles. Each is one instance at its own clock, FPGA and tool, with no link.";
    sources.extend((!published.is_empty()).then(|| triangles.into()));
    let title =
        format!("{} {} on {}: area against throughput", it.scheme, it.op, point.design.platform);
    let plot = Lines {
        heading: Heading { title, legend: Vec::new(), sources },
        units: ["LUTs of all instances", "operations a second"],
        doubles: false,
        lines,
        rings: vec![(place(&ranking.recommended), "recommended".into())],
    };
    Exhibit::plot(
        &format!("pareto-{}-{}mhz", point.design.platform, it.mhz),
        "The recommended design is the smallest within 5% of the best throughput. A point that fails its \
             vectors, is too slow for the clock or does not fit the card is not drawn.",
        plot.to_svg(),
    )
}

pub(crate) fn section(name: &str, sweep: &SweepResult) -> Section {
    let rankings = sweep.rankings();
    let published = sweep.published_records();
    let first = sweep.first_projection();
    let mut facts: Vec<_> = first
        .iter()
        .map(|it| {
            (
                "Fit",
                format!(
                    "{}% of each resource is left to TaPaSCo and to the router (assumed)",
                    it.reserve
                ),
            )
        })
        .collect();
    for point in sweep.points.iter().filter(|it| it.standing.status != Status::Ok) {
        let fact = point
            .standing
            .cause
            .as_ref()
            .map(|cause| ("Not ranked", format!("{}: {cause}", point.standing.status)));
        facts.extend(fact.filter(|fact| !facts.contains(fact)));
    }
    let mut answers: Vec<_> = rankings.iter().map(answer).collect();
    if answers.is_empty() {
        answers.push(format!(
            "Of {}, none has passed and fits its card.",
            counted(sweep.points.len(), "point")
        ));
    }
    let exhibits = rankings.iter().map(|ranking| plot(ranking, &published));
    Section {
        title: format!("Sweep: {name}"),
        answers,
        facts,
        groups: vec![
            Group::new("Area against throughput", true, exhibits).with_tables(sweep.tables()),
        ],
    }
}
