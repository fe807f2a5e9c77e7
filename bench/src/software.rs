//! Times the baselines, in several processes.
//!
//! Some processes run PQClean 20 to 35% slower from start to end, and a busy neighbour on the same
//! core can nearly double its time for seconds. Both only ever add time, and would flatter the
//! hardware. So a figure comes from the least disturbed of several processes.

use std::ffi::OsString;
use std::process::{Command, Stdio};

use pqcha_runtime::{Op, Scheme};
use pqcha_software::baseline::Baseline;
use serde::{Deserialize, Serialize};

use crate::{BenchError, Figure, SoftwareTime, Source, Workload};

/// Processes whose passes make a figure.
const KEPT: usize = 5;

/// Processes that are tried for a case on which the fastest do not agree.
const MOST_PROCESSES: usize = 15;

/// The processes agree when their median is within this factor of the fastest.
const AGREEMENT: f64 = 1.08;

/// Calls under one clock reading. Their inputs and outputs fit the second-level cache.
const PASS: usize = 50;

/// What one process times.
#[derive(Serialize, Deserialize)]
struct Job {
    seed: u64,
    samples: usize,
    /// Names of schemes and operations.
    cases: Vec<(String, String)>,
}

/// Nanoseconds a call in each pass, by case and then by baseline.
type Passes = Vec<Vec<Vec<f64>>>;

/// Every baseline's time for each case, the fastest first. Without a `worker` it is all one process.
/// `go_on` hears of each round, and may end them.
pub(crate) fn sample(
    cases: &[(Scheme, Op)],
    (seed, samples): (u64, usize),
    worker: Option<&[OsString]>,
    go_on: &mut dyn FnMut(&str) -> bool,
) -> Result<Vec<Vec<SoftwareTime>>, BenchError> {
    let no_runs = |&(scheme, _): &(Scheme, Op)| vec![Runs::default(); Baseline::all(scheme).len()];
    let mut runs: Vec<Vec<Runs>> = cases.iter().map(no_runs).collect();
    for round in 1..=MOST_PROCESSES {
        let open: Vec<_> =
            cases.iter().zip(&mut runs).filter(|(_, runs)| !runs.iter().all(Runs::agree)).collect();
        if open.is_empty() || !go_on(&format!("software, round {round}")) {
            break;
        }
        let names = open.iter().map(|((scheme, op), _)| (scheme.to_string(), op.to_string()));
        let job = Job { seed, samples, cases: names.collect() };
        let results = worker.map_or_else(|| work(&job), |command| delegate(command, &job))?;
        for ((_, runs), passes) in open.into_iter().zip(results) {
            runs.iter_mut().zip(passes).for_each(|(runs, passes)| runs.add(passes));
        }
    }
    let times = |(&(scheme, _), runs): (&(Scheme, Op), Vec<Runs>)| {
        let time = |(baseline, runs): (&Baseline, Runs)| {
            Some(SoftwareTime {
                library: baseline.name(),
                code: baseline.code(),
                ns: runs.figure()?,
            })
        };
        let mut times: Vec<_> = Baseline::all(scheme).iter().zip(runs).filter_map(time).collect();
        times.sort_by(|a, b| a.ns.value.total_cmp(&b.ns.value));
        times
    };
    Ok(cases.iter().zip(runs).map(times).collect())
}

/// The fastest processes so far for one baseline and case: each one's median, and its passes.
#[derive(Clone, Default)]
struct Runs(Vec<(f64, Vec<f64>)>);

impl Runs {
    fn add(&mut self, passes: Vec<f64>) {
        let median = Figure::of(passes.iter().copied(), Source::Measured);
        self.0.extend(median.map(|median| (median.value, passes)));
        self.0.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.0.truncate(KEPT);
    }

    fn agree(&self) -> bool {
        self.0.len() == KEPT && self.0[KEPT / 2].0 <= AGREEMENT * self.0[0].0
    }

    fn figure(self) -> Option<Figure> {
        Figure::of(self.0.into_iter().flat_map(|(_, passes)| passes), Source::Measured)
    }
}

/// The other end of [`Settings::worker`](crate::Settings::worker): takes its last argument, and
/// gives what it must print. The format is private, and holds only within one build.
pub fn serve_worker(job: &str) -> Result<String, BenchError> {
    let passes = work(&serde_json::from_str(job).map_err(failed)?)?;
    serde_json::to_string(&passes).map_err(failed)
}

fn delegate(command: &[OsString], job: &Job) -> Result<Passes, BenchError> {
    let (program, arguments) = command.split_first().ok_or_else(|| failed("no worker command"))?;
    let job = serde_json::to_string(job).map_err(failed)?;
    let output = Command::new(program).args(arguments).arg(job).stdin(Stdio::null()).output();
    let output =
        output.map_err(|error| failed(format!("{} does not start: {error}", program.display())))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(failed(format!("its process ended with {}: {}", output.status, said.trim())));
    }
    serde_json::from_slice(&output.stdout).map_err(failed)
}

fn work(job: &Job) -> Result<Passes, BenchError> {
    let case = |(scheme, op): &(String, String)| {
        let (scheme, op) = (scheme.parse().map_err(failed)?, op.parse().map_err(failed)?);
        let workload = Workload::new(scheme, op, job.seed, job.samples.max(PASS))?;
        // Signing time depends on the message, so only the mean over all of them is a sample.
        let pass = if op == Op::Sign { workload.requests().len() } else { PASS };
        Baseline::all(scheme)
            .iter()
            .map(|&baseline| time(baseline, scheme, &workload, pass))
            .collect()
    };
    job.cases.iter().map(case).collect()
}

fn time(
    baseline: Baseline,
    scheme: Scheme,
    workload: &Workload,
    pass: usize,
) -> Result<Vec<f64>, BenchError> {
    let (mut passes, mut replies) = (Vec::new(), Vec::new());
    for requests in workload.requests().chunks_exact(pass) {
        let done = baseline.time(scheme, requests)?;
        passes.push(done.elapsed.as_nanos() as f64 / pass as f64);
        replies.extend(done.replies);
    }
    workload.check_baseline(&replies)?;
    Ok(passes)
}

fn failed(why: impl ToString) -> BenchError {
    BenchError::Software(why.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn disturbed_processes_are_replaced_until_the_rest_agree() {
        let mut runs = Runs::default();
        for (time, agree) in [
            (41.0, false),
            (22.0, false),
            (42.0, false),
            (40.0, false),
            (23.0, false),
            (22.5, true),
        ] {
            runs.add(vec![time; 3]);
            assert_eq!(runs.agree(), agree);
        }
        let figure = runs.figure().unwrap();
        assert_eq!((figure.value, figure.spread.unwrap().n), (23.0, 15));
    }
}
