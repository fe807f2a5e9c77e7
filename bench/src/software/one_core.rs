//! Times the baselines on one core, in several processes.
//!
//! Some processes run PQClean 20 to 35% slower from start to end, and a busy neighbour on the same
//! core can nearly double its time for seconds. Both only ever add time, and would flatter the
//! hardware. So a figure comes from the least disturbed of several processes.

use std::ffi::OsString;

use pqcha_results::bench::SoftwareTime;
use pqcha_results::{Figure, Source};
use pqcha_runtime::Op;
use pqcha_software::baselines::Baseline;
use pqcha_software::schemes::algorithm;

use super::{PASS, ranked};
use crate::worker::{Inputs, Job, delegate};
use crate::{BenchError, Workload};

/// Processes whose passes make a figure.
const KEPT: usize = 5;

/// Processes that are tried for a case on which the fastest do not agree.
const MOST_PROCESSES: usize = 15;

/// The processes agree when their median is within this factor of the fastest.
const AGREEMENT: f64 = 1.08;

/// Nanoseconds a call in each pass, by case and then by baseline.
type Passes = Vec<Vec<Vec<f64>>>;

/// Every baseline's time for each case, the fastest first. Without a `worker` it is all one process.
/// `go_on` hears of each round, and may end them.
pub(crate) fn sample(
    cases: &[Inputs],
    worker: Option<&[OsString]>,
    go_on: &mut dyn FnMut(&str) -> bool,
) -> Result<Vec<Vec<SoftwareTime>>, BenchError> {
    let schemes =
        cases.iter().map(|it| Ok(it.call()?.0)).collect::<Result<Vec<_>, BenchError>>()?;
    let mut runs: Vec<_> =
        schemes.iter().map(|&it| vec![Runs::default(); algorithm(it).baselines().len()]).collect();
    for round in 1..=MOST_PROCESSES {
        let open = cases.iter().cloned().zip(&mut runs);
        let (open, runs): (Vec<_>, Vec<_>) =
            open.filter(|(_, runs)| !runs.iter().all(Runs::agree)).unzip();
        if open.is_empty() || !go_on(&format!("software, round {round}")) {
            break;
        }
        let results = match worker {
            Some(_) => delegate(worker, &Job::OneCore(open))?.unwrap_or_default(),
            None => work(&open)?,
        };
        for (runs, passes) in runs.into_iter().zip(results) {
            runs.iter_mut().zip(passes).for_each(|(runs, passes)| runs.add(passes));
        }
    }
    let figures = runs.into_iter().map(|runs| runs.into_iter().map(Runs::figure));
    Ok(schemes.into_iter().zip(figures).map(|(it, all)| ranked(it, all)).collect())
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

pub(crate) fn work(cases: &[Inputs]) -> Result<Passes, BenchError> {
    let case = |inputs: &Inputs| {
        let ((scheme, op), workload) = (inputs.call()?, inputs.at_least(PASS).workload()?);
        // Signing time depends on the message, so only the mean over all of them is a sample.
        let pass = if op == Op::Sign { workload.requests().len() } else { PASS };
        algorithm(scheme)
            .baselines()
            .iter()
            .map(|&baseline| time(baseline, &workload, pass))
            .collect()
    };
    cases.iter().map(case).collect()
}

pub(super) fn time(
    baseline: Baseline,
    workload: &Workload,
    pass: usize,
) -> Result<Vec<f64>, BenchError> {
    let (mut passes, mut replies) = (Vec::new(), Vec::new());
    for requests in workload.requests().chunks_exact(pass) {
        let done = baseline.time(requests)?;
        passes.push(done.elapsed.as_nanos() as f64 / pass as f64);
        replies.extend(done.replies);
    }
    workload.check_baseline(&replies)?;
    Ok(passes)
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
