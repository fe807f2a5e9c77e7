//! Times a stream of calls through the pipeline.

use std::time::Instant;

use pqcha_runtime::{Executor, Op, Pipeline};

use crate::error::BenchError;
use crate::settings::MOST_CALLS;
use crate::workload::Workload;

const TIMED_PASSES: usize = 3;

/// The batches for each instance in the pass that warms the pipeline up.
const WARM_UP_BATCHES: usize = 4;

/// The fewest batches for each instance in a timed pass. With so many, filling and draining the
/// pipeline weigh little.
const TIMED_BATCHES: usize = 16;

/// Returns the calls a second of each timed pass. A pass has at least `least_calls`.
pub(super) fn time(
    executor: &Executor,
    op: Op,
    workload: &Workload,
    least_calls: usize,
) -> Result<Vec<f64>, BenchError> {
    let pipeline = Pipeline::new(executor, workload.scheme(), op)?;
    let rates = time_passes(&pipeline, executor.calling().batch(), workload, least_calls);
    // The pipeline clears the card's memory when it is closed, so it is closed after a failure too.
    let closed = pipeline.close_blocking();
    let rates = rates?;
    closed?;
    Ok(rates)
}

fn time_passes(
    pipeline: &Pipeline,
    batch: usize,
    workload: &Workload,
    least_calls: usize,
) -> Result<Vec<f64>, BenchError> {
    let calls_in = |batches: usize| (batches * batch * pipeline.instances()).min(MOST_CALLS);
    time_pass(pipeline, workload, calls_in(WARM_UP_BATCHES))?;
    let calls = calls_in(TIMED_BATCHES).max(least_calls);
    (0..TIMED_PASSES).map(|_| time_pass(pipeline, workload, calls)).collect()
}

/// Returns the calls a second of one pass. Its results are checked once the clock has stopped.
fn time_pass(pipeline: &Pipeline, workload: &Workload, calls: usize) -> Result<f64, BenchError> {
    let requests: Vec<_> = workload.requests().iter().cycle().take(calls).cloned().collect();
    let mut results = Vec::with_capacity(calls);

    let began = Instant::now();
    pipeline.measure_blocking(requests, |result| results.push(result.map(|(reply, _)| reply)))?;
    let elapsed = began.elapsed();

    let replies: Vec<_> = results.into_iter().collect::<Result<_, _>>()?;
    workload.check_exactly(&replies)?;
    Ok(calls as f64 / elapsed.as_secs_f64())
}
