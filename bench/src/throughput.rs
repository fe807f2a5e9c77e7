//! Times a stream of calls through the pipeline.

use std::time::Instant;

use pqcha_runtime::{Executor, Op, Pipeline};

use crate::settings::MOST_CALLS;
use crate::{BenchError, Workload};

const PASSES: usize = 3;

/// Batches for each instance in a pass, so that filling and draining the pipeline weigh little.
const BATCHES: usize = 16;

/// The calls a second of each pass, after one for warm-up. Results are checked when the clock has stopped.
pub(crate) fn sample(
    executor: &Executor,
    op: Op,
    (workload, calls): (&Workload, usize),
) -> Result<Vec<f64>, BenchError> {
    let pipeline = Pipeline::new(executor, workload.scheme(), op)?;
    let round = executor.calling().batch() * pipeline.instances();
    let pass = |calls: usize| {
        let requests: Vec<_> = workload.requests().iter().cycle().take(calls).cloned().collect();
        let mut results = Vec::with_capacity(calls);
        let began = Instant::now();
        pipeline.measure_blocking(requests, |result| results.push(result.map(|it| it.0)))?;
        let elapsed = began.elapsed();
        workload.check_exactly(&results.into_iter().collect::<Result<Vec<_>, _>>()?)?;
        Ok::<_, BenchError>(calls as f64 / elapsed.as_secs_f64())
    };
    let rates = pass((4 * round).min(MOST_CALLS)).and_then(|_| {
        (0..PASSES).map(|_| pass(calls.max((BATCHES * round).min(MOST_CALLS)))).collect()
    });
    let closed = pipeline.close_blocking();
    rates.and_then(|rates| Ok(closed.map(|_| rates)?))
}
