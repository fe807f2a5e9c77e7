//! The section of one call of a core. Its outputs may be secret, so only their names are shown.

use pqcha_results::core_run::CoreRun;
use pqcha_results::{Document, whole};

use crate::input::Input;
use crate::section::{Group, Section, Verdict};

pub(super) fn section(input: &Input, call: &CoreRun) -> (Section, Verdict) {
    let CoreRun { core, function, device, .. } = call;
    let outcome = match call.cycles {
        Some(cycles) => format!("took {} cycles", whole(cycles.value as f64)),
        None => "completed".into(),
    };
    let source = call.cycles.map(|cycles| cycles.source).or(call.source);
    let label = source.map(|source| format!(" ({source})")).unwrap_or_default();
    let mut facts = Vec::new();
    if let Some(simulation) = &call.simulation {
        facts.push(("Simulated", simulation.to_string()));
    }
    let outputs: Vec<_> = call.outputs.iter().map(|(name, _)| name.as_str()).collect();
    if !outputs.is_empty() {
        facts.push(("Outputs", format!("{} (not shown, and not checked)", outputs.join(", "))));
    }
    let section = Section {
        title: input.title("One call", Some(device)),
        answers: vec![format!("On {device}, one call of {function} of {core} {outcome}{label}.")],
        facts,
        groups: vec![Group::open("The call").with_tables(call.tables())],
    };
    (section, Verdict::neutral(format!("{function} {outcome}"), source))
}
