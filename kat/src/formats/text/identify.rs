//! Tells a file's scheme and revision from its first records. Headers and names tell nothing: sizes
//! pick the parameter set, and the revision is the one whose model agrees with most fields.

use std::cmp::Reverse;

use pqcha_runtime::{Op, Scheme};
use pqcha_software::schemes;
use pqcha_system::Hint;
use rayon::prelude::*;

use super::layout::{Layout, Reading};
use crate::formats::entry::Entry;
use crate::plan::FileChoices;
use crate::problem::Problem;
use crate::record::{Answer, Step};

/// Finds the reading of `entries`, which are the first records of a file or section.
pub(super) fn identify(
    layout: &Layout,
    entries: &[Entry],
    choices: &FileChoices,
) -> Result<Reading, Problem> {
    let first = &entries[0];
    if layout.is_request(first) {
        return reading_of_request(layout, first, choices);
    }
    let models = schemes::all().filter(|model| model.shape().has(layout.op));
    let readings: Vec<_> =
        models.flat_map(|model| (layout.readings)(first, Reading::new(model))).collect();

    // A reading under which a record can be decoded has all its sizes right.
    let scored = |&reading: &Reading| Some((score(layout, entries, &reading)?, reading));
    let mut ranked: Vec<_> = readings.par_iter().filter_map(scored).collect();
    ranked.sort_by_key(|&(score, _)| Reverse(score));
    // A revision without PEs is named only if it explains a record, or if no other has these sizes.
    // Otherwise the file runs as the nearest revision with PEs, and its mistake gets a diagnosis.
    if ranked.iter().any(|(_, reading)| reading.is_supported()) {
        let is_ruled_out = |(_, reading): &&(usize, Reading)| {
            !reading.is_supported() && !explains_a_record(layout, entries, reading)
        };
        let ruled_out = ranked.iter().take_while(is_ruled_out).count();
        ranked.drain(..ruled_out);
    }
    let Some(&(_, best)) = ranked.first() else {
        return nearest(layout, first, readings);
    };

    let is_asked_for = |reading: &Reading| {
        reading.is_supported()
            && choices.schemes.contains(&reading.scheme())
            && reading.model.revision().newest == best.model.revision().newest
    };
    match ranked.iter().map(|&(_, reading)| reading).find(is_asked_for) {
        Some(asked_for) if choices.overrides_revision => Ok(asked_for),
        _ if best.is_supported() => Ok(best),
        _ => Err(unsupported(first, &best)),
    }
}

/// Adds up the [`points`] of the records that can be decoded, or returns `None` if none can.
fn score(layout: &Layout, entries: &[Entry], reading: &Reading) -> Option<usize> {
    let decoded = entries.iter().filter_map(|entry| (layout.steps)(entry, reading).ok());
    let of_record =
        |steps: Vec<Step>| -> usize { steps.iter().flat_map(|step| points(step, reading)).sum() };
    decoded.map(of_record).reduce(|sum, points| sum + points)
}

/// Tells whether `reading` gives all values of some record, with little damage at most. A signature
/// may have been made with randomness that the file does not hold, so it does not count.
fn explains_a_record(layout: &Layout, entries: &[Entry], reading: &Reading) -> bool {
    let is_explained = |step: &Step| {
        let is_signing = step.question.request().is_some_and(|request| request.op() == Op::Sign);
        is_signing || points(step, reading).all(|points| points > 0)
    };
    let mut decoded = entries.iter().filter_map(|entry| (layout.steps)(entry, reading).ok());
    decoded.any(|steps| steps.iter().all(is_explained))
}

