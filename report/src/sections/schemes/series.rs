//! Gathers the times of each design, of software and of the paper's cards, over all calls of a page.

use std::collections::BTreeMap;

use pqcha_results::bench::{Benchmark, Measurement};
use pqcha_results::published::call_order;
use pqcha_results::{Board, Figure, Source};

use crate::input::{Input, Inputs};

/// One operation of one scheme. Calls sort as papers list them.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Call {
    order: usize,
    pub name: String,
}

impl Call {
    fn of(way: &Measurement) -> Self {
        Self { order: call_order(&way.scheme, &way.op), name: format!("{} {}", way.scheme, way.op) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Design,
    Software,
    Paper,
}

/// One design, one host's software or one of the paper's cards.
pub(super) struct Series {
    pub name: String,
    pub role: Role,
    /// For a design, the name of the software that has run on its host.
    pub rival: Option<String>,
    pub times: BTreeMap<Call, Times>,
}

/// The nanoseconds of one call.
#[derive(Clone)]
pub(super) struct Times {
    /// The whole call, from the host's side. It is not known of a PE without cycles on a virtual card.
    pub total: Option<Figure>,
    /// The start and the release together. Software has none.
    pub overhead: Option<Figure>,
    /// What to know about these times, or nothing.
    pub remark: String,
}

/// Lists the series: the designs first, then software, and then the paper's cards.
pub(super) fn all(inputs: &Inputs) -> Vec<Series> {
    let mut all = Vec::new();
    for (input, run) in inputs.benchmarks() {
        let name = design_name(inputs, input, run);
        let times = run.cases().filter_map(design_times).collect();
        all.push(Series { name, role: Role::Design, rival: Some(software_name(run)), times });
    }
    for (_, run) in inputs.benchmarks() {
        let name = software_name(run);
        // A disturbed baseline is too slow, and would flatter every design.
        for way in run.cases().map(|case| &case[0]).filter(|way| run.has_sound_baseline(way)) {
            let remark = way.software.clone();
            let times = Times { total: Some(way.software_ns), overhead: None, remark };
            add_if_faster(series_named(&mut all, &name, Role::Software), Call::of(way), times);
        }
    }
    for way in inputs.benchmarks().flat_map(|(_, run)| &run.results) {
        for paper in &way.published {
            let card =
                Board::named(&paper.platform).map_or(paper.platform.as_str(), |board| board.title);
            let overhead = paper.start_ns.zip(paper.release_ns).map(sum);
            let words = [Some(&paper.scheme), paper.caveat.as_ref()];
            let remark = words.into_iter().flatten().cloned().collect::<Vec<_>>().join("; ");
            let series =
                series_named(&mut all, &format!("PQC-HA on the {card}, cold"), Role::Paper);
            series
                .times
                .insert(Call::of(way), Times { total: Some(paper.total_ns), overhead, remark });
        }
    }
    all.retain(|series| !series.times.is_empty());
    all
}

/// Names a design. If several benchmarks have that name, their files tell them apart.
fn design_name(inputs: &Inputs, input: &Input, run: &Benchmark) -> String {
    let mut name = input.design.clone();
    if inputs.benchmarks().filter(|(other, _)| other.design == input.design).count() > 1 {
        name += &format!(" ({})", input.stored.name);
    }
    if run.settings.cold {
        name += ", cold";
    }
    if inputs.has_failed_test(input) {
        name += ", which failed its test";
    }
    name
}

fn software_name(run: &Benchmark) -> String {
    let temperature = if run.settings.cold { "cold" } else { "warm" };
    format!("software on {}, {temperature}", run.host.cpu)
}

/// Takes the times of the way that is nearest to the paper's: the smallest batch, on the fewest PEs.
fn design_times(case: &[Measurement]) -> Option<(Call, Times)> {
    let way = case.iter().min_by_key(|way| (way.batch, way.pes))?;
    let mut remark = way.way();
    if way.no_software_equal {
        remark += ", one key";
    }
    let (total, overhead) = if way.total_ns.source == Source::Measured {
        (Some(way.total_ns), sum((way.start_ns, way.release_ns)))
    } else {
        let for_each = |ns: Figure| Figure::single(ns.value / way.batch as f64, ns.source);
        (way.projected.latency_ns.map(for_each), way.projected.transfer_ns)
    };
    Some((Call::of(way), Times { total, overhead: Some(overhead), remark }))
}

fn sum((first, second): (Figure, Figure)) -> Figure {
    Figure::single(first.value + second.value, first.source)
}

/// Finds the series that has this `name` and `role`, and adds it if there is none yet.
fn series_named<'a>(all: &'a mut Vec<Series>, name: &str, role: Role) -> &'a mut Series {
    let known = all.iter().position(|series| series.role == role && series.name == name);
    let index = known.unwrap_or_else(|| {
        all.push(Series { name: name.into(), role, rival: None, times: BTreeMap::new() });
        all.len() - 1
    });
    &mut all[index]
}

/// Keeps the fastest time of each call, since noise can only slow software down.
fn add_if_faster(series: &mut Series, call: Call, times: Times) {
    let nanoseconds = |times: &Times| times.total.map(|total| total.value);
    if series.times.get(&call).is_none_or(|known| nanoseconds(&times) < nanoseconds(known)) {
        series.times.insert(call, times);
    }
}
