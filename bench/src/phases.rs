//! Times the phases of PE calls, a batch at a time, as the paper does with single calls.

use pqcha_runtime::{Cost, Error, Executor, Reply, Request, Scheme};

use crate::sample::Sample;
use crate::{BenchError, Workload};

/// One sample for each batch of the first `calls` requests, once all their results have proved right.
/// `warm_up` goes first, and does not count.
pub(crate) fn sample(
    executor: &Executor,
    (workload, calls): (&Workload, usize),
    warm_up: &[Request],
) -> Result<Vec<Sample>, BenchError> {
    measure(executor, workload.scheme(), warm_up)?;
    let (replies, costs) = measure(executor, workload.scheme(), &workload.requests()[..calls])?;
    let cleared = executor.give_back()?;
    workload.check_exactly(&replies)?;
    let batches = costs.chunks(executor.calling().batch());
    Ok(batches.map(|batch| Sample::of(batch).with_clearing(&cleared, calls)).collect())
}

/// It ends with the first batch in which a call fails.
fn measure(
    executor: &Executor,
    scheme: Scheme,
    requests: &[Request],
) -> Result<(Vec<Reply>, Vec<Cost>), Error> {
    let batches = requests.chunks(executor.calling().batch());
    batches.flat_map(|it| executor.measure_all(scheme, &it.iter().collect::<Vec<_>>())).collect()
}
