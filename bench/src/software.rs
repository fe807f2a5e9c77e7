//! Times the baselines, in several processes.
//!
//! About one process in 15 runs PQClean's ML-KEM 20 to 35% slower from start to end, so the
//! median is taken over the passes of several.

use std::ffi::OsString;
use std::process::{Command, Stdio};

use pqcha_runtime::{Op, Scheme};
use pqcha_software::baseline::Baseline;
use serde::{Deserialize, Serialize};

use crate::{BenchError, Figure, SoftwareTime, Source, Workload};

const PROCESSES: usize = 5;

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
    let names = cases.iter().map(|(scheme, op)| (scheme.to_string(), op.to_string()));
    let job = Job { seed, samples, cases: names.collect() };
    let mut runs = Vec::new();
    for process in 1..=PROCESSES {
        if !go_on(&format!("software, round {process} of {PROCESSES}")) {
            break;
        }
        runs.push(worker.map_or_else(|| work(&job), |command| delegate(command, &job))?);
    }
    let times = |(case, &(scheme, _)): (usize, &(Scheme, Op))| {
        let time = |(index, baseline): (usize, &Baseline)| {
            let passes = runs.iter().filter_map(|run| run.get(case)?.get(index)).flatten().copied();
            let ns = Figure::of(passes, Source::Measured)?;
            Some(SoftwareTime { library: baseline.name(), code: baseline.code(), ns })
        };
        let mut times: Vec<_> = Baseline::all(scheme).iter().enumerate().filter_map(time).collect();
        times.sort_by(|a, b| a.ns.value.total_cmp(&b.ns.value));
        times
    };
    Ok(cases.iter().enumerate().map(times).collect())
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
