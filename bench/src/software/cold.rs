//! Times the baselines cold, as the paper does: every call is the first of a new process.

use pqcha_results::bench::SoftwareTime;
use pqcha_results::{Figure, Source};
use pqcha_software::schemes::algorithm;

use super::library::{baseline_at, ranked};
use crate::error::BenchError;
use crate::settings::Settings;
use crate::worker::{Job, LibraryRun, WorkloadSpec, cold_calls};

/// Times every baseline on each request of `workload`, and returns the fastest baseline first.
pub(super) fn time(
    settings: &Settings,
    workload: &WorkloadSpec,
) -> Result<Vec<SoftwareTime>, BenchError> {
    let scheme = workload.scheme()?;
    let mut figures = Vec::new();
    for baseline in 0..algorithm(scheme).baselines().len() {
        let job_for = |workload| Job::ColdSoftware(LibraryRun { workload, baseline });
        let times: Vec<f64> = cold_calls(settings, workload, job_for)?;
        figures.push(Figure::of(times, Source::Measured));
    }
    Ok(ranked(scheme, figures))
}

/// Returns the nanoseconds of this process's first call of a library.
pub(crate) fn time_here(run: &LibraryRun) -> Result<f64, BenchError> {
    let workload = run.workload.build()?;
    let baseline = baseline_at(workload.scheme(), run.baseline)?;
    let pass = baseline.time_cold(workload.requests())?;
    workload.check_baseline(&pass.replies)?;
    Ok(pass.elapsed.as_nanos() as f64)
}
