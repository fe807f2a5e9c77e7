//! Times the baselines warm: on one core, and on all.

pub(crate) mod all_cores;
pub(crate) mod one_core;

use pqcha_results::bench::SoftwareTime;
use pqcha_results::{Figure, Source};
use pqcha_runtime::{Op, Scheme};
use pqcha_software::schemes::algorithm;

use crate::{BenchError, Keys, Workload};

/// Calls under one clock reading. Their inputs and outputs fit the second-level cache.
const PASS: usize = 50;

/// The fastest library for a call, with the code that it runs, and its time in this process.
pub(crate) fn fastest(scheme: Scheme, op: Op) -> Result<(String, Figure), BenchError> {
    let (workload, mut all) = (Workload::new(scheme, op, 0, 7 * PASS, Keys::Changing)?, Vec::new());
    for baseline in algorithm(scheme).baselines() {
        let time = Figure::of(one_core::time(baseline, &workload, PASS)?, Source::Measured);
        all.extend(
            time.map(|it| (format!("{} {}", baseline.library.name(), baseline.library.code()), it)),
        );
    }
    let least = all.into_iter().min_by(|a, b| a.1.value.total_cmp(&b.1.value));
    least.ok_or_else(|| BenchError::Software(format!("no library offers {scheme}")))
}

/// Pairs each baseline of `scheme` with its figure, and puts the fastest first.
pub(crate) fn ranked(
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
