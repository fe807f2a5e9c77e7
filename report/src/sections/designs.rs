//! The overview that sets the designs of a page side by side, and the section of a stored comparison.

use pqcha_results::comparison::Comparison;
use pqcha_results::{AnyDocument, Document};

use crate::compare;
use crate::input::{Input, Inputs};
use crate::section::{Group, Section, Standing, Verdict};

pub(super) const TITLE: &str = "Designs side by side";

/// Makes the overview, if the page has results of at least two designs that can be compared.
pub(super) fn overview(inputs: &Inputs) -> Option<Section> {
    let of_a_core = inputs.results.iter().filter(|input| is_of_one_core(input));
    let comparison = compare::among(of_a_core.map(|input| &input.stored))?;
    Some(with_tables(TITLE.into(), &comparison))
}

/// Tells whether the result is a test or a measurement of a core that it names.
fn is_of_one_core(input: &Input) -> bool {
    let is_about_a_core = matches!(
        input.stored.document,
        AnyDocument::Bench(_)
            | AnyDocument::Synth(_)
            | AnyDocument::Kat(_)
            | AnyDocument::Leak(_)
            | AnyDocument::Mutate(_)
    );
    is_about_a_core && input.has_core()
}

pub(super) fn section(input: &Input, comparison: &Comparison) -> (Section, Verdict) {
    let names: Vec<&str> = comparison.designs.iter().map(|design| design.name.as_str()).collect();
    let finding = names.join(" against ");
    let figures = comparison.figures.iter().flat_map(|row| row.values.iter().flatten());
    let sources = figures.map(|figure| figure.source);
    let verdict = match comparison.fail_over {
        None => Verdict::neutral(finding, sources),
        Some(_) if comparison.has_failed() => {
            Verdict::new(Standing::Failure, "regression", finding, sources)
        }
        Some(_) => Verdict::new(Standing::Pass, "no regression", finding, sources),
    };
    (with_tables(input.title("Comparison", None), comparison), verdict)
}

fn with_tables(title: String, comparison: &Comparison) -> Section {
    let mut facts = Vec::new();
    for regression in &comparison.regressions {
        facts.push(("Regression", format!("{}: {}", regression.design, regression.message)));
    }
    facts.extend(comparison.warnings.iter().map(|warning| ("Warning", warning.clone())));
    Section {
        title,
        answers: vec![comparison.answer()],
        facts,
        groups: vec![Group::open("Tables").with_tables(comparison.tables())],
    }
}
