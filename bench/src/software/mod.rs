//! Times the baselines, which are the optimised libraries that a PE is held against.
//!
//! `one_core` and `all_cores` time warm calls, and `cold` the first call of a process. In each of
//! them, `time` starts workers and `time_here` is what a worker does. `library` finds and ranks the
//! baselines of a scheme. The folder uses the workloads, the settings, the watch on the host and the worker.

pub(crate) mod all_cores;
pub(crate) mod cold;
mod library;
pub(crate) mod one_core;

use pqcha_results::bench::{Disturbance, SoftwareTime};
use pqcha_results::units::NS_PER_S;
use pqcha_results::{Figure, Host, Source};

use crate::error::BenchError;
use crate::host::{Watch, Watched};
use crate::progress::Steps;
use crate::settings::Settings;
use crate::worker::{LibraryRun, WorkloadSpec};
use all_cores::Rate;

/// The time on one core is disturbed if it is this far above that of the very fastest process.
const MOST_SCATTER: f64 = 1.3;

/// Hardware threads of one core may hinder each other so much that together they reach only this
/// share of the rate of one alone.
const LEAST_GAIN: f64 = 0.9;

/// What software achieves for one operation of one scheme.
pub(crate) struct SoftwareFigures {
    /// The time of every library, the fastest first.
    pub baselines: Vec<SoftwareTime>,
    /// The calls a second of the fastest library on all cores. Cold calls have no such figure.
    pub all_cores: Option<Figure>,
}

/// Counts the steps in which so many `workloads` are timed, if nothing disturbs them.
pub(crate) fn planned_steps(settings: &Settings, workloads: usize) -> usize {
    if settings.method.cold || workloads == 0 {
        workloads
    } else {
        one_core::KEPT_PROCESSES + all_cores::PROCESSES
    }
}

/// Times each of `workloads`, cold or warm as `settings` ask. Those that were disturbed are timed again.
pub(crate) fn time(
    settings: &Settings,
    workloads: &[WorkloadSpec],
    steps: &Steps<'_>,
) -> Result<Vec<Watched<SoftwareFigures>>, BenchError> {
    if workloads.is_empty() {
        return Ok(Vec::new());
    }
    Watch::of(settings).measure_each(workloads, |workloads, is_repeat| {
        if is_repeat {
            steps.add(planned_steps(settings, workloads.len()));
        }
        let time = if settings.method.cold { time_cold } else { time_warm };
        time(settings, workloads, steps)
    })
}

fn time_cold(
    settings: &Settings,
    workloads: &[&WorkloadSpec],
    steps: &Steps<'_>,
) -> Result<Vec<Watched<SoftwareFigures>>, BenchError> {
    let mut figures = Vec::new();
    for workload in workloads {
        steps.begin(&format!("{} {} in software", workload.scheme()?, workload.op()?));
        // Each workload has its own stretch of time, so a burst can hit one and spare the others.
        figures.push(Watch::of(settings).during(|| {
            Ok(SoftwareFigures { baselines: cold::time(settings, workload)?, all_cores: None })
        })?);
    }
    Ok(figures)
}

fn time_warm(
    settings: &Settings,
    workloads: &[&WorkloadSpec],
    steps: &Steps<'_>,
) -> Result<Vec<Watched<SoftwareFigures>>, BenchError> {
    let rankings = one_core::time(settings, workloads, steps)?;
    let mut fastest = Vec::new();
    for (&workload, ranking) in workloads.iter().zip(&rankings) {
        let baseline = library::index_of_fastest(workload.scheme()?, &ranking.baselines);
        let run = LibraryRun { workload: workload.clone(), baseline };
        fastest.push((run, NS_PER_S / ranking.fastest_ns()?));
    }
    let rates = all_cores::time(settings, &fastest, steps)?;

    let cores = Host::available_cores();
    let mut figures = Vec::new();
    for (ranking, rate) in rankings.into_iter().zip(rates) {
        let one_core_ns = ranking.fastest_ns()?;
        let Watched { value, disturbance } = judge(one_core_ns, ranking.least_ns, rate, cores);
        let all_cores = Some(Figure::single(value, Source::Measured));
        let value = SoftwareFigures { baselines: ranking.baselines, all_cores };
        figures.push(Watched { value, disturbance });
    }
    Ok(figures)
}

/// Returns the calls a second that a host with so many `cores` can make, and what speaks against the
/// figures. `least_ns` is the time of the very fastest process on one core.
fn judge(one_core_ns: f64, least_ns: f64, all_cores: Rate, cores: usize) -> Watched<f64> {
    let one_core = NS_PER_S / one_core_ns;
    // Where more threads gain nothing, the host does best with one.
    let gains_nothing = (LEAST_GAIN * one_core..one_core).contains(&all_cores.calls_per_s);
    let value = if gains_nothing || cores == 1 { one_core } else { all_cores.calls_per_s };
    let disturbance = if all_cores.was_preempted && cores > 1 {
        Some(Disturbance::Preempted)
    } else if one_core_ns > MOST_SCATTER * least_ns {
        Some(Disturbance::Scattered)
    } else {
        Disturbance::of_rates(one_core, value, cores)
    };
    Watched { value, disturbance }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Judges a host whose one core takes 10 us for a call, and 9.8 us in its fastest process.
    fn judged(cores: usize, calls_per_s: f64, was_preempted: bool) -> (f64, Option<Disturbance>) {
        let judged = judge(10e3, 9.8e3, Rate { calls_per_s, was_preempted }, cores);
        (judged.value, judged.disturbance)
    }

    #[test]
    fn every_kind_of_quiet_host_is_trusted() {
        // These are whole cores, hardware threads, and four large cores with four small ones.
        assert_eq!(judged(2, 198e3, false), (198e3, None));
        assert_eq!(judged(2, 104e3, false), (104e3, None));
        assert_eq!(judged(8, 560e3, false), (560e3, None));
        // Hardware threads may hinder each other, and a quota of half a core throttles its one thread.
        assert_eq!(judged(2, 96e3, false), (100e3, None));
        assert_eq!(judged(1, 50e3, true), (100e3, None));
    }

    #[test]
    fn a_plausible_rate_from_shared_cores_is_not() {
        assert_eq!(judged(2, 110e3, true).1, Some(Disturbance::Preempted));
    }

    #[test]
    fn figures_that_contradict_each_other_are_not() {
        assert_eq!(judged(2, 17.7e3, false).1, Some(Disturbance::AllCoresSlower));
        assert_eq!(judged(2, 350e3, false).1, Some(Disturbance::OneCoreTooSlow));
        let rate = Rate { calls_per_s: 190e3, was_preempted: false };
        assert_eq!(judge(10e3, 6e3, rate, 2).disturbance, Some(Disturbance::Scattered));
    }
}
