//! Measures the throughput of a baseline with a thread on every core.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use pqcha_results::{Figure, Host, Source};
use pqcha_runtime::Reply;
use pqcha_software::baselines::Baseline;

use super::library::baseline_at;
use super::one_core::CALLS_IN_PASS;
use crate::error::BenchError;
use crate::settings::Settings;
use crate::worker::{Job, LibraryRun, Worker};
use crate::workload::Workload;

/// The processes that each measure the throughput. The best of them counts, since a disturbance only
/// ever lowers it.
const PROCESSES: usize = 3;

/// The least time for which each thread is timed.
const LEAST_TIME: Duration = Duration::from_millis(20);

/// Returns the calls a second of each of `runs`.
pub(super) fn time(settings: &Settings, runs: &[LibraryRun]) -> Result<Vec<Figure>, BenchError> {
    let mut best_rates = vec![0.0; runs.len()];
    for _ in 0..PROCESSES {
        let rates = match Worker::of(settings) {
            Some(worker) => worker.run(&Job::AllCores(runs.into()))?.unwrap_or_default(),
            None => time_here(runs)?,
        };
        for (best, rate) in best_rates.iter_mut().zip(rates) {
            *best = rate.max(*best);
        }
    }
    Ok(best_rates.into_iter().map(|rate| Figure::single(rate, Source::Measured)).collect())
}

/// Returns the calls a second of each of `runs` in this process.
pub(crate) fn time_here(runs: &[LibraryRun]) -> Result<Vec<f64>, BenchError> {
    let mut rates = Vec::new();
    for run in runs {
        let workload = run.workload.at_least(CALLS_IN_PASS).build()?;
        let baseline = baseline_at(workload.scheme(), run.baseline)?;
        let mut rate = 0.0;
        for thread in run_on_every_core(baseline, &workload)? {
            workload.check_baseline(&thread.last_replies)?;
            rate += thread.calls as f64 / thread.elapsed.as_secs_f64();
        }
        rates.push(rate);
    }
    Ok(rates)
}

/// What one thread has done while its clock ran.
#[derive(Default)]
struct ThreadWork {
    calls: usize,
    elapsed: Duration,
    last_replies: Vec<Reply>,
}

/// Times a thread on every core. Each keeps working until all have had their time, so that none is
/// timed while it runs alone.
fn run_on_every_core(
    baseline: Baseline,
    workload: &Workload,
) -> Result<Vec<ThreadWork>, BenchError> {
    let cores = Host::available_cores();
    let unfinished = AtomicUsize::new(cores);
    let work = || {
        let timed = time_passes(baseline, workload);
        unfinished.fetch_sub(1, Ordering::Relaxed);
        while unfinished.load(Ordering::Relaxed) > 0 {
            if baseline.time(workload.requests()).is_err() {
                break;
            }
        }
        timed
    };
    thread::scope(|scope| {
        let mut threads = Vec::new();
        for _ in 0..cores {
            let spawned = thread::Builder::new().spawn_scoped(scope, work);
            if spawned.is_err() {
                // The other threads must not wait for this one.
                unfinished.fetch_sub(1, Ordering::Relaxed);
            }
            threads.push(spawned);
        }
        let mut done = Vec::new();
        for spawned in threads {
            let thread = spawned.map_err(|error| {
                BenchError::Software(format!("no thread for each core: {error}"))
            })?;
            let timed = thread.join().map_err(|_| BenchError::software("a thread has ended"))?;
            done.push(timed?);
        }
        Ok(done)
    })
}

/// Makes passes over the workload until they have taken [`LEAST_TIME`].
fn time_passes(baseline: Baseline, workload: &Workload) -> Result<ThreadWork, BenchError> {
    let mut work = ThreadWork::default();
    while work.elapsed < LEAST_TIME {
        let pass = baseline.time(workload.requests())?;
        work.calls += pass.replies.len();
        work.elapsed += pass.elapsed;
        work.last_replies = pass.replies;
    }
    Ok(work)
}
