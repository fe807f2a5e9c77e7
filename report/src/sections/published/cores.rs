//! Joins the cycles of each design's `bench` or `kat` with the area of its `synth`.

use pqcha_results::bench::Benchmark;
use pqcha_results::indicators::is_judged_by_mean;
use pqcha_results::kat::KatResult;
use pqcha_results::{AnyDocument, Area, Figure, Simulation};

use crate::input::{Input, Inputs};

/// One of the user's designs, with the cycles of at least one call.
pub(super) struct Core<'a> {
    pub name: String,
    pub area: Option<Area>,
    /// The calls, each once.
    pub calls: Vec<CoreCall<'a>>,
}

pub(super) struct CoreCall<'a> {
    pub scheme: &'a str,
    pub op: &'a str,
    pub cycles: Figure,
    /// How the cycles were counted, in a few words.
    pub conditions: String,
    distance: Distance,
}

/// How far a count is from what papers give, which is one call alone with no stalls. An earlier field
/// outweighs the later ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    has_stalls: bool,
    batch: usize,
    /// A test of vectors has few calls, and only their median.
    is_from_test: bool,
}

impl<'a> Core<'a> {
    pub fn call(&self, scheme: &str, op: &str) -> Option<&CoreCall<'a>> {
        self.calls.iter().find(|call| call.scheme == scheme && call.op == op)
    }
}

/// Lists the designs that have any cycles, in the order in which they were given.
pub(super) fn cores(inputs: &Inputs) -> Vec<Core<'_>> {
    let is_first_of_design = |input: &&Input| {
        inputs.of_same_design(input).next().is_some_and(|first| std::ptr::eq(first, *input))
    };
    let all = inputs.results.iter().filter(is_first_of_design).map(|input| core_of(inputs, input));
    all.filter(|core| !core.calls.is_empty()).collect()
}

fn core_of<'a>(inputs: &'a Inputs, first: &'a Input) -> Core<'a> {
    let mut name = first.design.clone();
    if !first.has_core() {
        name += &format!(" ({})", first.stored.name);
    }
    if inputs.has_failed_test(first) {
        name += ", which failed its test";
    }
    let mut core = Core { name, area: None, calls: Vec::new() };
    let mut counts = Vec::new();
    for input in inputs.of_same_design(first) {
        match &input.stored.document {
            AnyDocument::Bench(run) => counts.extend(benchmark_calls(run)),
            AnyDocument::Kat(kat) => counts.extend(tested_calls(kat)),
            AnyDocument::Synth(synth) => core.area = core.area.or(Some(synth.estimate.area)),
            _ => {}
        }
    }
    counts.sort_by_key(|call| call.distance);
    for call in counts {
        if core.call(call.scheme, call.op).is_none() {
            core.calls.push(call);
        }
    }
    core
}

/// Lists the counts of a benchmark. Those that spread one key's expansion over a batch are left out.
fn benchmark_calls(run: &Benchmark) -> impl Iterator<Item = CoreCall<'_>> {
    run.results.iter().filter(|way| !way.no_software_equal).filter_map(|way| {
        let counted = way.cycles?;
        // Signing repeats itself a random number of times, so papers give its mean.
        let is_mean = is_judged_by_mean(&way.op);
        let cycles = if is_mean { counted.mean() } else { counted.value };
        let (distance, conditions) = describe(run.simulation.as_ref(), way.batch, is_mean, false);
        let cycles = Figure::single(cycles, counted.source);
        Some(CoreCall { scheme: &way.scheme, op: &way.op, cycles, conditions, distance })
    })
}

fn tested_calls(kat: &KatResult) -> impl Iterator<Item = CoreCall<'_>> {
    let batch = kat.way.as_ref().map_or(1, |way| way.batch);
    kat.cycles.iter().flatten().map(move |call| {
        let (distance, conditions) = describe(kat.simulation.as_ref(), batch, false, true);
        let cycles = Figure::single(call.cycles.value, call.cycles.source);
        CoreCall { scheme: &call.scheme, op: &call.op, cycles, conditions, distance }
    })
}

fn describe(
    simulation: Option<&Simulation>,
    batch: usize,
    is_mean: bool,
    is_from_test: bool,
) -> (Distance, String) {
    let mut words = vec![if is_mean { "mean" } else { "median" }.to_owned()];
    if batch > 1 {
        words.push(format!("batches of {batch}"));
    }
    words.extend(simulation.map(Simulation::to_string));
    let has_stalls = simulation.is_some_and(|simulation| simulation.stalls.is_some());
    (Distance { has_stalls, batch, is_from_test }, words.join(", "))
}
