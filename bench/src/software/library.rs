//! Finds and ranks the baselines of a scheme.

use pqcha_results::Figure;
use pqcha_results::bench::SoftwareTime;
use pqcha_runtime::Scheme;
use pqcha_software::baselines::Baseline;
use pqcha_software::schemes::algorithm;

use crate::error::BenchError;

/// Returns the baseline of `scheme` that a job names by its index.
pub(super) fn baseline_at(scheme: Scheme, index: usize) -> Result<Baseline, BenchError> {
    let baselines = algorithm(scheme).baselines();
    baselines.get(index).copied().ok_or_else(|| BenchError::software("no such library"))
}

/// Pairs each baseline of `scheme` with its figure, and puts the fastest first. A baseline without
/// a figure is left out.
pub(super) fn ranked(
    scheme: Scheme,
    figures: impl IntoIterator<Item = Option<Figure>>,
) -> Vec<SoftwareTime> {
    let mut times = Vec::new();
    for (baseline, figure) in algorithm(scheme).baselines().iter().zip(figures) {
        if let Some(ns) = figure {
            times.push(SoftwareTime {
                library: baseline.library.name().into(),
                code: baseline.library.code().into(),
                ns,
            });
        }
    }
    times.sort_by(|a, b| a.ns.value.total_cmp(&b.ns.value));
    times
}

/// Returns the index, among the baselines of `scheme`, of the one that leads in `ranked`.
pub(super) fn index_of_fastest(scheme: Scheme, ranked: &[SoftwareTime]) -> usize {
    let Some(fastest) = ranked.first() else { return 0 };
    let baselines = algorithm(scheme).baselines();
    baselines.iter().position(|baseline| baseline.library.name() == fastest.library).unwrap_or(0)
}
