//! Puts the figures of one case in one way to call together.

use pqcha_results::bench::{Measurement, Published};
use pqcha_results::{Distribution, Figure, Source};
use pqcha_runtime::Op;

use super::prediction::Predictor;
use super::profile::unit_profile;
use super::sample::{Sample, TimedWay};
use crate::error::BenchError;
use crate::settings::instances;

/// Turns the samples of `timed` into figures, and sets software, the projection and the paper beside
/// them. `source` is that of the device's times.
pub(super) fn measurement(
    timed: &TimedWay,
    source: Source,
    predictor: &Predictor<'_>,
) -> Result<Measurement, BenchError> {
    let Predictor { case, software, fastest_library, .. } = *predictor;
    let batch = timed.way.batch();
    let samples = &timed.samples;
    let time_of = |phase: fn(&Sample) -> f64| {
        Figure::of(samples.iter().map(phase), source).ok_or_else(|| case.no_samples())
    };
    let total_ns = time_of(Sample::total_ns)?;
    let clearing_ns = time_of(|sample| sample.clearing_ns)?;
    let batch_latencies = samples.iter().map(|sample| sample.total_ns() * batch as f64);
    let memory_waits = samples.iter().filter_map(|sample| sample.memory_wait_cycles);
    let per_op = timed.bus();

    Ok(Measurement {
        scheme: case.scheme.to_string(),
        op: case.op.to_string(),
        pe: case.pe.name.clone(),
        transfer: timed.way.transfer.to_string(),
        batch,
        pes: instances(&timed.way),
        calls: batch * samples.len(),
        start_ns: time_of(|sample| sample.start_ns)?,
        wait_ns: time_of(|sample| sample.wait_ns)?,
        release_ns: time_of(|sample| sample.release_ns)?,
        total_ns,
        latency_percentiles: Distribution::of(batch_latencies, source),
        ops_per_s: Figure::of(timed.pipeline_rates.iter().copied(), source),
        cycles: timed.cycles(),
        memory_wait_cycles: Figure::of(memory_waits, Source::Simulated),
        profile: case.profile.as_ref().map(|profile| unit_profile(profile, timed)),
        clearing_ns: (per_op.clearing_transfers > 0.0).then_some(clearing_ns),
        software_ns: fastest_library.ns,
        software: fastest_library.name(),
        software_all_cores_ops_per_s: software.all_cores,
        disturbed: false,
        no_software_equal: !predictor.has_software_equal(),
        speedup: speedup(total_ns, predictor),
        per_op,
        memory: Some(predictor.memory_use(timed)),
        packing_ns: Some(predictor.packing_ns(timed.way)?),
        projected: predictor.projected(timed)?,
        baselines: software.baselines.clone(),
        published: Published::beside(case.scheme, case.op),
    })
}

/// Returns the speed-up over the fastest library. Only a physical card has one, and only if software
/// does the same work.
fn speedup(total_ns: Figure, predictor: &Predictor<'_>) -> Option<Figure> {
    if total_ns.source != Source::Measured || !predictor.has_software_equal() {
        return None;
    }
    // The time of signing depends on the message, so it is compared by its mean. A warm sample of
    // software is a mean over all messages already, but a cold one is of one message.
    let library_ns = predictor.fastest_library.ns;
    let is_cold_signing = predictor.method.cold && predictor.case.op == Op::Sign;
    let software_ns = if is_cold_signing { library_ns.mean() } else { library_ns.value };
    Some(Figure::single(software_ns / total_ns.mean(), Source::Measured))
}
