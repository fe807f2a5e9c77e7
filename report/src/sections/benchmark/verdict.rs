//! The verdict of a benchmark: whether the card beats the CPU, and what the leading call costs.

use pqcha_results::bench::{Benchmark, FunctionTiming, Measurement};
use pqcha_results::{Source, counted, microseconds, whole};

use crate::section::{Standing, Verdict};

/// How one case compares with one core of the host.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Faster,
    Slower,
    /// Software has no equal, or the PE's time is not known.
    NotCompared,
    /// The host was disturbed.
    Withheld,
}

pub(super) fn of(run: &Benchmark, leading: Option<&Measurement>) -> Verdict {
    let Some(leading) = leading else {
        let Some(timing) = run.functions.first() else {
            return Verdict::new(Standing::Doubt, "not run", "nothing was timed".into(), None);
        };
        let (cost, source) = cost_of_function(timing);
        return Verdict::neutral(format!("{}: {cost}", timing.function), [source]);
    };
    let (cost, mut sources) = cost_of_call(run, leading);
    let mut finding = format!("{} {}: {cost}", leading.scheme, leading.op);

    let outcomes: Vec<_> = run.cases().map(|case| outcome(run, case)).collect();
    let count = |wanted: Outcome| outcomes.iter().filter(|&&outcome| outcome == wanted).count();
    if count(Outcome::Withheld) > 0 {
        finding += "; the host was disturbed";
        return Verdict::new(Standing::Doubt, "withheld", finding, sources);
    }
    let (standing, word) = match (count(Outcome::Faster), count(Outcome::Slower)) {
        (0, 0) => return Verdict::neutral(finding, sources),
        (0, _) => (Standing::Neutral, "slower than CPU"),
        (_, 0) => (Standing::Pass, "beats a CPU core"),
        _ => (Standing::Neutral, "wins in part"),
    };
    if outcomes.len() > 1 {
        let measure = if run.settings.cold { "faster" } else { "higher throughput" };
        finding +=
            &format!("; {measure} in {} of {} calls", count(Outcome::Faster), outcomes.len());
    } else if let Some(condition) = condition_of_win(run, leading) {
        finding += &condition;
    }
    sources.push(Source::Measured);
    if !run.is_judged_by_measurement(leading) {
        sources.push(Source::Modelled);
    }
    Verdict::new(standing, word, finding, sources)
}

fn outcome(run: &Benchmark, case: &[Measurement]) -> Outcome {
    let first = &case[0];
    if !first.no_software_equal && !run.has_sound_baseline(first) {
        return Outcome::Withheld;
    }
    let is_on_card = run.is_judged_by_measurement(first);
    if first.no_software_equal || (!is_on_card && first.projected.latency_ns.is_none()) {
        return Outcome::NotCompared;
    }
    let wins = |way: &Measurement| match (run.settings.cold, is_on_card) {
        (true, true) => way.speedup.is_some_and(|speedup| speedup.value > 1.0),
        (true, false) => {
            way.projected.latency_ns.is_some_and(|ns| ns.value < way.software_ns.value)
        }
        (false, true) => way.ops_per_s.is_some_and(|rate| rate.value > way.one_core_ops_per_s()),
        (false, false) => run.break_even_of(way).is_some_and(|points| !points.one_core.is_empty()),
    };
    if case.iter().any(wins) { Outcome::Faster } else { Outcome::Slower }
}

/// Says from where the link model has the card win, with the fewest PEs.
fn condition_of_win(run: &Benchmark, way: &Measurement) -> Option<String> {
    let point =
        run.break_even_of(way).filter(|_| !run.is_judged_by_measurement(way))?.one_core.last()?;
    Some(format!("; wins from a batch of {} on {}", point.batch, counted(point.pes?, "PE")))
}

/// Words what `way` takes, with the sources of that.
fn cost_of_call(run: &Benchmark, way: &Measurement) -> (String, Vec<Source>) {
    let batch = if way.batch > 1 { format!(" in batches of {}", way.batch) } else { String::new() };
    if way.total_ns.source == Source::Measured {
        return (format!("{} µs{batch}", microseconds(way.total_ns.value)), vec![Source::Measured]);
    }
    let mhz = run.projected_mhz;
    if let Some(cycles) = way.cycles {
        let time = microseconds(run.at_clock(cycles.value).value);
        let cost = format!("{} cycles{batch}, {time} µs at {mhz} MHz", whole(cycles.value));
        return (cost, vec![cycles.source, Source::Modelled]);
    }
    let overhead = way.projected.overhead_ns;
    let cost =
        format!("{} µs of overhead{batch} on {}", microseconds(overhead.value), run.link.name);
    (cost, vec![overhead.source])
}

/// Words what a hash or a lone block takes, with the source of that.
pub(super) fn cost_of_function(timing: &FunctionTiming) -> (String, Source) {
    match timing.cycles {
        Some(cycles) => (format!("{} cycles", whole(cycles.value)), cycles.source),
        None => (format!("{} µs", microseconds(timing.total_ns.value)), timing.total_ns.source),
    }
}
