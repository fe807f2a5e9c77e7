//! Ranks designs by the time of their calls, by their LUTs, and by the product of both.

use pqcha_results::bench::{Benchmark, Measurement};
use pqcha_results::comparison::{Place, Ranked, Ranking};
use pqcha_results::indicators::is_judged_by_mean;
use pqcha_results::units::{ASSUMED_MHZ, NS_PER_US, cycles_to_ns};
use pqcha_results::{AnyDocument, Area, Figure, Source};

use super::design::Design;

const US_PER_MS: f64 = 1e3;

/// The time of one call of one design.
struct CallTime {
    /// The scheme's name, or that of a function which has none.
    scheme: String,
    op: String,
    batch: usize,
    time_us: Figure,
    /// The clock that the time is computed for. A time that a card has taken has none.
    mhz: Option<f64>,
}

impl CallTime {
    fn from_cycles(scheme: &str, op: &str, batch: usize, cycles: f64, mhz: f64) -> Self {
        let time_us = Figure::modelled(cycles_to_ns(cycles, mhz) / NS_PER_US);
        Self { scheme: scheme.into(), op: op.into(), batch, time_us, mhz: Some(mhz) }
    }

    fn is_same_call(&self, other: &Self) -> bool {
        self.scheme == other.scheme && self.op == other.op && self.batch == other.batch
    }
}

/// What the ranking knows of one design.
struct Entrant<'a> {
    name: &'a str,
    times: Vec<CallTime>,
    area: Option<Area>,
    has_failed: bool,
}

