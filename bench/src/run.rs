//! One benchmark: the PEs first, so that a broken device fails at once, and then the software.

use std::cell::RefCell;
use std::num::NonZeroUsize;

use pqcha_devices::Target;
use pqcha_results::bench::{Benchmark, SoftwareTime};
use pqcha_results::{Figure, Host, MOST_MASTERS, Simulation, Source, counted};
use pqcha_runtime::{Calling, Error, Executor};
use pqcha_software::baselines::Baseline;
use pqcha_software::schemes::algorithm;

use crate::case::{Case, executor, source};
use crate::measurement::{Findings, Timed};
use crate::phases::Timing;
use crate::projection::{ASSUMED_MHZ, Model};
use crate::selection::check_named;
use crate::settings::{keys, pes, timed_calls};
use crate::software::{all_cores, one_core};
use crate::worker::Inputs;
use crate::{BenchError, Settings, Workload};
use crate::{cold, phases, throughput, traffic};

/// Calls before the first that counts. They start the PE's thread and fill the caches.
const WARM_UP: usize = 20;

/// Times `target`, which should be open without guard bytes. `progress` hears what is under way.
///
/// The target is closed before cold calls, whose processes need the card for themselves.
pub fn run(
    target: Target,
    settings: &Settings,
    progress: &mut dyn FnMut(&str),
) -> Result<Benchmark, BenchError> {
    let (cases, mut notes) = cases(&target, settings)?;
    let (info, simulation) = (executor(&target)?.device().info(), target.conditions());
    let (method, link) = (&settings.method, &settings.link);
    let mut run = Run { settings, is_simulated: simulation.is_some(), progress };
    let target = Some(target).filter(|_| !method.cold);
    let executor = target.as_ref().and_then(Target::executor);
    let time = |case| match executor {
        Some(executor) => run.warm(executor, case),
        None => run.cold(case),
    };
    let timed = cases.iter().map(time).collect::<Result<Vec<_>, _>>()?;
    drop(target);
    let software = run.in_software(&cases);
    if settings.cancel.is_cancelled() {
        return Err(Error::Cancelled.into());
    }

    let mhz = method.mhz.or(info.clock_mhz).unwrap_or(ASSUMED_MHZ);
    let (model, source) = (Model { link, mhz, cold: method.cold }, source(&info));
    let (mut results, mut scaling) = (Vec::new(), Vec::new());
    for ((case, ways), (baselines, all_cores)) in cases.iter().zip(&timed).zip(software?) {
        let inputs = Workload::new(case.scheme, case.op, method.seed, 2, keys(method))?;
        let (requests, baselines) = (inputs.requests(), &baselines[..]);
        let findings = Findings {
            case,
            method,
            model,
            source,
            requests,
            payload: traffic::payload(case, requests)?,
            ways,
            baselines,
            all_cores,
            packing: RefCell::default(),
        };
        for timed in ways {
            results.push(findings.measurement(timed)?);
        }
        scaling.extend((!method.cold).then(|| findings.scaling()).transpose()?);
    }
    for result in &results {
        let most = result.memory.map(|memory| (memory.most_pes(), memory.masters));
        if let Some((most, masters)) = most.filter(|(most, _)| result.pes > *most) {
            let note = format!(
                "`{}` has {}, and TaPaSCo connects {MOST_MASTERS}, so no projection has more than {}",
                result.pe,
                counted(masters, "master"),
                counted(most, "PE")
            );
            notes.extend((!notes.contains(&note)).then_some(note));
        }
    }
    if link.origins(method.cold).iter().any(|it| it.source == Source::Emulated) {
        notes.push(
            "the link is that of a virtual card, so no projection says anything about PCIe".into(),
        );
    }
    Ok(Benchmark {
        device: info.name,
        clock_mhz: info.clock_mhz,
        simulation: simulation.map(|conditions| Simulation {
            description: Some(conditions.to_string()),
            ..Simulation::new(conditions.latency, conditions.stalls)
        }),
        notes,
        version: env!("CARGO_PKG_VERSION").into(),
        commit: settings.commit.clone(),
        host: Host::this(),
        settings: *method,
        projected_mhz: mhz,
        results,
        scaling,
        link: link.clone(),
    })
}

/// Those that the settings ask for and the target has, and a note on the rest.
fn cases(target: &Target, settings: &Settings) -> Result<(Vec<Case>, Vec<String>), BenchError> {
    let mut calls = executor(target).and_then(|_| settings.calls())?;
    calls.retain(|&(scheme, op)| target.describes(scheme, op));
    if calls.is_empty() {
        let advice = "`pqcha kat` and `pqcha core run` give the cycles of other functions";
        return Err(BenchError::Usage(format!(
            "{}, and no NIST call that was asked for\n  {advice}",
            target.offer()
        )));
    }
    let lacking = if settings.schemes.is_empty() { target.keep_held(&mut calls)? } else { None };
    check_named(target, settings, &calls)?;
    // A simulation's throughput is only projected, for any number.
    let most = settings.ways.iter().map(pes).max().filter(|_| target.conditions().is_none());
    if let Some(fewer) = most.and_then(|most| target.fewer_instances(&calls, most)) {
        return Err(BenchError::Usage(fewer));
    }
    let cases = calls.into_iter().map(|call| Case::find(target, call));
    Ok((cases.collect::<Result<_, _>>()?, lacking.into_iter().collect()))
}

