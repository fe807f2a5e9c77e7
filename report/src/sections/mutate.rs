//! The section of a mutation campaign: how many planted faults the checks catch.

use pqcha_results::mutate::MutateResult;
use pqcha_results::{Document, counted};

use crate::input::Input;
use crate::section::{Group, Section, Standing, Verdict};

pub(super) fn section(input: &Input, result: &MutateResult) -> (Section, Verdict) {
    let MutateResult { caught, equivalent, source, .. } = result;
    let planted = counted(result.mutants, "mutant");
    let surviving = result.survivors.len();
    let slower = result.cycles_only.len();
    let mut answer = format!(
        "Of {planted} of {}, the default run of kat catches {caught}. Of the others, {equivalent} are \
         proved equivalent, {slower} change only the cycles, and {surviving} survive ({source}).",
        result.core
    );
    if let Some(longer) = result.longer_run {
        answer += &format!(" The longer run catches {} more.", longer.caught);
    }
    let section = Section {
        title: input.title("Mutation test", None),
        answers: vec![answer],
        facts: vec![
            ("Tested", result.tested.join(", ")),
            ("Mutants", format!("picked by {}, with seed {}", result.tool, result.seed)),
        ],
        groups: vec![Group::open("Mutants").with_tables(result.tables())],
    };
    // A survivor is no fault of the core, but shows where its tests would miss one.
    let (standing, word) = match (surviving + slower, caught) {
        (0, 0) => (Standing::Doubt, "none caught"),
        (0, _) => (Standing::Pass, "all caught"),
        _ => (Standing::Doubt, "survivors"),
    };
    let finding = format!("{caught} of {planted} caught, {} not", surviving + slower);
    (section, Verdict::new(standing, word, finding, [*source]))
}
