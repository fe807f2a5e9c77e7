//! Times the phases of PE calls, one call at a time, as the paper does.

use pqcha_runtime::{Cost, Executor, Scheme};

use crate::{BenchError, Workload};

/// Calls before the first that counts. They start the PE's thread and fill the caches.
const WARM_UP: usize = 20;

/// The cost of each request of `workload`, once all the results have proved right. A simulation is slow
/// and counts cycles, so one call warms it.
pub(crate) fn sample(
    executor: &Executor,
    scheme: Scheme,
    workload: &Workload,
    is_simulated: bool,
) -> Result<Vec<Cost>, BenchError> {
    let measure = |request| executor.measure(scheme, request);
    for request in workload.requests().iter().cycle().take(if is_simulated { 1 } else { WARM_UP }) {
        measure(request)?;
    }
    let (replies, costs): (Vec<_>, Vec<_>) =
        workload.requests().iter().map(measure).collect::<Result<_, _>>()?;
    workload.check_exactly(&replies)?;
    Ok(costs)
}
