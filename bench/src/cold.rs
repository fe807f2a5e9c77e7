//! The paper's method: every call is the first of a new process.

use pqcha_devices::Target;
use pqcha_results::bench::SoftwareTime;
use pqcha_results::{Figure, Source};
use pqcha_runtime::{Calling, Error, Op, Scheme, Transfer};
use pqcha_software::schemes::algorithm;
use serde::de::DeserializeOwned;

use crate::case::executor;
use crate::phases::Timing;
use crate::sample::Sample;
use crate::worker::{Inputs, Job, delegate, failed};
use crate::{BenchError, Keys, Settings, phases, software};

/// The results of `calls` processes, each with an input of its own.
fn processes<T: DeserializeOwned>(
    settings: &Settings,
    (scheme, op): (Scheme, Op),
    calls: usize,
    job: impl Fn(Inputs) -> Job,
) -> Result<Vec<T>, BenchError> {
    let process = |input: usize| {
        let seed = settings.method.seed.wrapping_add(input as u64);
        let job = job(Inputs::new((scheme, op), seed, 1, Keys::Same));
        let result = delegate(settings.worker.as_deref(), &job);
        if settings.cancel.is_cancelled() {
            return Err(Error::Cancelled.into());
        }
        result?.ok_or(BenchError::WrongResult { scheme, op, input })
    };
    (0..calls).map(process).collect()
}

pub(crate) fn on_pe(
    settings: &Settings,
    call: (Scheme, Op),
    transfer: Transfer,
    calls: usize,
) -> Result<Vec<Sample>, BenchError> {
    let separate = transfer == Transfer::Separate;
    processes(settings, call, calls, |inputs| Job::ColdPe { inputs, separate })
}

/// Every baseline's time, the fastest first.
pub(crate) fn in_software(
    settings: &Settings,
    call: (Scheme, Op),
    calls: usize,
) -> Result<Vec<SoftwareTime>, BenchError> {
    let mut figures = Vec::new();
    for index in 0..algorithm(call.0).baselines().len() {
        let times: Vec<f64> = processes(settings, call, calls, |it| Job::ColdSoftware(it, index))?;
        figures.push(Figure::of(times, Source::Measured));
    }
    Ok(software::ranked(call.0, figures))
}

pub(crate) fn first_on(
    target: &Target,
    inputs: &Inputs,
    separate: bool,
) -> Result<Sample, BenchError> {
    let mut way = Calling::default();
    way.transfer = if separate { Transfer::Separate } else { Transfer::Packed };
    let (executor, workload) = (executor(target)?.with_calling(way), inputs.workload()?);
    let samples = phases::sample(&workload, &[Timing { executor, warm_up: &[], calls: 1 }])?;
    samples.concat().pop().ok_or_else(|| failed("no call was made"))
}

/// Nanoseconds.
pub(crate) fn first_in_software(inputs: &Inputs, baseline: usize) -> Result<f64, BenchError> {
    let workload = inputs.workload()?;
    let baseline = algorithm(workload.scheme()).baselines().get(baseline).copied();
    let baseline = baseline.ok_or_else(|| failed("no such library"))?;
    let pass = baseline.time_cold(workload.requests())?;
    workload.check_baseline(&pass.replies)?;
    Ok(pass.elapsed.as_nanos() as f64)
}
