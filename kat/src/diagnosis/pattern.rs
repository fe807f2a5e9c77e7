//! Finds what the failures of a series of checks have in common.
//!
//! A series moves one wrong bit, byte or coefficient through a value. A lane that is not connected,
//! a word that is skipped and a threshold that is off each leave a pattern of their own.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use pqcha_software::algorithm::{Place, Unit};

/// A pattern of more values than this is not listed.
const VALUES_LISTED: usize = 8;

/// The coefficients of a polynomial.
const COEFFICIENTS: usize = 256;

/// One check of a series that has run.
#[derive(Clone, Copy)]
pub(crate) struct Trial {
    pub place: Place,
    pub has_failed: bool,
}

/// Says which of `trials`, which are of one series, have failed. It returns `None` if none has.
pub(crate) fn describe(trials: &[Trial]) -> Option<String> {
    let failed: Vec<_> =
        trials.iter().filter(|trial| trial.has_failed).map(|trial| trial.place).collect();
    let Place { series, unit, .. } = *failed.first()?;
    let what = match unit {
        Unit::Bit => "lone wrong bits",
        Unit::Byte => "lone wrong bytes",
        Unit::Coefficient(_) => "lone coefficients out of range",
    };
    if failed.len() == trials.len() {
        return Some(format!("{series} misses all {} {what}", trials.len()));
    }
    let counts = format!("{series} misses {} of {} {what}", failed.len(), trials.len());
    let series = Series { trials, failed: &failed, unit };
    let pattern = series.by_value().or_else(|| series.by_lane()).or_else(|| series.by_stretch());
    Some(match pattern {
        Some(pattern) => format!("{counts}: exactly those {pattern}"),
        None => counts,
    })
}

struct Series<'a> {
    trials: &'a [Trial],
    failed: &'a [Place],
    unit: Unit,
}

impl Series<'_> {
    /// Tells whether the trials that `rule` picks are exactly those that have failed.
    fn follows(&self, rule: impl Fn(Place) -> bool) -> bool {
        self.trials.iter().all(|trial| rule(trial.place) == trial.has_failed)
    }

    /// Returns the least range that holds `position_of` every failure.
    fn span(&self, position_of: impl Fn(usize) -> usize) -> RangeInclusive<usize> {
        let positions = || self.failed.iter().map(|place| position_of(place.index));
        positions().min().unwrap_or(0)..=positions().max().unwrap_or(0)
    }

    fn by_value(&self) -> Option<String> {
        let values: BTreeSet<i64> = self.failed.iter().filter_map(|place| place.value).collect();
        let is_repeated = self.failed.len() > values.len();
        if !is_repeated
            || !self.follows(|place| place.value.is_some_and(|value| values.contains(&value)))
        {
            return None;
        }
        let listed: Vec<_> = values.iter().take(VALUES_LISTED).map(i64::to_string).collect();
        let more = if values.len() > VALUES_LISTED { " and others" } else { "" };
        Some(format!("with the value {}{more}, at any position", listed.join(", ")))
    }

    fn by_lane(&self) -> Option<String> {
        (1..=9).map(|exponent| 1 << exponent).find_map(|width: usize| {
            let lanes = self.span(|index| index % width);
            let words = self.span(|index| index / width);
            let is_repeated = words.start() != words.end();
            if !is_repeated || !self.follows(|place| lanes.contains(&(place.index % width))) {
                return None;
            }
            Some(match self.unit {
                Unit::Bit => format!("in {} of each {width}-bit word", named("bit", &lanes)),
                Unit::Byte => format!("in {} of each {width} bytes", named("byte", &lanes)),
                Unit::Coefficient(_) => {
                    format!("in {} of each {width} coefficients", named("lane", &lanes))
                }
            })
        })
    }

    fn by_stretch(&self) -> Option<String> {
        let is_whole = |width: usize| {
            let words = self.span(|index| index / width);
            self.follows(|place| words.contains(&(place.index / width))).then_some(words)
        };
        let stretch = is_whole(1)?;
        Some(match self.unit {
            Unit::Bit if self.failed.len() == 1 => {
                let bit = stretch.start();
                format!(
                    "in bit {} of 64-bit word {}, which is in byte {}",
                    bit % 64,
                    bit / 64,
                    bit / 8
                )
            }
            // The widest words that explain the failures are likeliest to be the core's own.
            Unit::Bit => {
                match [64, 32, 8].into_iter().find_map(|width| Some((width, is_whole(width)?))) {
                    Some((8, bytes)) => format!("in {}", named("byte", &bytes)),
                    Some((width, words)) => {
                        let bytes = words.start() * width / 8..=(words.end() + 1) * width / 8 - 1;
                        let words = named(&format!("{width}-bit word"), &words);
                        format!("in {words}, counted from 0 ({})", named("byte", &bytes))
                    }
                    None => format!("in {}", named("bit", &stretch)),
                }
            }
            Unit::Byte => format!("in {}", named("byte", &stretch)),
            Unit::Coefficient(vector) => {
                let name = |index: &usize| {
                    format!(
                        "coefficient {} of {vector}[{}]",
                        index % COEFFICIENTS,
                        index / COEFFICIENTS
                    )
                };
                match self.failed {
                    [only] => format!("in {}", name(&only.index)),
                    _ => format!("from {} to {}", name(stretch.start()), name(stretch.end())),
                }
            }
        })
    }
}

/// Writes "bit 3" or "bits 3 to 7".
fn named(noun: &str, range: &RangeInclusive<usize>) -> String {
    match (range.start(), range.end()) {
        (first, last) if first == last => format!("{noun} {first}"),
        (first, last) => format!("{noun}s {first} to {last}"),
    }
}
