//! Checks the device's answers, so that a faulty core ends the benches with an error.

use std::process;

use pqcha_bench::{BenchError, Workload};
use pqcha_runtime::{Calling, Cost, Executor, Scheme};

use crate::chosen::{Chosen, Failure};

/// The inputs with which each call is tried beforehand. They are few, since a filter may pick none of
/// its benches.
const TRIAL_INPUTS: usize = 2;

/// Tries each call of the device in each of the `ways`.
pub fn try_every_call(chosen: &Chosen, ways: &[Calling]) -> Result<(), Failure> {
    for &(scheme, op) in &chosen.calls {
        let workload = chosen.workload(scheme, op, TRIAL_INPUTS)?;
        for &way in ways {
            checked_costs(&chosen.executor.with_calling(way), scheme, &workload, 0, TRIAL_INPUTS)?;
        }
    }
    Ok(())
}

/// Runs `count` requests of `workload` from the one numbered `first`, and returns their costs. Fails
/// unless the model confirms every answer.
pub fn checked_costs(
    executor: &Executor,
    scheme: Scheme,
    workload: &Workload,
    first: usize,
    count: usize,
) -> Result<Vec<Cost>, BenchError> {
    let requests = Vec::from_iter(&workload.requests()[first..first + count]);
    let results = executor.measure_all(scheme, &requests);
    let (replies, costs): (Vec<_>, Vec<_>) = results.into_iter().collect::<Result<_, _>>()?;
    workload.check_exactly_from(first, &replies)?;
    Ok(costs)
}

/// Returns the value, or ends the process with the error. Criterion takes no error from a bench.
pub fn or_exit<T>(outcome: Result<T, impl Into<Failure>>) -> T {
    outcome.unwrap_or_else(|error| {
        eprintln!("\nerror: {}", error.into());
        process::exit(1)
    })
}