fn with_pes(mut way: Calling, pes: usize) -> Calling {
    way.instances = NonZeroUsize::new(pes);
    way
}

struct Run<'a> {
    settings: &'a Settings,
    is_simulated: bool,
    progress: &'a mut dyn FnMut(&str),
}

/// Every baseline's time, the fastest first, and that one's throughput on all cores.
type Software = (Vec<SoftwareTime>, Option<Figure>);

impl Run<'_> {
    fn calls(&self, batch: usize) -> usize {
        timed_calls(&self.settings.method, batch, self.is_simulated)
    }

    fn cold(&mut self, &Case { scheme, op, .. }: &Case) -> Result<Vec<Timed>, BenchError> {
        let (settings, calls) = (self.settings, self.calls(1));
        let time = |&way: &Calling| {
            (self.progress)(&format!("{scheme} {op}, {way}"));
            let samples = cold::on_pe(settings, (scheme, op), way.transfer, calls)?;
            Ok(Timed { way, samples, rates: Vec::new() })
        };
        settings.ways.iter().map(time).collect()
    }

    fn warm(&mut self, executor: &Executor, case: &Case) -> Result<Vec<Timed>, BenchError> {
        let (Settings { ways, method, .. }, &Case { scheme, op, .. }) = (self.settings, case);
        (self.progress)(&format!("{scheme} {op}"));
        // A simulation is slow and counts cycles, so one batch warms it.
        let least = if self.is_simulated { 1 } else { WARM_UP };
        let inputs = |seed, calls: &dyn Fn(usize) -> usize| {
            let most = ways.iter().map(|way| calls(way.batch())).max().unwrap_or(0);
            Workload::new(scheme, op, seed, most, keys(method))
        };
        let workload = inputs(method.seed, &|batch| self.calls(batch))?;
        // Other keys, so that the first timed call does not find its own on the card.
        let seed = method.seed ^ u64::from(!method.same_key);
        let warm_up = inputs(seed, &|batch| least.next_multiple_of(batch))?;

        // The phases are those of one instance, whatever the number.
        let mut timings: Vec<Timing<'_>> = Vec::new();
        let mut timing_of = |&way: &Calling| {
            let alone = with_pes(way, 1);
            timings.iter().position(|it| it.executor.calling() == alone).unwrap_or_else(|| {
                let warm_up = &warm_up.requests()[..least.next_multiple_of(way.batch())];
                let (executor, calls) = (executor.with_calling(alone), self.calls(way.batch()));
                timings.push(Timing { executor, warm_up, calls });
                timings.len() - 1
            })
        };
        let places: Vec<_> = ways.iter().map(&mut timing_of).collect();
        let samples = phases::sample(&workload, &timings)?;
        let time = |(&way, at): (&Calling, usize)| {
            (self.progress)(&format!("{scheme} {op}, {way}"));
            let executor = executor.with_calling(with_pes(way, pes(&way)));
            let rates = match self.is_simulated {
                true => Vec::new(),
                false => throughput::sample(&executor, op, (&workload, timings[at].calls))?,
            };
            Ok(Timed { way, samples: samples[at].clone(), rates })
        };
        ways.iter().zip(places).map(time).collect()
    }

    fn in_software(&mut self, cases: &[Case]) -> Result<Vec<Software>, BenchError> {
        let (settings, count) = (self.settings, self.calls(1));
        let (method, worker) = (&settings.method, settings.worker.as_deref());
        let calls = cases.iter().map(|case| (case.scheme, case.op));
        let mut announce = |what: &str| {
            (self.progress)(what);
            !settings.cancel.is_cancelled()
        };
        if method.cold {
            let time = |(scheme, op)| {
                announce(&format!("{scheme} {op} in software"));
                Ok((cold::in_software(settings, (scheme, op), count)?, None))
            };
            return calls.map(time).collect();
        }
        let inputs: Vec<_> =
            calls.map(|call| Inputs::new(call, method.seed, count, keys(method))).collect();
        let times = one_core::sample(&inputs, worker, &mut announce)?;
        if !announce("software on all cores") {
            return Err(Error::Cancelled.into());
        }
        let fastest = cases.iter().zip(&times).map(|(case, times)| {
            let is_it =
                |it: &Baseline| times.first().is_some_and(|best| best.library == it.library.name());
            algorithm(case.scheme).baselines().iter().position(is_it).unwrap_or(0)
        });
        let rates =
            all_cores::sample(&inputs.into_iter().zip(fastest).collect::<Vec<_>>(), worker)?;
        Ok(times.into_iter().zip(rates.into_iter().map(Some)).collect())
    }
}
