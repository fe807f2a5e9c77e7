//! The section of a sweep of the `open` flow: area against throughput, and which design to build.

use pqcha_results::published::designs::PublishedDesign;
use pqcha_results::sweep::{Candidate, Ranking, Status, SweepResult};
use pqcha_results::units::NS_PER_S;
use pqcha_results::{Document, significant};

use super::published::published_marks;
use super::sweep_verdict::verdict;
use crate::chart::style::{self, Dash, Marker, Stroke};
use crate::chart::{Axis, Frame, Line, LineChart, NamedPoint, Point, extremes};
use crate::exhibit::Exhibit;
use crate::input::Input;
use crate::section::{Fact, Group, Section, Verdict};

pub(super) fn section(input: &Input, sweep: &SweepResult) -> (Section, Verdict) {
    let rankings = sweep.rankings();
    let answers = sweep.answers().into_iter().map(|answer| answer.sentence).collect();
    let published = sweep.published_records();
    let plots = rankings.iter().filter_map(|ranking| plot(ranking, &published));
    let group = Group::open("Area against throughput").with(plots).with_tables(sweep.tables());
    let title = input.title("Sweep", None);
    (
        Section { title, answers, facts: facts(sweep, &rankings), groups: vec![group] },
        verdict(sweep),
    )
}

/// Lists what each recommended design saves, what is assumed of the fit, and each cause for which some
/// point is not ranked.
fn facts(sweep: &SweepResult, rankings: &[Ranking<'_>]) -> Vec<Fact> {
    let mut facts: Vec<Fact> =
        rankings.iter().map(|ranking| ("Saving", saving(&ranking.recommended))).collect();
    if let Some(projection) = sweep.first_projection() {
        let reserve = projection.reserve;
        let fit =
            format!("{reserve}% of each resource is left to TaPaSCo and to the router (assumed)");
        facts.push(("Fit", fit));
    }
    for point in &sweep.points {
        let status = point.standing.status;
        let Some(cause) = &point.standing.cause else { continue };
        let fact = ("Not ranked", format!("{status}: {cause}"));
        if status != Status::Ok && !facts.contains(&fact) {
            facts.push(fact);
        }
    }
    facts.extend(sweep.missing_routes().into_iter().map(|why| ("Route", why)));
    facts
}

/// Says how many CPU cores would do the work of a design.
fn saving(recommended: &Candidate<'_>) -> String {
    let projection = recommended.projection;
    let place = format!("on {} at {} MHz", recommended.point.design.platform, projection.mhz);
    if projection.disturbed {
        return format!("{place}, withheld: the host was busy while software was timed");
    }
    let cores_for_software = recommended.ops_per_s() * projection.software_ns.value / NS_PER_S;
    let cores = match projection.host_cores {
        Some(busy) => format!(
            "{} CPU cores net of the {} that call the card",
            significant(cores_for_software - busy.value),
            significant(busy.value)
        ),
        None => format!(
            "{} CPU cores, assuming no limit in the path to memory and no work for the host",
            significant(cores_for_software)
        ),
    };
    format!("{place}, {cores} (modelled)")
}

fn plot(ranking: &Ranking<'_>, published: &[PublishedDesign]) -> Option<Exhibit> {
    let recommended = &ranking.recommended;
    let board = &recommended.point.design.platform;
    let projection = recommended.projection;
    let title = format!("{} on {board}: area against throughput", projection.workload());
    let (mut lines, their_names) = published_marks(published, PublishedDesign::ops_per_s);
    lines.extend(our_lines(ranking, published)?);
    let name = if ranking.meets_budget() { "recommended" } else { "nearest to the budget" };
    let mut names = vec![NamedPoint { point: point_of(recommended), name: name.into() }];
    names.extend(their_names);
    let chart = LineChart {
        frame: Frame { title, sources: sources(recommended, published) },
        x_axis: Axis::logarithmic("LUTs of all instances"),
        y_axis: Axis::logarithmic("operations a second"),
        lines,
        names,
    };
    let choice = match ranking.budget {
        None => "The recommended design is the smallest within 5% of the best throughput.".into(),
        Some(budget) => format!("The recommended design is the fastest within {budget}."),
    };
    let caption = format!(
        "{choice} A point that fails its vectors, is too slow for the clock or does not fit the card is \
         not drawn."
    );
    Exhibit::plot(&format!("pareto-{board}-{}mhz", projection.mhz), &caption, chart)
}

/// Returns a candidate's place in the plot: its LUTs, and its throughput.
fn point_of(candidate: &Candidate<'_>) -> Point {
    (candidate.luts(), candidate.ops_per_s())
}

fn our_lines(ranking: &Ranking<'_>, published: &[PublishedDesign]) -> Option<Vec<Line>> {
    let front: Vec<Point> = ranking.front.iter().map(point_of).collect();
    let mut others: Vec<Point> = ranking.all.iter().map(point_of).collect();
    others.retain(|point| !front.contains(point));

    let our_luts = ranking.all.iter().map(Candidate::luts);
    let published_luts = published.iter().filter_map(|record| Some(record.area.lut?.value));
    let (least_luts, most_luts) = extremes(our_luts.chain(published_luts))?;
    let one_core = NS_PER_S / ranking.recommended.projection.software_ns.value;
    let mut one_core_level = vec![(least_luts, one_core), (most_luts, one_core)];
    if ranking.recommended.projection.disturbed {
        one_core_level.clear();
    }

    let on_front = Stroke::markers(style::BLUE, Marker::Circle).joined(Dash::Solid);
    let rates = ranking.all.iter().map(Candidate::ops_per_s).chain([one_core]);
    let (least_rate, most_rate) = extremes(rates)?;
    // A logarithmic axis has no place for a budget of no LUTs.
    let most_luts_allowed = ranking.budget.and_then(|budget| budget.lut).filter(|&luts| luts > 0.0);
    let limit =
        most_luts_allowed.into_iter().flat_map(|luts| [(luts, least_rate), (luts, most_rate)]);
    Some(vec![
        Line::new("the budget of LUTs", Stroke::line(style::INK, Dash::Dotted), limit),
        Line::new(
            "one CPU core (measured)",
            Stroke::line(style::ORANGE, Dash::Dashed),
            one_core_level,
        ),
        Line::new("other points (modelled)", Stroke::markers(style::GREY, Marker::Dot), others),
        Line::new("the Pareto front (modelled)", on_front, front),
        Line::new("", Stroke::markers(style::INK, Marker::Ring), [point_of(&ranking.recommended)]),
    ])
}

fn sources(recommended: &Candidate<'_>, published: &[PublishedDesign]) -> Vec<String> {
    let Candidate { point, projection, count, .. } = recommended;
    let mut sources = vec![
        format!(
            "modelled: {}, assuming {} MHz, from simulated cycles. LUTs are estimated, by Yosys.",
            point.design.platform, projection.mhz
        ),
        format!("measured: {}. The ring is {} x{count}.", projection.software, projection.setting),
    ];
    if !published.is_empty() {
        let triangles = "published: the triangles. Each is one instance at its own clock, FPGA and \
                         tool, with no link.";
        sources.push(triangles.into());
    }
    sources
}
