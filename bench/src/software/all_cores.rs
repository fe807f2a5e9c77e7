//! Measures the throughput of a baseline with a thread on every core.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use pqcha_results::Host;
use pqcha_runtime::Reply;
use pqcha_software::baselines::Baseline;
use serde::{Deserialize, Serialize};

use super::library::baseline_at;
use super::one_core::CALLS_IN_PASS;
use crate::error::{BenchError, check_cancel};
use crate::host::ThreadWatch;
use crate::progress::Steps;
use crate::settings::Settings;
use crate::worker::{Job, LibraryRun, Worker};
use crate::workload::Workload;

/// The processes that each measure the throughput. The best of them counts, since a disturbance only
/// ever lowers it.
pub(super) const PROCESSES: usize = 3;

/// The processes that are tried for a library that gains less than [`FULL_GAIN`]. The cores may be
/// hardware threads, but they may also be slow for a moment, as those of a virtual machine often are.
const MOST_PROCESSES: usize = 10;

/// With this share of the ideal rate, no further process could find much more.
const FULL_GAIN: f64 = 0.93;

/// The least time for which each thread is timed.
const LEAST_TIME: Duration = Duration::from_millis(20);

/// The throughput of one library on all cores.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Rate {
    pub calls_per_s: f64,
    /// Whether a thread had to share its core. Of several processes, it tells that each had such a thread.
    pub was_preempted: bool,
}

impl Rate {
    /// Tells whether further processes could change the verdict. `ideal` is the rate on one core, times
    /// the cores. A rate that was preempted in every process is withheld, so it is not worth more.
    fn is_in_doubt(&self, ideal: f64) -> bool {
        !self.was_preempted && self.calls_per_s < FULL_GAIN * ideal
    }
}

/// Returns the rate of each of `runs`. Each comes with the calls a second that it makes on one core.
pub(super) fn time(
    settings: &Settings,
    runs: &[(LibraryRun, f64)],
    steps: &Steps<'_>,
) -> Result<Vec<Rate>, BenchError> {
    let cores = Host::available_cores() as f64;
    let mut best_rates = vec![Rate { calls_per_s: 0.0, was_preempted: true }; runs.len()];
    for process in 1..=MOST_PROCESSES {
        let is_extra = process > PROCESSES;
        let (open_runs, open_rates): (Vec<_>, Vec<_>) = (runs.iter().zip(&mut best_rates))
            .filter(|((_, one_core), best)| !is_extra || best.is_in_doubt(cores * one_core))
            .map(|((run, _), best)| (run.clone(), best))
            .unzip();
        if open_runs.is_empty() {
            break;
        }
        steps.add(usize::from(is_extra));
        steps.begin("software on all cores");
        check_cancel(&settings.cancel)?;
        let rates = match Worker::of(settings) {
            Some(worker) => worker.run(&Job::AllCores(open_runs))?.unwrap_or_default(),
            None => time_here(&open_runs)?,
        };
        for (best, rate) in open_rates.into_iter().zip(rates) {
            best.calls_per_s = rate.calls_per_s.max(best.calls_per_s);
            best.was_preempted &= rate.was_preempted;
        }
    }
    Ok(best_rates)
}

/// Returns the rate of each of `runs` in this process.
pub(crate) fn time_here(runs: &[LibraryRun]) -> Result<Vec<Rate>, BenchError> {
    let mut rates = Vec::new();
    for run in runs {
        let workload = run.workload.at_least(CALLS_IN_PASS).build()?;
        let baseline = baseline_at(workload.scheme(), run.baseline)?;
        let mut rate = Rate { calls_per_s: 0.0, was_preempted: false };
        for thread in run_on_every_core(baseline, &workload)? {
            workload.check_baseline(&thread.last_replies)?;
            rate.calls_per_s += thread.calls as f64 / thread.elapsed.as_secs_f64();
            rate.was_preempted |= thread.was_preempted;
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
    was_preempted: bool,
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
        let mut timed = time_passes(baseline, workload);
        // New threads may share a core until the scheduler has spread them, even on an idle host.
        if timed.as_ref().is_ok_and(|work| work.was_preempted) {
            timed = time_passes(baseline, workload);
        }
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
    let watch = ThreadWatch::start();
    let mut work = ThreadWork::default();
    while work.elapsed < LEAST_TIME {
        let pass = baseline.time(workload.requests())?;
        work.calls += pass.replies.len();
        work.elapsed += pass.elapsed;
        work.last_replies = pass.replies;
    }
    work.was_preempted = watch.was_preempted();
    Ok(work)
}
