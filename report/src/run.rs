//! The section of a benchmark.

use pqcha_results::bench::{Benchmark, Measurement};
use pqcha_results::published::MOST_QUOTED_CALL;
use pqcha_results::{Document, Source, counted};

use crate::part::{Group, Section};
use crate::{throughput, times};

/// Lower is more telling: a card's own clock, then cycles, then a ceiling alone.
pub(crate) fn rank(run: &Benchmark) -> (bool, bool, bool) {
    let any = |is: fn(&Measurement) -> bool| run.results.iter().any(is);
    let is_physical = any(|it| it.total_ns.source == Source::Measured);
    (
        run.settings.cold || any(|it| it.no_software_equal),
        !is_physical,
        !any(|it| it.projected.latency_ns.is_some()),
    )
}

pub(crate) fn section(name: &str, run: &Benchmark) -> Section {
    let mut cases: Vec<_> = run.cases().collect();
    // Of many, the call that most people ask about leads.
    let (scheme, op) = MOST_QUOTED_CALL;
    let lead = cases.iter().find(|case| case[0].scheme == scheme.name() && case[0].op == op.name());
    let lead = lead.or(cases.first()).map(|it| (&it[0].scheme, &it[0].op));
    let plots = |cases: &[&[Measurement]]| {
        let scheme = &cases[0][0].scheme;
        let rates = cases.iter().map(|case| throughput::plot(run, case));
        let times =
            [times::against_software, times::overhead, times::latency].map(|it| it(run, cases));
        Group::new(scheme, lead.is_some_and(|it| it.0 == scheme), rates.chain(times))
    };
    let mut groups: Vec<_> = cases.chunk_by(|a, b| a[0].scheme == b[0].scheme).map(plots).collect();
    groups.push(Group::new("Tables", cases.len() <= 3, []).with_tables(run.tables()));
    cases.sort_by_key(|it| Some((&it[0].scheme, &it[0].op)) != lead);
    Section {
        title: format!("Benchmark on {}: {name}", run.device),
        answers: cases.iter().map(|case| run.answer(case)).collect(),
        facts: facts(run),
        groups,
    }
}

fn facts(run: &Benchmark) -> Vec<(&'static str, String)> {
    let (host, method) = (&run.host, &run.settings);
    let calls = if method.cold { "cold: each the first of a process" } else { "warm" };
    let keys = if method.same_key { "one key" } else { "changing keys" };
    let commit = run.commit.as_ref().map(|it| format!(", commit {it}")).unwrap_or_default();
    let mut facts = vec![
        (
            "Host",
            format!("{}: {}, {}, {}", host.name, host.cpu, counted(host.cores, "core"), host.os),
        ),
        ("Calls", format!("{calls}; {keys}; seed {}", method.seed)),
        ("pqcha", format!("{}{commit}", run.version)),
        ("Modelled", run.assumptions()),
    ];
    facts.extend(run.simulation.as_ref().map(|it| ("Simulated", it.to_string())));
    facts.extend(run.link.origins(method.cold).iter().map(|it| ("Link", it.to_string())));
    facts.extend(run.notes.iter().map(|note| ("Note", note.clone())));
    facts
}
