//! Times the baselines on one core, in several processes.
//!
//! Some processes run PQClean 20 to 35% slower from start to end, and a busy neighbour on the same
//! core can nearly double its time for seconds. Both only ever add time, and would flatter the
//! hardware. So a figure comes from the least disturbed of several processes.

use pqcha_results::bench::SoftwareTime;
use pqcha_results::{Figure, Source};
use pqcha_runtime::{Op, Scheme};
use pqcha_software::baselines::Baseline;
use pqcha_software::schemes::algorithm;

use super::library::ranked;
use crate::error::{BenchError, check_cancel};
use crate::progress::Steps;
use crate::settings::Settings;
use crate::worker::{Job, Worker, WorkloadSpec};
use crate::workload::{Keys, Workload};

/// The calls under one clock reading. Their inputs and outputs fit the second-level cache.
pub(super) const CALLS_IN_PASS: usize = 50;

/// The passes that [`fastest_here`] times.
const QUICK_PASSES: usize = 7;

/// The number of processes whose passes make a figure.
pub(super) const KEPT_PROCESSES: usize = 5;

/// The number of processes that are tried for a workload on which the fastest do not agree.
const MOST_PROCESSES: usize = 15;

/// The kept processes agree when their median is within this factor of the fastest.
const AGREEMENT: f64 = 1.08;

/// The mean nanoseconds of a call in each pass of one library over one workload.
type Passes = Vec<f64>;

/// The times of all baselines on one workload.
pub(super) struct Ranking {
    /// The time of every library, the fastest first.
    pub baselines: Vec<SoftwareTime>,
    /// The nanoseconds of a call in the very fastest process, of any library.
    pub least_ns: f64,
}

impl Ranking {
    /// Returns the time of the fastest library.
    pub fn fastest_ns(&self) -> Result<f64, BenchError> {
        let fastest = self.baselines.first().ok_or_else(|| BenchError::software("no samples"))?;
        Ok(fastest.ns.value)
    }
}

/// Times every baseline on each of `workloads`, and ranks them for each. Without a worker, all
/// rounds run in this process.
pub(super) fn time(
    settings: &Settings,
    workloads: &[&WorkloadSpec],
    steps: &Steps<'_>,
) -> Result<Vec<Ranking>, BenchError> {
    let mut contests: Vec<_> =
        workloads.iter().copied().map(Contest::new).collect::<Result<_, _>>()?;
    for round in 1..=MOST_PROCESSES {
        let open: Vec<_> = contests.iter_mut().filter(|contest| !contest.is_settled()).collect();
        if open.is_empty() {
            break;
        }
        if round > KEPT_PROCESSES {
            steps.add(1);
        }
        steps.begin("software on one core");
        check_cancel(&settings.cancel)?;
        let workloads: Vec<_> = open.iter().map(|contest| contest.workload.clone()).collect();
        let results = match Worker::of(settings) {
            Some(worker) => worker.run(&Job::OneCore(workloads))?.unwrap_or_default(),
            None => time_here(&workloads)?,
        };
        for (contest, passes_by_baseline) in open.into_iter().zip(results) {
            contest.add_process(passes_by_baseline);
        }
    }
    Ok(contests.into_iter().map(Contest::ranking).collect())
}

/// Times every baseline on each of `workloads` in this process. The result is by workload, and then
/// by baseline.
pub(crate) fn time_here(workloads: &[WorkloadSpec]) -> Result<Vec<Vec<Passes>>, BenchError> {
    let mut results = Vec::new();
    for spec in workloads {
        let workload = spec.at_least(CALLS_IN_PASS).build()?;
        // The time of signing depends on the message, so only the mean over all messages is a sample.
        let calls_in_pass =
            if spec.op()? == Op::Sign { workload.requests().len() } else { CALLS_IN_PASS };
        results.push(time_every_baseline(&workload, calls_in_pass)?);
    }
    Ok(results)
}

