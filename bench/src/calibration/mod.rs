//! Measures a card's own link, for `pqcha bench --calibrate`.
//!
//! `transfers` times the copies, `launches` times jobs on TaPaSCo's Counter PE, and `stopwatch` takes
//! the times of both. The folder uses the settings, the worker and the watch on the host.

mod launches;
mod stopwatch;
pub(crate) mod transfers;

use pqcha_devices::Target;
use pqcha_results::link::{Link, Term};
use pqcha_results::{Host, Source, counted};

use crate::error::BenchError;
use crate::host::{Watch, Watched};
use crate::progress::{Step, Steps};
use crate::settings::Settings;
use crate::target::{executor_of, source_of_times};
use crate::worker::Worker;
use launches::COUNTER_ID;

/// Measures the link to `target`, and returns it with notes on what could not be measured.
///
/// A term that could not be measured is assumed to be as in [`Settings::link`]. One that was timed on a
/// busy host says so in its reference, and gives the link a [`warning`](Link::warning). Of the other
/// settings, only the worker, the watch on the host and the cancel flag count. `progress` hears what is
/// under way.
pub fn calibrate(
    target: Target,
    settings: &Settings,
    progress: &mut dyn FnMut(Step<'_>),
) -> Result<(Link, Vec<String>), BenchError> {
    let device = executor_of(&target)?.device();
    let info = device.info();
    let source = source_of_times(&info);
    let reference = format!("{} on {}", info.name, Host::this().cpu);
    let mut link = settings.link.clone().assumed_for(&info.name);
    let mut notes = Vec::new();
    if source == Source::Emulated {
        notes.push(format!("`{}` is no physical card, so this says nothing about PCIe", info.name));
    }

    let counters = device.instances(COUNTER_ID)?;
    let counter_mhz = info.clock_mhz.filter(|_| counters > 0);
    let worker = Worker::of(settings);
    let total = 1 + usize::from(counter_mhz.is_some()) + usize::from(worker.is_some());
    let steps = Steps::new(progress, total);
    let watch = Watch::of(settings);

    steps.begin("transfers");
    let transfer_ns = watch.measure(|| Ok(transfers::time_warm(device, &settings.cancel)?))?;
    link.transfer_ns = term(transfer_ns, source, &reference);
    let both_ways_ns =
        watch.measure(|| Ok(transfers::time_both_ways(device, &settings.cancel)?))?;
    link.both_ways_ns = Some(term(both_ways_ns, source, &reference));

    if let Some(mhz) = counter_mhz {
        steps.begin("launch and interrupt");
        let launch_ns = watch.measure(|| Ok(launches::time(device, mhz, &settings.cancel)?))?;
        link.launch_ns = term(launch_ns, source, &reference);
        let starts_per_s = watch.measure(|| Ok(launches::starts_per_s(device, counters)?))?;
        let with_counters = format!("{reference}, with {}", counted(counters, "Counter PE"));
        link.starts_per_s = term(starts_per_s, source, &with_counters);
    } else {
        notes.push(format!(
            "launch and interrupt are assumed as on {}: to measure them, load a bitstream with \
             TaPaSCo's Counter PE (id {COUNTER_ID})",
            settings.link.name
        ));
    }

    // The workers need the card for themselves.
    drop(target);
    if let Some(worker) = worker {
        steps.begin("cold transfers");
        let cold_fixed_ns = watch.measure(|| transfers::time_cold(worker))?;
        link.cold_fixed_ns = term(cold_fixed_ns, source, &reference);
    }
    Ok((link, notes))
}

fn term<T>(timed: Watched<T>, source: Source, reference: &str) -> Term<T> {
    let term = Term::new(timed.value, source, reference);
    if timed.disturbance.is_some() { term.disturbed() } else { term }
}
