//! Times one case warm, in every way to call: first its phases, and then its throughput.

use std::num::NonZeroUsize;

use pqcha_runtime::{Calling, Executor};

use super::batches::{self, Series};
use super::case::Case;
use super::pipeline;
use super::sample::TimedWay;
use crate::error::BenchError;
use crate::progress::Steps;
use crate::settings::{Settings, instances};
use crate::workload::Workload;

/// The calls before the first that counts. They start the PE's thread and fill the caches.
const WARM_UP_CALLS: usize = 20;

/// Times `case` in each of the ways of `settings`.
pub(super) fn time(
    executor: &Executor,
    settings: &Settings,
    case: &Case,
    steps: &Steps<'_>,
) -> Result<Vec<TimedWay>, BenchError> {
    let Case { scheme, op, .. } = *case;
    let timed_calls = |way: &Calling| settings.timed_calls(way.batch(), case.is_simulated);
    let most_timed = settings.ways.iter().map(timed_calls).max().unwrap_or(0);
    let workload = case.workload(settings, settings.method.seed, most_timed).build()?;
    let warm_up = warm_up_workload(settings, case)?;

    // The phases are those of one instance, so ways that differ only in their instances share a series.
    let mut all_series: Vec<Series<'_>> = Vec::new();
    let mut series_of_each_way = Vec::new();
    for way in &settings.ways {
        let alone = with_instances(*way, 1);
        let known = all_series.iter().position(|series| series.executor.calling() == alone);
        series_of_each_way.push(known.unwrap_or(all_series.len()));
        if known.is_none() {
            all_series.push(Series {
                executor: executor.with_calling(alone),
                warm_up: &warm_up.requests()[..warm_up_calls(case, way)],
                calls: timed_calls(way),
            });
        }
    }
    let samples = batches::time(&workload, &all_series)?;

    let mut timed = Vec::new();
    for (&way, series) in settings.ways.iter().zip(series_of_each_way) {
        steps.rename(&format!("{scheme} {op}, {way}"));
        let pipeline_rates = if case.is_simulated {
            Vec::new()
        } else {
            let executor = executor.with_calling(with_instances(way, instances(&way)));
            pipeline::time(&executor, op, &workload, timed_calls(&way))?
        };
        timed.push(TimedWay { way, samples: samples[series].clone(), pipeline_rates });
    }
    Ok(timed)
}

/// Makes enough requests to warm up in any of the ways.
fn warm_up_workload(settings: &Settings, case: &Case) -> Result<Workload, BenchError> {
    let method = &settings.method;
    // Changing keys come from another seed, so that the first timed call does not find its key on the card.
    let seed = if method.same_key { method.seed } else { method.seed ^ 1 };
    let most_calls = settings.ways.iter().map(|way| warm_up_calls(case, way)).max().unwrap_or(0);
    case.workload(settings, seed, most_calls).build()
}

fn warm_up_calls(case: &Case, way: &Calling) -> usize {
    // A simulation is slow and counts cycles, so one batch warms it up.
    if case.is_simulated { way.batch() } else { WARM_UP_CALLS.next_multiple_of(way.batch()) }
}

fn with_instances(mut way: Calling, instances: usize) -> Calling {
    way.instances = NonZeroUsize::new(instances);
    way
}
