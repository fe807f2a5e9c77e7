//! The throughput of a baseline with a thread on every core.

use std::ffi::OsString;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use pqcha_results::{Figure, Host, Source};
use pqcha_software::baselines::Baseline;
use pqcha_software::schemes::algorithm;

use super::PASS;
use crate::worker::{Inputs, Job, delegate, failed};
use crate::{BenchError, Workload};

/// The best of them counts, since a disturbance only takes away.
const PROCESSES: usize = 3;

/// On each thread's clock.
const LEAST_TIME: Duration = Duration::from_millis(20);

/// Calls a second for each case, which names a baseline by its index.
pub(crate) fn sample(
    cases: &[(Inputs, usize)],
    worker: Option<&[OsString]>,
) -> Result<Vec<Figure>, BenchError> {
    let mut best = vec![0.0; cases.len()];
    for _ in 0..PROCESSES {
        let rates = match worker {
            Some(_) => delegate(worker, &Job::AllCores(cases.into()))?.unwrap_or_default(),
            None => work(cases)?,
        };
        best.iter_mut().zip(rates).for_each(|(best, rate)| *best = rate.max(*best));
    }
    Ok(best.into_iter().map(|rate| Figure::single(rate, Source::Measured)).collect())
}

pub(crate) fn work(cases: &[(Inputs, usize)]) -> Result<Vec<f64>, BenchError> {
    let case = |(inputs, baseline): &(Inputs, usize)| {
        let workload = inputs.at_least(PASS).workload()?;
        let baseline = algorithm(workload.scheme()).baselines().get(*baseline).copied();
        rate(baseline.ok_or_else(|| failed("no such library"))?, &workload)
    };
    cases.iter().map(case).collect()
}

/// The sum of the threads' own rates. Each goes on until all have had their time, so none runs alone.
fn rate(baseline: Baseline, workload: &Workload) -> Result<f64, BenchError> {
    let unfinished = AtomicUsize::new(Host::available_cores());
    let pass = || baseline.time(workload.requests());
    let work = || {
        let (mut elapsed, mut replies, mut calls) = (Duration::ZERO, Ok(Vec::new()), 0);
        while elapsed < LEAST_TIME && replies.is_ok() {
            replies = pass().map(|pass| {
                (elapsed, calls) = (elapsed + pass.elapsed, calls + pass.replies.len());
                pass.replies
            });
        }
        unfinished.fetch_sub(1, Ordering::Relaxed);
        while unfinished.load(Ordering::Relaxed) > 0 && pass().is_ok() {}
        Ok::<_, BenchError>((calls as f64 / elapsed.as_secs_f64(), replies?))
    };
    let results: Vec<_> = thread::scope(|scope| {
        let start = |_| {
            thread::Builder::new().spawn_scoped(scope, work).map_err(|error| {
                // The other threads must not wait for this one.
                unfinished.fetch_sub(1, Ordering::Relaxed);
                failed(format!("no thread for each core: {error}"))
            })
        };
        let threads: Vec<_> = (0..Host::available_cores()).map(start).collect();
        let ended = |_| failed("a thread has ended");
        threads.into_iter().map(|thread| thread?.join().map_err(ended)?).collect()
    });
    let checked = |result: Result<(f64, Vec<_>), BenchError>| {
        result.and_then(|(rate, replies)| workload.check_baseline(&replies).map(|()| rate))
    };
    results.into_iter().map(checked).sum()
}
