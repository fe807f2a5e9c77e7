//! Criterion benches of each PE in each way to call, and of each baseline.
//!
//! `PQCHA_DEVICE` names the device; the default is `virtual`. A filter picks benches by name:
//! `cargo bench --bench phases -- ml-kem-768`.

use std::cell::LazyCell;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use criterion::{Criterion, criterion_group, criterion_main};
use pqcha_bench::{Keys, Workload};
use pqcha_devices::{DeviceName, Target};
use pqcha_runtime::{Calling, Cost, Options, Pipeline, Scheme, Transfer};
use pqcha_software::schemes::algorithm;

const INPUTS: usize = 256;

const BATCH: NonZeroUsize = NonZeroUsize::new(16).unwrap();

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
        let workload =
            LazyCell::new(|| Workload::new(scheme, op, 0, INPUTS, Keys::Changing).expect("inputs"));
        let mut add = |name: String, pass: &dyn Fn() -> Duration| {
            group.bench_function(name, |bencher| {
                bencher.iter_custom(|count| in_passes(count, pass))
            });
        };
        let on = format!("on {} ({source})", target.name());
        let [mut separate, packed, mut batched] = [Calling::default(); 3];
        (separate.transfer, batched.batch) = (Transfer::Separate, BATCH);
        for executor in [separate, packed, batched].map(|way| executor.with_calling(way)) {
            for (phase, time) in PHASES {
                add(format!("{}: {phase} {on}", executor.calling()), &|| {
                    let calls = executor.measure_all(scheme, &Vec::from_iter(workload.requests()));
                    let (replies, costs): (Vec<_>, Vec<_>) =
                        calls.into_iter().map(|call| call.expect("the PE answers")).unzip();
                    workload.check_exactly(&replies).expect("the PE is right");
                    costs.iter().map(time).sum()
                });
            }
        }
        let pipeline = LazyCell::new(|| {
            Pipeline::new(&executor.with_calling(batched), scheme, op).expect("the card has the PE")
        });
        add(format!("{batched}: pipelined {on}"), &|| {
            let (pipeline, requests) = (&*pipeline, workload.requests().to_vec());
            let (mut replies, began) = (Vec::with_capacity(INPUTS), Instant::now());
            let keep = |result: Result<_, _>| {
                replies.push(result.map(|(reply, _)| reply).expect("a reply"))
            };
            pipeline.measure_blocking(requests, keep).expect("the pipeline runs");
            let elapsed = began.elapsed();
            workload.check_exactly(&replies).expect("the PE is right");
            elapsed
        });
        for baseline in algorithm(scheme).baselines() {
            let pass = || {
                let pass = baseline.time(workload.requests()).expect("the baseline answers");
                workload.check_baseline(&pass.replies).expect("the baseline is right");
                pass.elapsed
            };
            add(
                format!("{} {} (measured)", baseline.library.name(), baseline.library.code()),
                &pass,
            );
        }
        group.finish();
    }
}

criterion_group! {
    name = benches;
    // There are 414 benches, so each is short unless the command line says otherwise.
    config = Criterion::default()
        .sample_size(10)
        .nresamples(5000)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_secs(1));
    targets = phases
}
criterion_main!(benches);
