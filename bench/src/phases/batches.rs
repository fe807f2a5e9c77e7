//! Times the phases of PE calls one batch at a time, as the paper does with single calls.

use pqcha_runtime::{Cost, Error, Executor, Reply, Request, Scheme};

use super::sample::Sample;
use crate::error::BenchError;
use crate::workload::Workload;

/// The series take turns this often, so that a change in the host's speed meets all of them alike.
const TURNS: usize = 10;

/// The calls to time in one way to call.
pub(super) struct Series<'a> {
    /// An executor that calls in this way.
    pub executor: Executor,
    /// The requests that go first, and do not count.
    pub warm_up: &'a [Request],
    /// How many of the workload's requests are timed. They are a whole number of batches.
    pub calls: usize,
}

/// The replies and the costs of a series so far.
#[derive(Clone, Default)]
struct Completed {
    replies: Vec<Reply>,
    costs: Vec<Cost>,
}

/// Returns one sample for each batch of each series. Fails if any timed result is wrong.
pub(super) fn time(
    workload: &Workload,
    all: &[Series<'_>],
) -> Result<Vec<Vec<Sample>>, BenchError> {
    let scheme = workload.scheme();
    for series in all {
        run_batches(&series.executor, scheme, series.warm_up, &mut Completed::default())?;
    }

    let mut all_completed = vec![Completed::default(); all.len()];
    for turn in 1..=TURNS {
        for (series, completed) in all.iter().zip(&mut all_completed) {
            let batch = series.executor.calling().batch();
            let first = completed.replies.len();
            let end = (series.calls * turn / TURNS).next_multiple_of(batch);
            run_batches(&series.executor, scheme, &workload.requests()[first..end], completed)?;
        }
    }

    let mut all_samples = Vec::new();
    for (series, completed) in all.iter().zip(all_completed) {
        let clearing = series.executor.give_back()?;
        workload.check_exactly(&completed.replies)?;
        let batches = completed.costs.chunks(series.executor.calling().batch());
        let samples =
            batches.map(|costs| Sample::of(costs).with_final_clearing(&clearing, series.calls));
        all_samples.push(samples.collect());
    }
    Ok(all_samples)
}

/// Runs `requests`, and adds them to `completed`. It stops at the first batch in which a call fails.
fn run_batches(
    executor: &Executor,
    scheme: Scheme,
    requests: &[Request],
    completed: &mut Completed,
) -> Result<(), Error> {
    for batch in requests.chunks(executor.calling().batch()) {
        for result in executor.measure_all(scheme, &Vec::from_iter(batch)) {
            let (reply, cost) = result?;
            completed.replies.push(reply);
            completed.costs.push(cost);
        }
    }
    Ok(())
}
