//! Times the start, wait and release of PE calls, for `pqcha bench`.
//!
//! This file has the steps of a run. Each module uses only those above it.
//!
//! | Module | Job |
//! |---|---|
//! | `sample` | What one batch took |
//! | `functions` | Timing a hash or a lone block |
//! | `case`, `selection` | One operation of one scheme with its PE; what a run times |
//! | `batches`, `pipeline` | The measuring loops: one batch at a time, and a stream of calls |
//! | `warm`, `cold` | Timing one case in every way to call: in this process, or in new ones |
//! | `idle_device`, `dry_run` | Counting the bus operations of batches that were not timed |
//! | `profile`, `prediction` | The busy cycles of a core's units; the projections of one case |
//! | `measurement` | Putting the figures of one case together |
//!
//! The folder uses the projection, the software baselines, the watch on the host, the worker and what those use.

mod batches;
mod case;
pub(crate) mod cold;
mod dry_run;
mod functions;
mod idle_device;
mod measurement;
mod pipeline;
mod prediction;
mod profile;
mod sample;
mod selection;
mod warm;

use pqcha_devices::Target;
use pqcha_devices::simulation::Conditions;
use pqcha_results::bench::{Benchmark, Measurement, Scaling};
use pqcha_results::units::ASSUMED_MHZ;
use pqcha_results::{Host, MOST_MASTERS, Provenance, Simulation, Source, counted};

use crate::error::{BenchError, check_cancel};
use crate::host::{Watch, Watched};
use crate::link::Temperature;
use crate::progress::{Step, Steps};
use crate::projection::LinkModel;
use crate::settings::Settings;
use crate::software::{self, SoftwareFigures};
use crate::target::{executor_of, source_of_times};
use case::Case;
use measurement::measurement;
use prediction::Predictor;
use sample::TimedWay;
use selection::{Selection, select};

