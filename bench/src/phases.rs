//! Times the phases of PE calls, a batch at a time, as the paper does with single calls.

use pqcha_runtime::{Cost, Error, Executor, Reply, Request, Scheme};

use crate::sample::Sample;
use crate::{BenchError, Workload};

/// The ways take turns this often, so that a change in the host's speed meets all of them alike.
const TURNS: usize = 10;

/// One way to call.
pub(crate) struct Timing<'a> {
    pub executor: Executor,
    /// These go first, and do not count.
    pub warm_up: &'a [Request],
    /// How many of the workload's requests are timed: some whole batches.
    pub calls: usize,
}

/// For each way, one sample for each batch, once all their results have proved right.
pub(crate) fn sample(
    workload: &Workload,
    ways: &[Timing<'_>],
) -> Result<Vec<Vec<Sample>>, BenchError> {
    let mut done = vec![(Vec::new(), Vec::new()); ways.len()];
    for way in ways {
        measure(&way.executor, workload.scheme(), way.warm_up)?;
    }
    for turn in 1..=TURNS {
        for (way, (replies, costs)) in ways.iter().zip(&mut done) {
            let end = (way.calls * turn / TURNS).next_multiple_of(way.executor.calling().batch());
            let new = measure(
                &way.executor,
                workload.scheme(),
                &workload.requests()[replies.len()..end],
            )?;
            replies.extend(new.0);
            costs.extend(new.1);
        }
    }
    let samples = |(way, (replies, costs)): (&Timing<'_>, (Vec<Reply>, Vec<Cost>))| {
        let cleared = way.executor.give_back()?;
        workload.check_exactly(&replies)?;
        let batches = costs.chunks(way.executor.calling().batch());
        Ok(batches.map(|batch| Sample::of(batch).with_clearing(&cleared, way.calls)).collect())
    };
    ways.iter().zip(done).map(samples).collect()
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
