//! The overview across schemes and levels: every design beside software and the paper's cards, as in
//! Figures 5 and 6 of PQC-HA.
//!
//! `series` gathers the times, and this file shows them.

mod series;

use std::collections::BTreeSet;

use pqcha_results::published::pqc_ha::TIMES_REFERENCE;
use pqcha_results::units::NS_PER_US;
use pqcha_results::{Cell, Figure, Source, Table, counted};

use self::series::{Call, Role, Series, Times};
use crate::chart::style::Fill;
use crate::chart::{Axis, Bar, BarChart, Frame, Row, Segment};
use crate::exhibit::{Exhibit, source_labels};
use crate::input::Inputs;
use crate::section::{Group, Section};

/// The fills that the series of each role take in turn.
const DESIGN_FILLS: [Fill; 5] = [Fill::BLUE, Fill::SKY, Fill::GREEN, Fill::PURPLE, Fill::INK];
const SOFTWARE_FILLS: [Fill; 2] = [Fill::ORANGE, Fill::RED];
const PAPER_FILLS: [Fill; 2] = [Fill::GREY, Fill::WHITE];

/// One of the two plots.
struct Comparison {
    name: &'static str,
    title: &'static str,
    caption: &'static str,
    axis: Axis,
    /// Picks the figure that a bar shows.
    figure: fn(Role, &Times) -> Option<Figure>,
}

const COMPARISONS: [Comparison; 2] = [
    Comparison {
        name: "schemes-time",
        title: "Time of one call",
        caption: "Start, wait and release of one operation on one PE, against software, as in Figure 5 \
                  of PQC-HA. The bars of a call stand in the order of the legend.",
        axis: Axis::logarithmic("microseconds"),
        figure: |_, times| times.total,
    },
    Comparison {
        name: "schemes-overhead",
        title: "Start and release, against the whole call in software",
        caption: "What a call costs in transfers before the PE has computed anything, as in Figure 6 of \
                  PQC-HA. Where that exceeds software's bar, no PE can win one call at a time.",
        axis: Axis::linear("microseconds"),
        figure: |role, times| if role == Role::Software { times.total } else { times.overhead },
    },
];

/// Makes the section, if the benchmarks have more than one call or design to compare.
pub(super) fn section(inputs: &Inputs) -> Option<Section> {
    let all = series::all(inputs);
    let designs = || all.iter().filter(|series| series.role == Role::Design);
    if designs().map(|series| series.times.len()).sum::<usize>() < 2 {
        return None;
    }
    let calls: BTreeSet<&Call> = designs().flat_map(|series| series.times.keys()).collect();
    let sources = sources(inputs, &all);
    let plots = COMPARISONS.iter().filter_map(|plot| plot.draw(&all, &calls, &sources));

    let mut facts = Vec::new();
    for (input, run) in inputs.benchmarks() {
        if run.results.iter().any(|way| !run.has_sound_baseline(way)) {
            let name = &input.stored.name;
            facts
                .push(("Left out", format!("the times of software in {name} that were disturbed")));
        }
    }
    Some(Section {
        title: "Across schemes and levels".into(),
        answers: designs().map(|design| answer(design, &all)).collect(),
        facts,
        groups: vec![
            Group::open("Plots").with(plots),
            Group::closed("Table").with(table(&all, &calls)),
        ],
    })
}

/// Compares `design`, and its transfers alone, with its host's software.
fn answer(design: &Series, all: &[Series]) -> String {
    let software = all.iter().find(|series| Some(&series.name) == design.rival.as_ref());
    let mut compared = 0;
    let mut faster = 0;
    let mut hopeless = 0;
    let mut sources = vec![Source::Measured];
    for (call, times) in &design.times {
        let Some(rival) = software.and_then(|software| software.times.get(call)?.total) else {
            continue;
        };
        compared += 1;
        faster += usize::from(times.total.is_some_and(|total| total.value < rival.value));
        hopeless +=
            usize::from(times.overhead.is_some_and(|overhead| overhead.value >= rival.value));
        sources.extend(times.overhead.map(|overhead| overhead.source));
    }
    let name = &design.name;
    if compared == 0 {
        return format!("{name}: there is no undisturbed time of software to compare with.");
    }
    let calls = counted(compared, "operation");
    let whole_call = if design.times.values().all(|times| times.total.is_some()) {
        format!("the whole call is faster than software in {faster}")
    } else {
        "the PE's own time is not known".into()
    };
    format!(
        "{name}, in {calls} on one PE with no overlap: {whole_call}, and start and release alone take \
         longer than software in {hopeless} ({}).",
        source_labels(&sources)
    )
}