/// Times `target`, which should be open without guard bytes. `progress` hears what is under way.
///
/// It returns the benchmark with what that is of.
/// The target is closed before cold calls, whose processes need the card for themselves.
pub fn run(
    target: Target,
    settings: &Settings,
    progress: &mut dyn FnMut(Step<'_>),
) -> Result<(Benchmark, Provenance), BenchError> {
    let method = &settings.method;
    let Selection { cases, functions, missing_pes } = select(&target, settings)?;
    let device = executor_of(&target)?.device().info();
    let conditions = target.conditions();
    let software_steps = software::planned_steps(settings, cases.len());
    // The last step makes the projections.
    let steps = &Steps::new(progress, functions.len() + cases.len() + software_steps + 1);

    // The PEs come before the software, so that a broken device fails at once.
    let mut timed_functions = Vec::new();
    for function in functions {
        steps.begin(function.name());
        timed_functions.push(functions::time(&target, settings, function)?);
    }
    let provenance = target.provenance();
    let timed_cases = time_pes(target, settings, &cases, steps)?;
    let software_calls = settings.timed_calls(1, conditions.is_some());
    let workloads = cases.iter().map(|case| case.workload(settings, method.seed, software_calls));
    let software_outcome = software::time(settings, &Vec::from_iter(workloads), steps);
    // A cancelled run fails as such, whatever that has done to the software.
    check_cancel(&settings.cancel)?;
    let software_figures = software_outcome?;

    let model = LinkModel {
        link: &settings.link,
        mhz: method.mhz.or(device.clock_mhz).unwrap_or(ASSUMED_MHZ),
        temperature: if method.cold { Temperature::Cold } else { Temperature::Warm },
    };
    let source = source_of_times(&device);
    let both = timed_cases.iter().zip(&software_figures);
    let mut disturbances: Vec<_> =
        both.map(|(ways, software)| software.disturbance.or(ways.disturbance)).collect();

    // The projections time the host's packing, which matters only to a comparison that still stands.
    steps.begin("projections");
    let watch = Watch::of(settings).only_if(disturbances.contains(&None));
    let projections = watch
        .measure(|| project(settings, model, source, &cases, &timed_cases, &software_figures))?;
    let (results, scaling) = projections.value;
    for disturbance in &mut disturbances {
        *disturbance = disturbance.or(projections.disturbance);
    }

    let mut notes = Vec::from_iter(missing_pes);
    notes.extend(cases.iter().filter_map(Case::note_on_messages));
    if !timed_functions.is_empty() && settings.ways.iter().any(|way| way.batch() > 1) {
        notes
            .push("hashes and lone blocks are timed one call at a time, whatever the batch".into());
    }
    notes.extend(projection_notes(settings, &results));
    let mut benchmark = Benchmark {
        device: device.name,
        clock_mhz: device.clock_mhz,
        simulation: conditions.map(describe_simulation),
        notes,
        warnings: Vec::new(),
        version: env!("CARGO_PKG_VERSION").into(),
        commit: settings.commit.clone(),
        host: Host::this(),
        settings: *method,
        projected_mhz: model.mhz,
        results,
        functions: timed_functions,
        scaling,
        link: settings.link.clone(),
    };
    benchmark.withhold(&disturbances);
    Ok((benchmark, provenance))
}

/// Times each of `cases` in every way to call, and leaves `target` closed.
fn time_pes(
    target: Target,
    settings: &Settings,
    cases: &[Case],
    steps: &Steps<'_>,
) -> Result<Vec<Watched<Vec<TimedWay>>>, BenchError> {
    // Only a physical card's times are compared with software, so no others need a quiet host.
    let is_physical = executor_of(&target)?.device().info().physical;
    let watch = Watch::of(settings).only_if(is_physical);
    let open_target = if settings.method.cold {
        drop(target);
        None
    } else {
        Some(target)
    };
    let time_case = |case: &Case| {
        steps.begin(&format!("{} {}", case.scheme, case.op));
        watch.during(|| match &open_target {
            Some(target) => warm::time(executor_of(target)?, settings, case, steps),
            None => cold::time(settings, case, steps),
        })
    };
    watch.measure_each(cases, |cases, is_repeat| {
        if is_repeat {
            steps.add(cases.len());
        }
        cases.iter().copied().map(time_case).collect()
    })
}

/// Puts the figures of all `cases` together, and projects them. `source` is that of the device's times.
fn project(
    settings: &Settings,
    model: LinkModel<'_>,
    source: Source,
    cases: &[Case],
    timed_cases: &[Watched<Vec<TimedWay>>],
    software_figures: &[Watched<SoftwareFigures>],
) -> Result<(Vec<Measurement>, Vec<Scaling>), BenchError> {
    let mut results = Vec::new();
    let mut scaling = Vec::new();
    for ((case, ways), software) in cases.iter().zip(timed_cases).zip(software_figures) {
        let predictor = Predictor::new(case, settings, model, &software.value)?;
        for timed in &ways.value {
            results.push(measurement(timed, source, &predictor)?);
        }
        if !settings.method.cold {
            scaling.push(predictor.scaling(&ways.value)?);
        }
    }
    Ok((results, scaling))
}

fn describe_simulation(conditions: Conditions) -> Simulation {
    let mut simulation = Simulation::new(conditions.latency, conditions.stalls);
    simulation.description = Some(conditions.to_string());
    simulation
}

/// Notes where the projections say less than the user may expect.
fn projection_notes(settings: &Settings, results: &[Measurement]) -> Vec<String> {
    let mut notes = Vec::new();
    for note in results.iter().filter_map(too_many_pes) {
        if !notes.contains(&note) {
            notes.push(note);
        }
    }
    let origins = settings.link.origins(settings.method.cold);
    if origins.iter().any(|origin| origin.source == Source::Emulated) {
        let note = "the link is that of a virtual card, so no projection says anything about PCIe";
        notes.push(note.into());
    }
    notes.extend(settings.link.warning());
    notes
}

/// Writes a note if `result` is for more instances than TaPaSCo can connect.
fn too_many_pes(result: &Measurement) -> Option<String> {
    let memory = result.memory?;
    if result.pes <= memory.most_pes() {
        return None;
    }
    Some(format!(
        "`{}` has {}, and TaPaSCo connects {MOST_MASTERS}, so no projection has more than {}",
        result.pe,
        counted(memory.masters, "master"),
        counted(memory.most_pes(), "PE")
    ))
}
