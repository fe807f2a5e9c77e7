//! Times one case cold, as the paper does: every call is the first of a new process.

use pqcha_devices::Target;
use pqcha_runtime::{Calling, Transfer};

use super::batches::{self, Series};
use super::case::Case;
use super::sample::{Sample, TimedWay};
use crate::error::BenchError;
use crate::progress::Steps;
use crate::settings::Settings;
use crate::target::executor_of;
use crate::worker::{Job, WorkloadSpec, cold_calls};

/// Times `case` in each of the ways of `settings`. The device must be closed, since the workers open it.
pub(super) fn time(
    settings: &Settings,
    case: &Case,
    steps: &Steps<'_>,
) -> Result<Vec<TimedWay>, BenchError> {
    let Case { scheme, op, .. } = *case;
    let calls = settings.timed_calls(1, case.is_simulated);
    let workload = case.workload(settings, settings.method.seed, calls);
    let mut timed = Vec::new();
    for &way in &settings.ways {
        steps.rename(&format!("{scheme} {op}, {way}"));
        let is_separate = way.transfer == Transfer::Separate;
        let job_for = |workload| Job::ColdPe { workload, is_separate };
        let samples = cold_calls(settings, &workload, job_for)?;
        timed.push(TimedWay { way, samples, pipeline_rates: Vec::new() });
    }
    Ok(timed)
}

/// Times this process's first call of a PE.
pub(crate) fn time_here(
    target: &Target,
    workload: &WorkloadSpec,
    transfer: Transfer,
) -> Result<Sample, BenchError> {
    let mut way = Calling::default();
    way.transfer = transfer;
    let series =
        Series { executor: executor_of(target)?.with_calling(way), warm_up: &[], calls: 1 };
    let samples = batches::time(&workload.build()?, &[series])?;
    samples.concat().pop().ok_or_else(|| BenchError::software("no call was made"))
}
