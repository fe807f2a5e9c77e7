//! Times the baselines, which are the optimised libraries that a PE is held against.
//!
//! `one_core` and `all_cores` time warm calls, and `cold` the first call of a process. In each of
//! them, `time` starts workers and `time_here` is what a worker does. `library` finds and ranks the
//! baselines of a scheme. The folder uses the workloads, the settings and the worker.

pub(crate) mod all_cores;
pub(crate) mod cold;
mod library;
pub(crate) mod one_core;

use pqcha_results::Figure;
use pqcha_results::bench::SoftwareTime;

use crate::error::{BenchError, check_cancel};
use crate::settings::Settings;
use crate::worker::{LibraryRun, WorkloadSpec};

/// What software achieves for one operation of one scheme.
pub(crate) struct SoftwareFigures {
    /// The time of every library, the fastest first.
    pub baselines: Vec<SoftwareTime>,
    /// The calls a second of the fastest library on all cores. Cold calls have no such figure.
    pub all_cores: Option<Figure>,
}

/// Times each of `workloads`, cold or warm as `settings` ask.
pub(crate) fn time(
    settings: &Settings,
    workloads: Vec<WorkloadSpec>,
    progress: &mut dyn FnMut(&str),
) -> Result<Vec<SoftwareFigures>, BenchError> {
    if workloads.is_empty() {
        return Ok(Vec::new());
    }
    if !settings.method.cold {
        return time_warm(settings, workloads, progress);
    }
    let mut figures = Vec::new();
    for workload in &workloads {
        progress(&format!("{} {} in software", workload.scheme()?, workload.op()?));
        let baselines = cold::time(settings, workload)?;
        figures.push(SoftwareFigures { baselines, all_cores: None });
    }
    Ok(figures)
}

fn time_warm(
    settings: &Settings,
    workloads: Vec<WorkloadSpec>,
    progress: &mut dyn FnMut(&str),
) -> Result<Vec<SoftwareFigures>, BenchError> {
    let times = one_core::time(settings, &workloads, progress)?;

    progress("software on all cores");
    check_cancel(&settings.cancel)?;
    let mut fastest = Vec::new();
    for (workload, ranked) in workloads.into_iter().zip(&times) {
        let baseline = library::index_of_fastest(workload.scheme()?, ranked);
        fastest.push(LibraryRun { workload, baseline });
    }
    let rates = all_cores::time(settings, &fastest)?;

    let both = times.into_iter().zip(rates);
    Ok(both.map(|(baselines, rate)| SoftwareFigures { baselines, all_cores: Some(rate) }).collect())
}