/// Gives two points for each expected value that the model confirms, and one for a value with a
/// little damage.
fn points(step: &Step, reading: &Reading) -> impl Iterator<Item = usize> {
    // The fuzzer is after the readers, and would spend nearly all its time in the model.
    let answer = if cfg!(fuzzing) { None } else { answer_under(reading, step) };
    let answer = answer.filter(|answer| answer.refusal == step.refusal);
    step.expected.iter().map(move |expected| {
        let Some(found) = answer.as_ref().and_then(|answer| expected.found_in(answer)) else {
            return 0;
        };
        let equal_bytes = found.iter().zip(expected.value.iter()).filter(|(a, b)| a == b).count();
        usize::from(found == expected.value) + usize::from(equal_bytes >= found.len() * 9 / 10)
    })
}

/// Returns the answer to `step` in the revision of `reading`.
pub(super) fn answer_under(reading: &Reading, step: &Step) -> Option<Answer> {
    reading.model.perform(step.question.request()?).ok().map(Answer::from)
}

/// Picks the reading with most sizes right, under which `first` will itself say what is wrong with it.
fn nearest(layout: &Layout, first: &Entry, mut readings: Vec<Reading>) -> Result<Reading, Problem> {
    let output = match layout.op {
        Op::Sign => first.size("sm").zip(first.size("msg")).and_then(|(sm, m)| sm.checked_sub(m)),
        _ => first.size("ct"),
    };
    let found = [first.size("pk"), first.size("sk"), output];
    let right_sizes = |reading: &Reading| {
        let shape = reading.shape();
        let sizes = [shape.public_key.bytes(), shape.secret_key.bytes(), shape.output.bytes()];
        found.into_iter().zip(sizes).filter(|&(found, size)| found == Some(size)).count()
    };
    if first.size("pk").is_some() {
        readings.retain(|reading| right_sizes(reading) > 0);
    }
    let rank = |reading: &Reading| (Reverse(right_sizes(reading)), !reading.is_supported());
    readings.into_iter().min_by_key(rank).ok_or_else(|| foreign(first))
}

/// A request holds no key, so only the user can tell its scheme.
fn reading_of_request(
    layout: &Layout,
    first: &Entry,
    choices: &FileChoices,
) -> Result<Reading, Problem> {
    let fitting: Vec<_> = choices.schemes.iter().filter(|scheme| scheme.has(layout.op)).collect();
    let [&scheme] = fitting[..] else {
        let cause = "this is a request file, which does not tell its scheme";
        let hint = "name one scheme of its family with --scheme";
        return Err(Problem::at(first.line(), cause).hint(hint).foreign());
    };
    let plain = Reading::new(schemes::algorithm(scheme));
    Ok(Reading { is_hedged: choices.is_hedged, is_request: true, ..plain })
}

fn foreign(first: &Entry) -> Problem {
    let size = |key| first.size(key).map_or("no".to_owned(), |bytes| bytes.to_string());
    let cause = format!(
        "a `pk` of {} and an `sk` of {} bytes fit none of the {} schemes",
        size("pk"),
        size("sk"),
        Scheme::ALL.len()
    );
    Problem::at(first.line(), cause).hint(format!("pqcha knows {}", algorithm_names("and")))
}

/// Lists the algorithms of all schemes, with `conjunction` before the last.
pub(super) fn algorithm_names(conjunction: &str) -> String {
    let mut names: Vec<_> = Scheme::ALL.iter().map(|scheme| scheme.shape().algorithm).collect();
    names.dedup();
    let last = names.pop().unwrap_or_default();
    format!("{} {conjunction} {last}", names.join(", "))
}

fn unsupported(first: &Entry, reading: &Reading) -> Problem {
    let revisions = schemes::revisions(reading.scheme());
    let mut supported: Vec<_> = revisions.filter_map(|model| model.revision().scheme).collect();
    supported.sort();
    let names: Vec<_> = supported.iter().map(|scheme| scheme.name()).collect();
    let cause = format!("this file is {}, which no PE implements", reading.model.revision().name);
    let generate = names.iter().take(1).fold(Hint::new("generate"), Hint::operand);
    let hint = format!("use vectors for {}; {generate} writes some", names.join(" or "));
    Problem::at(first.line(), cause).hint(hint)
}
