//! Takes the times of a calibration.

use std::time::Instant;

use pqcha_results::{Figure, Source};
use pqcha_runtime::Error;

/// The least time that a link gets, since none of its times may be 0.
pub(super) const LEAST_NS: f64 = 1.0;

/// The bytes or cycles that all runs at one size have together, as far as the number of runs allows.
const WORK_AT_EACH_SIZE: u64 = 1 << 24;
const FEWEST_RUNS: u64 = 7;
const MOST_RUNS: u64 = 200;

/// Runs `work` once, and returns its nanoseconds.
pub(super) fn time_once(work: impl FnOnce() -> Result<(), Error>) -> Result<f64, Error> {
    let began = Instant::now();
    work()?;
    Ok(began.elapsed().as_nanos() as f64)
}

/// Returns the median nanoseconds of several runs of `work`, after one run for warm-up. `size` is the
/// bytes or cycles of a run, and a large size gets fewer runs.
pub(super) fn time_typical(
    size: u64,
    mut work: impl FnMut() -> Result<(), Error>,
) -> Result<f64, Error> {
    work()?;
    let mut times = Vec::new();
    for _ in 0..runs_at(size) {
        times.push(time_once(&mut work)?);
    }
    Ok(median_ns(times))
}

/// Returns how many runs are timed, if each has `size` bytes or cycles.
pub(super) fn runs_at(size: u64) -> u64 {
    (WORK_AT_EACH_SIZE / size).clamp(FEWEST_RUNS, MOST_RUNS)
}

/// Returns the median of `times` in whole nanoseconds, and at least [`LEAST_NS`].
pub(super) fn median_ns(times: impl IntoIterator<Item = f64>) -> f64 {
    let median = Figure::of(times, Source::Measured).map_or(0.0, |figure| figure.value);
    median.round().max(LEAST_NS)
}
