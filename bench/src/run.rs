//! One benchmark: the PEs first, so that a broken device fails at once, and then the software.

use std::ffi::OsString;
use std::time::Duration;

use pqcha_devices::Target;
use pqcha_runtime::{Cancel, Cost, Cycles, Error, Executor, Op, Scheme};

use crate::{BenchError, BusPerOp, Figure, Measurement, Report, SoftwareTime, Source, Workload};
use crate::{host, phases, published, software};

/// All inputs and results of one operation are in memory together, some 10 KB for each.
const MOST_SAMPLES: usize = 100_000;

/// The settings of [`run`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Only these schemes; with none, all that the device holds.
    pub schemes: Vec<Scheme>,
    /// Only these operations; with none, all.
    pub ops: Vec<Op>,
    /// Timed calls of each PE. The default is 300.
    pub samples: usize,
    /// What the inputs are made from.
    pub seed: u64,
    /// A command that hands its last argument to [`serve_worker`](crate::serve_worker). With it
    /// the software is timed in several processes; without it, in this one.
    pub worker: Option<Vec<OsString>>,
    /// Ends the run early. Give it the executor's flag, so that both stop together.
    pub cancel: Cancel,
}

impl Default for Settings {
    fn default() -> Self {
        let (schemes, ops, worker, cancel) = Default::default();
        Self { schemes, ops, samples: 300, seed: 0, worker, cancel }
    }
}

impl Settings {
    fn cases(&self) -> Result<Vec<(Scheme, Op)>, BenchError> {
        if !(1..=MOST_SAMPLES).contains(&self.samples) {
            return Err(BenchError::Usage(format!(
                "the number of samples must be from 1 to {MOST_SAMPLES}"
            )));
        }
        let cases: Vec<_> = Scheme::calls()
            .filter(|(scheme, _)| self.schemes.is_empty() || self.schemes.contains(scheme))
            .filter(|(_, op)| self.ops.is_empty() || self.ops.contains(op))
            .collect();
        if cases.is_empty() {
            return Err(BenchError::Usage(
                "none of these schemes has one of these operations".into(),
            ));
        }
        Ok(cases)
    }
}

/// Times `target`, which should be open without guard bytes. `progress` hears what is under way.
pub fn run(
    target: &Target,
    settings: &Settings,
    progress: &mut dyn FnMut(&str),
) -> Result<Report, BenchError> {
    let no_pes = || {
        BenchError::Usage(format!(
            "`{}` has no PEs to time: choose a card with --device",
            target.name()
        ))
    };
    let executor = target.executor().ok_or_else(no_pes)?;
    let (mut cases, &Settings { seed, samples, .. }) = (settings.cases()?, settings);
    cases.retain(|&(scheme, op)| target.describes(scheme, op));
    if cases.is_empty() {
        let advice = "`pqcha kat` and `pqcha core run` give the cycles of other functions";
        return Err(BenchError::Usage(format!(
            "{}, and no NIST call that was asked for\n  {advice}",
            target.offer()
        )));
    }
    let lacking = if settings.schemes.is_empty() { target.keep_held(&mut cases)? } else { None };
    let mut costs = Vec::new();
    for &(scheme, op) in &cases {
        progress(&format!("{scheme} {op}"));
        costs.push(phases::sample(
            executor,
            scheme,
            &Workload::new(scheme, op, seed, samples)?,
            target.conditions().is_some(),
        )?);
    }
    let mut announce = |what: &str| {
        progress(what);
        !settings.cancel.is_cancelled()
    };
    let times =
        software::sample(&cases, (seed, samples), settings.worker.as_deref(), &mut announce);
    if settings.cancel.is_cancelled() {
        return Err(Error::Cancelled.into());
    }
    let measured = cases.into_iter().zip(costs).zip(times?);
    let results =
        measured.map(|((case, costs), baselines)| measurement(executor, case, &costs, baselines));
    Ok(Report {
        schema: 1,
        device: target.name(),
        version: env!("CARGO_PKG_VERSION"),
        clock_mhz: executor.device().info().clock_mhz,
        simulation: target.conditions(),
        notes: lacking.into_iter().collect(),
        cpu: host::cpu(),
        seed,
        samples,
        results: results.collect::<Result<_, _>>()?,
    })
}

fn measurement(
    executor: &Executor,
    (scheme, op): (Scheme, Op),
    costs: &[Cost],
    baselines: Vec<SoftwareTime>,
) -> Result<Measurement, BenchError> {
    let physical = executor.device().info().physical;
    let source = if physical { Source::Measured } else { Source::Emulated };
    let no_samples = || BenchError::Software(format!("{scheme} {op} has no samples"));
    let phase = |time: fn(&Cost) -> Duration| {
        Figure::of(costs.iter().map(|cost| time(cost).as_nanos() as f64), source)
            .ok_or_else(no_samples)
    };
    let cycles = |part: fn(Cycles) -> u64| {
        Figure::of(
            costs.iter().filter_map(|cost| Some(part(cost.cycles?) as f64)),
            Source::Simulated,
        )
    };
    let total_ns = phase(|cost| cost.start + cost.wait + cost.release)?;
    let fastest = baselines.first().ok_or_else(no_samples)?;
    let per_op = BusPerOp::mean(&costs.iter().map(|cost| cost.bus).collect::<Vec<_>>());
    Ok(Measurement {
        scheme: scheme.name(),
        op: op.name(),
        pe: executor.find(scheme, op)?.0.name.clone(),
        start_ns: phase(|cost| cost.start)?,
        wait_ns: phase(|cost| cost.wait)?,
        release_ns: phase(|cost| cost.release)?,
        total_ns,
        cycles: cycles(|it| it.total),
        memory_wait_cycles: cycles(|it| it.waiting),
        clearing_ns: Some(phase(|cost| cost.clearing)?).filter(|_| per_op.clearing_transfers > 0.0),
        software_ns: fastest.ns,
        software: format!("{} {}", fastest.library, fastest.code),
        speedup: physical.then(|| Figure::single(fastest.ns.value / total_ns.mean(), source)),
        per_op,
        baselines,
        published: published::beside(scheme, op),
    })
}
