//! Compares five cuts of a call between a host and PEs, on two buses, for `pqcha partition`.
//!
//! A [`Cut`] says what goes into hardware. The reference model is the host's side: it offers its
//! hashes and its ring arithmetic to simulated PEs, if its algorithm
//! [`can_be_cut`](pqcha_software::Algorithm::can_be_cut).
//!
//! This file has the steps of a run. Each module uses only those above it.
//!
//! | Module | Job |
//! |---|---|
//! | `settings` | What a partition is asked to do: [`Settings`] |
//! | `pes` | Runs jobs on the PEs, and counts their traffic |
//! | `replay` | Runs one call under one cut, and times the host's share |
//! | `small_cpu` | Models the cycles of a small CPU beside the PEs |
//! | `products` | Holds the ring PE against the published inner products |
//! | `costs` | Projects the runs of one cut onto both buses |
//!
//! The folder uses the projection, the software baselines and the watch on the host.

mod costs;
mod pes;
mod products;
mod replay;
mod settings;
mod small_cpu;

use std::collections::BTreeSet;

use pqcha_devices::Target;
use pqcha_kat::{OfficialCall, official_calls};
use pqcha_results::Host;
use pqcha_results::bench::Disturbance;
use pqcha_results::partition::{CallCuts, Cut, Partition};
use pqcha_results::published::tsai;
use pqcha_runtime::{Op, Scheme};
use pqcha_system::{Advance, Hint};

use crate::error::{BenchError, check_cancel};
use crate::host::{ThreadWatch, Watch, Watched};
use crate::software::one_core::fastest_here;
use costs::cut_costs;
use pes::Pes;
use replay::{CutRun, HostTimes};
pub use settings::Settings;
use small_cpu::{CpuCycles, OperationCounts};

/// Runs official records under every cut, checks their answers, and projects their times.
///
/// `target` must be a simulation, with cores for the hashes, the ring and the whole calls. `progress`
/// hears how far the run has come.
pub fn run(
    target: &Target,
    settings: &Settings,
    progress: &mut dyn FnMut(Advance),
) -> Result<Partition, BenchError> {
    let pes = Pes::of(target)?;
    let products = products::measure(&pes, &settings.small_cpu)?;
    let reference = Records::of(tsai::SCHEME, settings.records)?;

    let wanted_calls = settings.calls()?;
    let mut calls = Vec::new();
    let mut disturbances = BTreeSet::new();
    for calls_of_scheme in wanted_calls.chunk_by(|(a, _), (b, _)| a == b) {
        let (scheme, _) = calls_of_scheme[0];
        let records = Records::of(scheme, settings.records)?;
        for &(_, op) in calls_of_scheme {
            let mut on_record = |record: usize| {
                let text = format!("{scheme} {op}: record {} of {}", record + 1, settings.records);
                let done = calls.len() * settings.records + record;
                progress(Advance::counted(text, done, wanted_calls.len() * settings.records));
            };
            let cuts = compare_cuts(&pes, settings, &records, &reference, op, &mut on_record)?;
            calls.push(cuts.value);
            disturbances.extend(cuts.disturbance);
        }
    }
    pes.give_back()?;
    let warning =
        |cause| format!("{cause}, so the host's times and the speed-ups over PCIe do not hold");
    Ok(Partition {
        host: Host::this(),
        commit: settings.commit.clone(),
        records: settings.records,
        link: settings.link.name.clone(),
        mhz: settings.mhz,
        small_cpu: settings.small_cpu.clone(),
        warnings: disturbances.into_iter().map(warning).collect(),
        products,
        calls,
    })
}

/// The calls of the first official records of one scheme.
struct Records {
    scheme: Scheme,
    calls: Vec<OfficialCall>,
}

impl Records {
    fn of(scheme: Scheme, count: usize) -> Result<Self, BenchError> {
        let calls = official_calls(scheme, count).map_err(BenchError::software)?;
        Ok(Self { scheme, calls })
    }

    fn calls_of(&self, op: Op) -> impl Iterator<Item = &OfficialCall> {
        self.calls.iter().filter(move |call| call.request().op() == op)
    }

