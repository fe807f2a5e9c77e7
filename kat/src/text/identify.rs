//! Tells a file's scheme and revision from its first records. Headers and names tell nothing:
//! sizes pick the level, and the revision is the one whose model agrees with most fields.

use pqcha_runtime::{Backend, Bytes, Family, Scheme};
use pqcha_software::Revision;
use rayon::prelude::*;

use super::layout::{Layout, Reading};
use crate::entry::Entry;
use crate::error::Problem;
use crate::plan::Wishes;
use crate::record::{Step, Wanted, refusal_of};

pub(super) fn identify(
    layout: &Layout,
    entries: &[Entry],
    wishes: &Wishes,
) -> Result<Reading, Problem> {
    let first = &entries[0];
    let of_family = |scheme: &Scheme| scheme.family() == layout.family;
    if layout.is_request(first) {
        let asked: Vec<_> = wishes.schemes.iter().copied().filter(of_family).collect();
        return request(first, &asked, wishes.hedged);
    }
    let levels = Scheme::ALL.iter().copied().filter(|scheme| of_family(scheme) && scheme.is_fips());
    let mut readings: Vec<_> = levels.flat_map(|like| (layout.readings)(first, like)).collect();

    // A reading under which a record can be decoded has all its sizes right.
    let scores: Vec<_> =
        readings.par_iter().map(|reading| score(layout, entries, reading)).collect();
    let mut ranked: Vec<_> =
        scores.into_iter().zip(&readings).filter_map(|(s, &r)| Some((s?, r))).collect();
    ranked.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
    let Some(&(_, best)) = ranked.first() else {
        // The nearest reading lets the record itself say what is wrong with it.
        readings.retain(|reading| right_sizes(first, reading) > 0 || first.size("pk").is_none());
        readings.sort_by_key(|reading| {
            (std::cmp::Reverse(right_sizes(first, reading)), !reading.is_supported())
        });
        return readings.first().copied().ok_or_else(|| foreign(first));
    };

    let is_asked =
        |reading: &Reading| reading.is_supported() && wishes.schemes.contains(&reading.scheme);
    let overriding = ranked
        .iter()
        .map(|&(_, reading)| reading)
        .find(|r| is_asked(r) && r.scheme.level() == best.scheme.level());
    match overriding.filter(|_| wishes.overrides) {
        Some(reading) => Ok(reading),
        None if best.is_supported() => Ok(best),
        None => Err(unsupported(first, &best)),
    }
}

/// How many expected values the model confirms, two points each, and one for a value with a little damage.
/// `None` if no record can be decoded.
fn score(layout: &Layout, entries: &[Entry], reading: &Reading) -> Option<usize> {
    let points = |found: Bytes, wanted: &Wanted| {
        let equal = found.iter().zip(wanted.value.iter()).filter(|(a, b)| a == b).count();
        usize::from(found == wanted.value) + usize::from(equal >= found.len() * 9 / 10)
    };
    let confirmed = |step: &Step| match reading.model().perform(reading.scheme, &step.request) {
        Ok(reply) if refusal_of(&reply) == step.refusal => step
            .wanted
            .iter()
            .filter_map(|wanted| Some(points(wanted.found_in(&reply)?, wanted)))
            .sum(),
        _ => 0,
    };
    let decoded = entries.iter().filter_map(|entry| (layout.steps)(entry, reading).ok());
    // The fuzzer is after the readers, and would spend nearly all its time in the model.
    decoded
        .map(|steps| steps.iter().filter(|_| !cfg!(fuzzing)).map(confirmed).sum())
        .reduce(|a, b| a + b)
}

fn right_sizes(entry: &Entry, reading: &Reading) -> usize {
    let output = match reading.scheme.family() {
        Family::Kem => entry.size("ct"),
        Family::Dsa => {
            entry.size("sm").zip(entry.size("msg")).and_then(|(sm, msg)| sm.checked_sub(msg))
        }
    };
    let found = [entry.size("pk"), entry.size("sk"), output];
    found.into_iter().zip(reading.sizes()).filter(|&(found, size)| found == Some(size)).count()
}

/// A request holds no key, so nothing in it tells the scheme.
fn request(first: &Entry, asked: &[Scheme], hedged: bool) -> Result<Reading, Problem> {
    match *asked {
        [scheme] => {
            Ok(Reading { hedged, is_request: true, ..Reading::new(scheme, Revision::of(scheme)) })
        }
        _ => {
            Err(Problem::at(first.line(), "this is a request file, which does not tell its scheme")
                .hint("name one scheme of its family with --scheme")
                .foreign())
        }
    }
}

fn foreign(first: &Entry) -> Problem {
    let size = |key| first.size(key).map_or("no".to_owned(), |bytes| bytes.to_string());
    let cause = format!(
        "a `pk` of {} and an `sk` of {} bytes fit none of the twelve schemes",
        size("pk"),
        size("sk")
    );
    Problem::at(first.line(), cause).hint("pqcha knows Kyber, Dilithium, ML-KEM and ML-DSA")
}

fn unsupported(first: &Entry, reading: &Reading) -> Problem {
    let family = reading.scheme.family();
    let supported = [Revision::Round3, Revision::Final]
        .map(|r| r.scheme(reading.scheme).unwrap_or(reading.scheme));
    Problem::at(
        first.line(),
        format!("this file is {}, which no PE implements", reading.revision.name(family)),
    )
    .hint(format!(
        "use vectors for {} or {}; `pqcha generate` writes them",
        supported[0], supported[1]
    ))
}
