//! Criterion benches of each phase of each PE, and of each baseline.
//!
//! `PQCHA_DEVICE` names the device; the default is `virtual`. A filter picks benches by name:
//! `cargo bench -p pqcha-bench -- ml-kem-768`.

use std::cell::LazyCell;
use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use pqcha_bench::Workload;
use pqcha_devices::{DeviceName, Target};
use pqcha_runtime::{Cost, Options, Scheme};
use pqcha_software::baseline::Baseline;

const INPUTS: usize = 200;

type Phase = fn(&Cost) -> Duration;

const PHASES: [(&str, Phase); 3] =
    [("start", |cost| cost.start), ("wait", |cost| cost.wait), ("release", |cost| cost.release)];

/// The time of `iterations` calls, from as many whole passes over the inputs as that takes.
/// Whole passes give every sample the same mix of short and long signatures.
fn in_passes(iterations: u64, mut pass: impl FnMut() -> Duration) -> Duration {
    let passes = iterations.div_ceil(INPUTS as u64);
    let total: Duration = (0..passes).map(|_| pass()).sum();
    total.mul_f64(iterations as f64 / (passes * INPUTS as u64) as f64)
}

fn phases(criterion: &mut Criterion) {
    let name = std::env::var("PQCHA_DEVICE").map_or(Ok(DeviceName::default()), |name| name.parse());
    let target =
        Target::open(name.expect("PQCHA_DEVICE"), Options::default()).expect("the device opens");
    let executor = target.executor().expect("PQCHA_DEVICE names a card");
    let source = if executor.device().info().physical { "measured" } else { "emulated" };

    for (scheme, op) in Scheme::calls() {
        let mut group = criterion.benchmark_group(format!("{scheme} {op}"));
        group.sampling_mode(criterion::SamplingMode::Flat);
        let workload = LazyCell::new(|| Workload::new(scheme, op, 0, INPUTS).expect("inputs"));
        for (phase, time) in PHASES {
            let pass = || {
                let calls = workload
                    .requests()
                    .iter()
                    .map(|r| executor.measure(scheme, r).expect("the PE answers"));
                let (replies, costs): (Vec<_>, Vec<_>) = calls.unzip();
                workload.check_exactly(&replies).expect("the PE is right");
                costs.iter().map(time).sum()
            };
            group.bench_function(format!("{phase} on {} ({source})", target.name()), |bencher| {
                bencher.iter_custom(|iterations| in_passes(iterations, pass));
            });
        }
        for baseline in Baseline::all(scheme) {
            let pass = || {
                let pass =
                    baseline.time(scheme, workload.requests()).expect("the baseline answers");
                workload.check_baseline(&pass.replies).expect("the baseline is right");
                pass.elapsed
            };
            group.bench_function(
                format!("{} {} (measured)", baseline.name(), baseline.code()),
                |bencher| {
                    bencher.iter_custom(|iterations| in_passes(iterations, pass));
                },
            );
        }
        group.finish();
    }
}

criterion_group! {
    name = benches;
    // There are 162 benches, so each is short unless the command line says otherwise.
    config = Criterion::default()
        .sample_size(10)
        .nresamples(5000)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_secs(1));
    targets = phases
}
criterion_main!(benches);
