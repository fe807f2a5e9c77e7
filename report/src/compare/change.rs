//! Works out how one figure differs from another, and tells that from the noise of a host's clock.

use std::ops::RangeInclusive;

use pqcha_results::Figure;
use pqcha_results::comparison::{Change, Trend};
use pqcha_results::indicators::{Better, Repeatability};

use super::design::HostedFigure;

/// Two runs differ by more than the samples within one run do, since each process has its own memory
/// layout and neighbours. So the range of a host's time reaches at least this factor to either side.
const LEAST_NOISE: f64 = 1.05;

/// The same for a mean, or a time that has been taken only once. Neither has a range of its own.
const NOISE_OF_ONE_SAMPLE: f64 = 1.25;

pub(super) fn between(old: &HostedFigure, new: &HostedFigure) -> Change {
    let before = old.indicator.figure.value;
    let after = new.indicator.figure.value;
    if before == after {
        return Change { percent: Some(0.0), trend: Trend::Same };
    }
    let percent = 100.0 * (after - before) / before.abs();
    Change { percent: percent.is_finite().then_some(percent), trend: trend(old, new) }
}

/// Judges two figures that are not equal.
fn trend(old: &HostedFigure, new: &HostedFigure) -> Trend {
    let before = old.indicator.figure;
    let after = new.indicator.figure;
    if before.source != after.source {
        return Trend::NotJudged;
    }
    match (old.indicator.repeatability, new.indicator.repeatability) {
        (Repeatability::Exact, Repeatability::Exact) => {}
        (
            Repeatability::Noisy { yardstick_ns: then },
            Repeatability::Noisy { yardstick_ns: now },
        ) if old.host_cpu == new.host_cpu => {
            if is_noise(before, after, drift(then, now)) {
                return Trend::WithinNoise;
            }
        }
        _ => return Trend::NotJudged,
    }
    let has_grown = after.value > before.value;
    match old.indicator.better {
        Better::Neither => Trend::NotJudged,
        Better::Higher if has_grown => Trend::Better,
        Better::Lower if !has_grown => Trend::Better,
        Better::Higher | Better::Lower => Trend::Worse,
    }
}

/// Returns the factor, 1 or more, by which the host itself was faster in one run than in the other.
fn drift(then_ns: Option<f64>, now_ns: Option<f64>) -> f64 {
    match (then_ns, now_ns) {
        (Some(then), Some(now)) => (then / now).max(now / then).max(1.0),
        _ => 1.0,
    }
}

/// Tells whether the ranges of two figures meet, once the old one is widened by the host's `drift`.
fn is_noise(old: Figure, new: Figure, drift: f64) -> bool {
    let old = range(old);
    let new = range(new);
    *new.start() <= old.end() * drift && *new.end() >= old.start() / drift
}

/// Returns the range in which a second run may give the figure: at least from its 5th to its 95th percentile.
fn range(figure: Figure) -> RangeInclusive<f64> {
    let value = figure.value;
    match figure.spread.filter(|spread| spread.n > 1) {
        Some(spread) => spread.p5.min(value / LEAST_NOISE)..=spread.p95.max(value * LEAST_NOISE),
        None => value / NOISE_OF_ONE_SAMPLE..=value * NOISE_OF_ONE_SAMPLE,
    }
}