    fn count_operations(&self, op: Op) -> Result<OperationCounts, BenchError> {
        OperationCounts::mean_of(self.scheme, self.calls_of(op).map(OfficialCall::request))
    }
}

/// Works out what `op` of `records` costs under each cut. `reference` has the records of the scheme
/// whose cycles on the small CPU are known.
fn compare_cuts(
    pes: &Pes<'_>,
    settings: &Settings,
    records: &Records,
    reference: &Records,
    op: Op,
    on_record: &mut dyn FnMut(usize),
) -> Result<Watched<CallCuts>, BenchError> {
    let scheme = records.scheme;
    let counts = records.count_operations(op)?;
    let reference_counts = reference.count_operations(op)?;
    let cpu_cycles = CpuCycles::estimate(&settings.small_cpu, op, &counts, &reference_counts)?;

    let runs_by_cut = run_every_cut(pes, settings, records, op, on_record)?;
    let timed = Watch::new(&settings.cancel).measure_noticing(|| {
        let Watched { value, disturbance } = time_host(records, op, &runs_by_cut)?;
        Ok(Watched { value: (value, fastest_here(scheme, op)?), disturbance })
    })?;
    let (times_by_cut, fastest) = timed.value;

    let mut cuts = Vec::new();
    for ((cut, runs), times) in Cut::ALL.into_iter().zip(runs_by_cut).zip(times_by_cut) {
        // The first cut leaves all in software, and the speed-ups are over that one.
        let in_software = cuts.first();
        cuts.push(cut_costs(settings, cut, &runs, &times, cpu_cycles.left_by(cut), in_software));
    }
    let value = CallCuts {
        scheme: scheme.to_string(),
        op: op.to_string(),
        software: fastest.name(),
        software_ns: fastest.ns,
        published_speed_up: tsai::speed_up(scheme, op),
        cuts,
    };
    Ok(Watched { value, disturbance: timed.disturbance })
}

/// A list for each of [`Cut::ALL`], with an entry for each record.
type ByCut<T> = [Vec<T>; Cut::ALL.len()];

/// Times the host's share of every run. No simulation runs meanwhile, so this is cheap to repeat.
fn time_host(
    records: &Records,
    op: Op,
    runs_by_cut: &ByCut<CutRun>,
) -> Result<Watched<ByCut<HostTimes>>, BenchError> {
    let this_thread = ThreadWatch::start();
    let mut times_by_cut = Cut::ALL.map(|_| Vec::new());
    for (record, call) in records.calls_of(op).enumerate() {
        // The cuts take turns, so that a disturbance of the host meets all of them alike.
        for ((cut, runs), times) in Cut::ALL.into_iter().zip(runs_by_cut).zip(&mut times_by_cut) {
            times.push(runs[record].time_host(cut, records.scheme, call.request())?);
        }
    }
    let disturbance = this_thread.was_preempted().then_some(Disturbance::Preempted);
    Ok(Watched { value: times_by_cut, disturbance })
}

/// Runs each call of `op` under every cut, and returns the runs in the order of [`Cut::ALL`]. Fails if
/// an answer is not the official one. `on_record` hears the number of each record as it begins.
fn run_every_cut(
    pes: &Pes<'_>,
    settings: &Settings,
    records: &Records,
    op: Op,
    on_record: &mut dyn FnMut(usize),
) -> Result<ByCut<CutRun>, BenchError> {
    let scheme = records.scheme;
    let mut runs_by_cut = Cut::ALL.map(|_| Vec::new());
    for call in records.calls_of(op) {
        on_record(call.record as usize);
        for (cut, runs) in Cut::ALL.into_iter().zip(&mut runs_by_cut) {
            check_cancel(&settings.cancel)?;
            let run = replay::run_cut(pes, cut, scheme, call.request())?;
            if !call.accepts(&run.reply) {
                return Err(BenchError::Disagreement(format!(
                    "{scheme} {op} fails official record {} in the cut `{}`\n  \
                     {} locates the fault",
                    call.record,
                    cut.name(),
                    Hint::kat().option("--device", "rtl")
                )));
            }
            runs.push(run);
        }
    }
    Ok(runs_by_cut)
}