/// Makes a ranking for each scheme and batch size that at least two designs have been timed in, or else
/// one by area. Two designs are ranked only if a product is known, since their rows say the rest.
pub(super) fn all(designs: &[Design<'_>]) -> Vec<Ranking> {
    let entrants: Vec<_> = designs.iter().map(entrant).collect();
    let mut workloads: Vec<(&str, usize)> = Vec::new();
    for time in entrants.iter().flat_map(|entrant| &entrant.times) {
        if !workloads.contains(&(&time.scheme, time.batch)) {
            workloads.push((&time.scheme, time.batch));
        }
    }

    let mut rankings = Vec::new();
    for (scheme, batch) in workloads {
        let calls = shared_calls(&entrants, scheme, batch);
        if !calls.is_empty() {
            rankings.push(ranking(&entrants, &calls));
        }
    }
    if rankings.is_empty() && entrants.iter().filter(|entrant| entrant.area.is_some()).count() > 1 {
        rankings.push(ranking(&entrants, &[]));
    }
    if designs.len() == 2 {
        rankings.retain(|ranking| ranking.places.iter().all(|place| place.lut_ms.is_some()));
    }
    rankings
}

fn entrant<'a>(design: &'a Design<'_>) -> Entrant<'a> {
    let mut entrant =
        Entrant { name: &design.name, times: Vec::new(), area: None, has_failed: false };
    let mut times_of_tests = Vec::new();
    for document in design.documents() {
        match document {
            AnyDocument::Bench(run) => entrant.times.extend(times_of(run)),
            AnyDocument::Synth(synthesis) => {
                entrant.area.get_or_insert(synthesis.estimate.area);
            }
            AnyDocument::Kat(kat) => {
                entrant.has_failed |= kat.has_failed();
                let batch = kat.way.as_ref().map_or(1, |way| way.batch);
                // A test gives medians, and signing is ranked by its mean.
                for call in kat.cycles.iter().flatten().filter(|call| !is_judged_by_mean(&call.op))
                {
                    let cycles = call.cycles.value;
                    times_of_tests.push(CallTime::from_cycles(
                        &call.scheme,
                        &call.op,
                        batch,
                        cycles,
                        ASSUMED_MHZ,
                    ));
                }
            }
            _ => {}
        }
    }
    if entrant.times.is_empty() {
        entrant.times = times_of_tests;
    }
    // The area of one state of a core says nothing beside the time of another.
    if design.mixed_core().is_some() {
        entrant.area = None;
    }
    entrant
}

/// Lists the times of warm calls under changing keys. Those of a virtual card say nothing of hardware.
fn times_of(run: &Benchmark) -> Vec<CallTime> {
    if run.settings.cold || run.settings.same_key {
        return Vec::new();
    }
    let mut times: Vec<_> = run.results.iter().filter_map(|way| time_of(run, way)).collect();
    for timing in &run.functions {
        if let Some(cycles) = timing.cycles {
            times.push(CallTime::from_cycles(
                &timing.function,
                "",
                1,
                cycles.value,
                run.projected_mhz,
            ));
        }
    }
    times
}

fn time_of(run: &Benchmark, way: &Measurement) -> Option<CallTime> {
    let typical =
        |figure: Figure| if is_judged_by_mean(&way.op) { figure.mean() } else { figure.value };
    if let Some(cycles) = way.cycles {
        let mhz = run.projected_mhz;
        return Some(CallTime::from_cycles(&way.scheme, &way.op, way.batch, typical(cycles), mhz));
    }
    // The wait is the PE's share of a call, as its cycles are.
    (way.wait_ns.source == Source::Measured).then(|| CallTime {
        scheme: way.scheme.clone(),
        op: way.op.clone(),
        batch: way.batch,
        time_us: Figure::single(typical(way.wait_ns) / NS_PER_US, Source::Measured),
        mhz: run.clock_mhz,
    })
}

/// Lists the calls of `scheme` in batches of `batch` that every design has which has any of them. There
/// are none unless that is at least two designs.
fn shared_calls<'a>(entrants: &'a [Entrant<'_>], scheme: &str, batch: usize) -> Vec<&'a CallTime> {
    let is_of_workload = |time: &&CallTime| time.scheme == scheme && time.batch == batch;
    let timed: Vec<_> = entrants
        .iter()
        .filter(|entrant| entrant.times.iter().any(|time| is_of_workload(&time)))
        .collect();
    let [first, _, ..] = timed.as_slice() else { return Vec::new() };

    let mut calls: Vec<&CallTime> = Vec::new();
    for call in first.times.iter().filter(is_of_workload) {
        let is_shared = timed.iter().all(|entrant| entrant.time_for(call).is_some());
        if is_shared && !calls.iter().any(|known| known.is_same_call(call)) {
            calls.push(call);
        }
    }
    calls
}

impl Entrant<'_> {
    fn time_for(&self, call: &CallTime) -> Option<&CallTime> {
        self.times.iter().find(|time| time.is_same_call(call))
    }

    /// Gives the design its place for one of each of `calls`, with no ranks yet.
    fn place(&self, calls: &[&CallTime]) -> Place {
        let times: Vec<_> = calls.iter().filter_map(|call| self.time_for(call)).collect();
        let total_us: f64 = times.iter().map(|time| time.time_us.value).sum();
        let time_us = times.first().map(|first| Figure::single(total_us, first.time_us.source));
        let lut = self.area.map(|area| area.lut);
        let lut_ms = time_us
            .zip(lut)
            .map(|(time, lut)| Figure::modelled(lut.value * time.value / US_PER_MS));
        let unranked = |figure| Ranked { figure, rank: None };
        Place {
            design: self.name.into(),
            has_failed: self.has_failed,
            mhz: times.first().and_then(|first| first.mhz),
            time_us: time_us.map(unranked),
            lut: lut.map(unranked),
            dsp: self.area.map(|area| area.dsp),
            bram36: self.area.map(|area| area.bram36),
            lut_ms: lut_ms.map(unranked),
        }
    }
}

fn ranking(entrants: &[Entrant<'_>], calls: &[&CallTime]) -> Ranking {
    let mut places: Vec<_> = entrants.iter().map(|entrant| entrant.place(calls)).collect();
    rank_by(&mut places, |place| &mut place.time_us);
    rank_by(&mut places, |place| &mut place.lut);
    rank_by(&mut places, |place| &mut place.lut_ms);
    let rank = |ranked: Option<Ranked>| ranked.and_then(|ranked| ranked.rank).unwrap_or(usize::MAX);
    places.sort_by_key(|place| (rank(place.lut_ms), rank(place.time_us), rank(place.lut)));
    Ranking { calls: describe(calls), places }
}

/// Gives each design that has passed and has the `measure` its rank by that.
fn rank_by(places: &mut [Place], measure: fn(&mut Place) -> &mut Option<Ranked>) {
    let passing = places.iter_mut().filter(|place| !place.has_failed);
    let mut contenders: Vec<&mut Ranked> =
        passing.filter_map(|place| measure(place).as_mut()).collect();
    let values: Vec<f64> = contenders.iter().map(|ranked| ranked.figure.value).collect();
    for ranked in &mut contenders {
        let better_designs = values.iter().filter(|value| **value < ranked.figure.value).count();
        ranked.rank = Some(better_designs + 1);
    }
}

/// Names the calls, such as `ml-kem-768 keygen + encaps, batch 64`.
fn describe(calls: &[&CallTime]) -> String {
    let Some(first) = calls.first() else { return String::new() };
    let ops: Vec<&str> = calls.iter().map(|call| call.op.as_str()).collect();
    let text = format!("{} {}", first.scheme, ops.join(" + ")).trim_end().to_owned();
    if first.batch > 1 { format!("{text}, batch {}", first.batch) } else { text }
}