/// Writes the lines below both plots.
fn sources(inputs: &Inputs, all: &[Series]) -> Vec<String> {
    let mut assumptions = BTreeSet::new();
    for (_, run) in inputs.benchmarks() {
        if run.results.iter().any(|way| way.total_ns.source != Source::Measured) {
            assumptions.insert(run.assumptions());
        }
    }
    let mut lines =
        vec!["measured: medians; software is the fastest library on one core.".to_owned()];
    lines.extend(assumptions.iter().map(|assumptions| format!("modelled: {assumptions}.")));
    if all.iter().any(|series| series.role == Role::Paper) {
        lines.push(format!(
            "published: {TIMES_REFERENCE}; means, on round-3 PEs of the same level."
        ));
    }
    lines
}

/// Gives each series its fill.
fn with_fills(all: &[Series]) -> Vec<(&Series, Fill)> {
    let of_role = |role: Role, fills: &'static [Fill]| {
        all.iter().filter(move |series| series.role == role).zip(fills.iter().copied().cycle())
    };
    let designs = of_role(Role::Design, &DESIGN_FILLS);
    designs
        .chain(of_role(Role::Software, &SOFTWARE_FILLS))
        .chain(of_role(Role::Paper, &PAPER_FILLS))
        .collect()
}

impl Comparison {
    fn draw(&self, all: &[Series], calls: &BTreeSet<&Call>, sources: &[String]) -> Option<Exhibit> {
        let filled = with_fills(all);
        let figure_of =
            |series: &Series, call: &Call| (self.figure)(series.role, series.times.get(call)?);
        let mut rows = Vec::new();
        for &call in calls {
            let lane = |&(series, fill): &(&Series, Fill)| {
                Some((figure_of(series, call)?.value / NS_PER_US, fill))
            };
            let lanes: Vec<_> = filled.iter().filter_map(lane).collect();
            if !lanes.is_empty() {
                rows.push(Row::single(&call.name, Bar::new(Segment::group(&lanes), "")));
            }
        }
        let entry = |&(series, fill): &(&Series, Fill)| {
            let figure = calls.iter().find_map(|call| figure_of(series, call))?;
            Some((format!("{} ({})", series.name, figure.source), fill))
        };
        let chart = BarChart {
            frame: Frame { title: self.title.into(), sources: sources.into() },
            legend: filled.iter().filter_map(entry).collect(),
            panels: vec![self.axis],
            rows,
        };
        Exhibit::plot(self.name, self.caption, chart)
    }
}

/// Lists the figure behind every bar.
fn table(all: &[Series], calls: &BTreeSet<&Call>) -> Option<Exhibit> {
    let mut rows = Vec::new();
    for &call in calls {
        for series in all {
            let Some(times) = series.times.get(call) else { continue };
            rows.push([
                ("Call", Cell::text(&call.name)),
                ("Design", Cell::text(&series.name)),
                ("Whole call, us", Cell::microseconds(times.total)),
                ("Start and release, us", Cell::microseconds(times.overhead)),
                ("Source", Cell::optional_text(times.total.or(times.overhead).map(|ns| ns.source))),
                ("Remark", Cell::text(&times.remark)),
            ]);
        }
    }
    let caption =
        "Each design in its smallest batch. Launch and interrupt count as waiting, as in PQC-HA.";
    Exhibit::table(
        "schemes",
        "One call, across schemes and levels",
        caption,
        Table::from_rows(rows),
    )
}