/// Finds the fastest library for a call, by a few passes in this process.
pub(crate) fn fastest_here(scheme: Scheme, op: Op) -> Result<SoftwareTime, BenchError> {
    let workload = Workload::new(scheme, op, 0, QUICK_PASSES * CALLS_IN_PASS, Keys::Changing)?;
    let by_baseline = time_every_baseline(&workload, CALLS_IN_PASS)?;
    let figures = by_baseline.into_iter().map(|passes| Figure::of(passes, Source::Measured));
    let fastest = ranked(scheme, figures).into_iter().next();
    fastest.ok_or_else(|| BenchError::Software(format!("no library offers {scheme}")))
}

fn time_every_baseline(
    workload: &Workload,
    calls_in_pass: usize,
) -> Result<Vec<Passes>, BenchError> {
    let baselines = algorithm(workload.scheme()).baselines();
    baselines.into_iter().map(|baseline| time_passes(baseline, workload, calls_in_pass)).collect()
}

fn time_passes(
    baseline: Baseline,
    workload: &Workload,
    calls_in_pass: usize,
) -> Result<Passes, BenchError> {
    let mut passes = Vec::new();
    let mut replies = Vec::new();
    for requests in workload.requests().chunks_exact(calls_in_pass) {
        let pass = baseline.time(requests)?;
        passes.push(pass.elapsed.as_nanos() as f64 / calls_in_pass as f64);
        replies.extend(pass.replies);
    }
    workload.check_baseline(&replies)?;
    Ok(passes)
}

/// The times of all baselines on one workload, from the processes so far.
struct Contest<'a> {
    workload: &'a WorkloadSpec,
    scheme: Scheme,
    by_baseline: Vec<FastestProcesses>,
}

impl<'a> Contest<'a> {
    fn new(workload: &'a WorkloadSpec) -> Result<Self, BenchError> {
        let scheme = workload.scheme()?;
        let baselines = algorithm(scheme).baselines().len();
        Ok(Self { workload, scheme, by_baseline: vec![FastestProcesses::default(); baselines] })
    }

    fn add_process(&mut self, passes_by_baseline: Vec<Passes>) {
        for (processes, passes) in self.by_baseline.iter_mut().zip(passes_by_baseline) {
            processes.add(passes);
        }
    }

    fn is_settled(&self) -> bool {
        self.by_baseline.iter().all(FastestProcesses::agree)
    }

    fn ranking(self) -> Ranking {
        let fastest = self.by_baseline.iter().filter_map(|processes| processes.kept.first());
        let least_ns = fastest.map(|process| process.median_ns).fold(f64::INFINITY, f64::min);
        let figures = self.by_baseline.into_iter().map(FastestProcesses::figure);
        Ranking { baselines: ranked(self.scheme, figures), least_ns }
    }
}

/// The fastest processes so far for one baseline on one workload, the very fastest first.
#[derive(Clone, Default)]
struct FastestProcesses {
    kept: Vec<Process>,
}

#[derive(Clone)]
struct Process {
    median_ns: f64,
    passes: Passes,
}

impl FastestProcesses {
    fn add(&mut self, passes: Passes) {
        let Some(median) = Figure::of(passes.iter().copied(), Source::Measured) else { return };
        self.kept.push(Process { median_ns: median.value, passes });
        self.kept.sort_by(|a, b| a.median_ns.total_cmp(&b.median_ns));
        self.kept.truncate(KEPT_PROCESSES);
    }

    fn agree(&self) -> bool {
        if self.kept.len() < KEPT_PROCESSES {
            return false;
        }
        let fastest = &self.kept[0];
        let middle = &self.kept[KEPT_PROCESSES / 2];
        middle.median_ns <= AGREEMENT * fastest.median_ns
    }

    fn figure(self) -> Option<Figure> {
        Figure::of(self.kept.into_iter().flat_map(|process| process.passes), Source::Measured)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn disturbed_processes_are_replaced_until_the_rest_agree() {
        let mut processes = FastestProcesses::default();
        for time in [41.0, 22.0, 42.0, 40.0, 23.0] {
            processes.add(vec![time; 3]);
            assert!(!processes.agree());
        }
        processes.add(vec![22.5; 3]);
        assert!(processes.agree());

        let figure = processes.figure().unwrap();
        assert_eq!(figure.value, 23.0);
        assert_eq!(figure.spread.unwrap().n, 15);
    }
}
