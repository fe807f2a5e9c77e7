//! The section of a benchmark.
//!
//! A *case* is the measurements of one operation of one scheme, in all its ways to call, and is never
//! empty. `throughput` makes one plot for each case, and `times` three for each scheme. `sources`
//! writes the lines below all of them, and `verdict` the row for the table of verdicts.
//! The folder uses the charts and the parts of a section.

mod sources;
mod throughput;
mod times;
mod verdict;

use pqcha_results::bench::{Benchmark, Measurement};
use pqcha_results::published::MOST_QUOTED_CALL;
use pqcha_results::{Document, Source, counted};

use crate::exhibit::Exhibit;
use crate::input::Input;
use crate::section::{Fact, Group, Section, Verdict};

/// The tables of a benchmark are open at first if it has at most so many cases.
const MOST_CASES_FOR_OPEN_TABLES: usize = 3;

/// The key by which benchmarks are sorted on the page. Those that say most about a card against the
/// CPU come first. Each field moves a benchmark down, and an earlier field outweighs the later ones.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    /// The calls are cold, or the PE expands one key for a whole batch, which no baseline does.
    is_special_case: bool,
    /// No time comes from a physical card.
    lacks_measured_times: bool,
    /// No cycles are known, so the projection is only a ceiling.
    lacks_cycles: bool,
}

impl Rank {
    pub fn of(run: &Benchmark) -> Self {
        let any = |holds: fn(&Measurement) -> bool| run.results.iter().any(holds);
        Self {
            is_special_case: run.settings.cold || any(|result| result.no_software_equal),
            lacks_measured_times: !any(|result| result.total_ns.source == Source::Measured),
            lacks_cycles: !any(|result| result.projected.latency_ns.is_some()),
        }
    }
}

pub(super) fn section(input: &Input, run: &Benchmark) -> (Section, Verdict) {
    let mut cases: Vec<&[Measurement]> = run.cases().collect();
    let leading = leading_call(&cases);

    let mut groups = Vec::new();
    for cases_of_scheme in cases.chunk_by(|a, b| a[0].scheme == b[0].scheme) {
        let scheme = &cases_of_scheme[0][0].scheme;
        let is_leading = leading.is_some_and(|leading| leading.scheme == *scheme);
        groups.push(Group::open_if(scheme, is_leading).with(plots(run, cases_of_scheme)));
    }
    let has_few_cases = cases.len() <= MOST_CASES_FOR_OPEN_TABLES;
    groups.push(Group::open_if("Tables", has_few_cases).with_tables(run.tables()));

    // The answer for the leading call comes first, and the others keep their order.
    cases.sort_by_key(|case| !leading.is_some_and(|leading| leading.is_same_call(&case[0])));
    let section = Section {
        title: input.title("Benchmark", Some(&run.device)),
        answers: answers(run, &cases),
        facts: facts(input, run),
        groups,
    };
    (section, verdict::of(run, leading))
}

/// Gives the verdict over several `cases`, then the answer for each, and then for each hash or lone block.
fn answers(run: &Benchmark, cases: &[&[Measurement]]) -> Vec<String> {
    let of_functions = run.functions.iter().map(|timing| {
        let (cost, source) = verdict::cost_of_function(timing);
        format!("One call of {} takes {cost} ({source}).", timing.function)
    });
    let over_all = run.verdict().filter(|_| cases.len() > 1);
    let of_cases = cases.iter().map(|case| run.answer(case));
    over_all.into_iter().chain(of_cases).chain(of_functions).collect()
}

/// Finds a measurement of the call that leads the section: the most quoted call, or else the first.
fn leading_call<'a>(cases: &[&'a [Measurement]]) -> Option<&'a Measurement> {
    let (scheme, op) = MOST_QUOTED_CALL;
    let most_quoted =
        cases.iter().find(|case| case[0].scheme == scheme.name() && case[0].op == op.name());
    most_quoted.or(cases.first())?.first()
}

/// Makes the plots for the `cases` of one scheme.
fn plots(run: &Benchmark, cases: &[&[Measurement]]) -> Vec<Exhibit> {
    let mut plots: Vec<_> = cases.iter().filter_map(|case| throughput::plot(run, case)).collect();
    plots.extend(times::plots(run, cases));
    plots
}

fn facts(input: &Input, run: &Benchmark) -> Vec<Fact> {
    let host = &run.host;
    let method = &run.settings;
    let cores = counted(host.cores, "core");
    let calls = if method.cold { "cold: each the first of a process" } else { "warm" };
    let keys = if method.same_key { "one key" } else { "changing keys" };
    let mut facts = vec![
        ("Host", format!("{}: {}, {cores}, {}", host.name, host.cpu, host.os)),
        ("Calls", format!("{calls}; {keys}; seed {}", method.seed)),
        ("Modelled", run.assumptions()),
    ];
    if input.stored.provenance.is_none() {
        let commit = run.commit.as_ref().map(|commit| format!(", commit {commit}"));
        facts.push(("Tools", format!("pqcha {}{}", run.version, commit.unwrap_or_default())));
    }
    if let Some(simulation) = &run.simulation {
        facts.push(("Simulated", simulation.to_string()));
    }
    for origin in run.link.origins(method.cold) {
        facts.push(("Link", origin.to_string()));
    }
    for warning in run.all_warnings() {
        facts.push(("Warning", warning));
    }
    for note in &run.notes {
        facts.push(("Note", note.clone()));
    }
    facts
}
