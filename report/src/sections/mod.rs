//! Makes the sections of a page, and puts them in their order.
//!
//! Most modules are for one kind of result, and give its section and its verdict. `designs`, `schemes`
//! and `published` have overviews, which set several results side by side. To add either, write a module and
//! name it in this file. The folder uses the charts, the comparisons, the parts of a section and the inputs.

mod benchmark;
mod built_sweep;
mod core_run;
mod designs;
mod hls;
mod hybrid;
mod kat;
mod leak;
mod link;
mod mutate;
mod partition;
mod projected_sweep;
mod published;
mod schemes;
mod status;
mod sweep_verdict;
mod synth;
mod trace;

use pqcha_results::AnyDocument;

use crate::input::{Input, Inputs};
use crate::section::{Group, Section, Standing, Verdict};

/// The kinds of result, the most telling first. Any other kind comes last.
const ORDER: [&str; 10] =
    ["compare", "bench", "sweep", "partition", "hybrid", "leak", "kat", "synth", "mutate", "hls"];

/// A section, with the result that it is about and that result's verdict. An overview has neither.
pub(crate) struct Entry<'a> {
    pub section: Section,
    pub result: Option<(&'a Input, Verdict)>,
}

/// Makes the sections of a page: those of failures, then the overviews, then all others.
pub(crate) fn all(inputs: &Inputs) -> Vec<Entry<'_>> {
    let mut results = Vec::from_iter(&inputs.results);
    results.sort_by_key(|input| {
        let kind = input.stored.document.kind();
        let place = ORDER.iter().position(|&known| known == kind).unwrap_or(ORDER.len());
        (place, input.benchmark().map(benchmark::Rank::of))
    });
    let (mut entries, others): (Vec<_>, Vec<_>) =
        results.into_iter().map(entry_of).partition(Entry::is_failure);
    // A wrong answer comes before every other failure, since no figure of its device can be trusted.
    entries.sort_by_key(|entry| !entry.is_known_answer_test());
    entries.extend(overviews(inputs).map(|section| Entry { section, result: None }));
    entries.extend(others);
    for entry in &mut entries {
        entry.section.make_printable();
    }
    entries
}

/// Makes those sections across results for which the page has the inputs.
fn overviews(inputs: &Inputs) -> impl Iterator<Item = Section> {
    [designs::overview(inputs), schemes::section(inputs), published::section(inputs)]
        .into_iter()
        .flatten()
}

fn entry_of(input: &Input) -> Entry<'_> {
    let (mut section, verdict) = match &input.stored.document {
        AnyDocument::Bench(run) => benchmark::section(input, run),
        AnyDocument::Sweep(sweep) if sweep.is_projected() => projected_sweep::section(input, sweep),
        AnyDocument::Sweep(sweep) => built_sweep::section(input, sweep),
        AnyDocument::Kat(kat) => kat::section(input, kat),
        AnyDocument::Partition(cuts) => partition::section(input, cuts),
        AnyDocument::Hybrid(hybrid) => hybrid::section(input, hybrid),
        AnyDocument::Link(file) => link::section(input, file),
        AnyDocument::Synth(synth) => synth::section(input, synth),
        AnyDocument::Hls(hls) => hls::section(input, hls),
        AnyDocument::Status(status) => status::section(input, status),
        AnyDocument::CoreRun(call) => core_run::section(input, call),
        AnyDocument::Trace(trace) => trace::section(input, trace),
        AnyDocument::Mutate(mutants) => mutate::section(input, mutants),
        AnyDocument::Leak(leak) => leak::section(input, leak),
        AnyDocument::Compare(comparison) => designs::section(input, comparison),
        other => tables_alone(input, other),
    };
    section.facts.splice(..0, input.facts());
    for exhibit in section.exhibits_mut() {
        exhibit.assume_sources(&verdict.sources);
        if input.has_core() {
            exhibit.name_design(&input.design);
        }
    }
    Entry { section, result: Some((input, verdict)) }
}

/// Makes the section of a kind that has no module here.
fn tables_alone(input: &Input, document: &AnyDocument) -> (Section, Verdict) {
    let finding = format!("a result of the kind `{}`", document.kind());
    let section = Section {
        title: input.title("Result", None),
        answers: vec![format!("{} is {finding}.", input.stored.name)],
        facts: Vec::new(),
        groups: vec![Group::open("Tables").with_tables(document.tables())],
    };
    (section, Verdict::neutral(finding, None))
}

impl Entry<'_> {
    /// Returns the answer, if this is the overview that sets designs side by side.
    pub fn answer_of_comparison(&self) -> Option<&String> {
        let is_comparison = self.result.is_none() && self.section.title == designs::TITLE;
        self.section.answers.first().filter(|_| is_comparison)
    }

    fn is_failure(&self) -> bool {
        self.result.as_ref().is_some_and(|(_, verdict)| verdict.standing == Standing::Failure)
    }

    fn is_known_answer_test(&self) -> bool {
        let document = self.result.as_ref().map(|(input, _)| &input.stored.document);
        matches!(document, Some(AnyDocument::Kat(_)))
    }
}
