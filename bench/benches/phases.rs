//! Criterion benches of each PE in each way to call, and of each baseline.
//!
//! `PQCHA_DEVICE` names the device; the default is `virtual`. A filter picks benches by name:
//! `cargo bench --bench phases -- ml-kem-768`.

use std::cell::LazyCell;
use std::env;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, criterion_group, criterion_main};
use pqcha_bench::{Keys, Workload};
use pqcha_devices::{DeviceName, Target};
use pqcha_runtime::{Calling, Cost, Executor, Options, Pipeline, Scheme, Transfer};
use pqcha_software::baselines::Baseline;
use pqcha_software::schemes::algorithm;

/// The requests in one pass.
const INPUTS: usize = 256;

const BATCH: NonZeroUsize = NonZeroUsize::new(16).unwrap();

/// Picks the time of one phase from the cost of a call.
type Phase = fn(&Cost) -> Duration;

const PHASES: [(&str, Phase); 3] =
    [("start", |cost| cost.start), ("wait", |cost| cost.wait), ("release", |cost| cost.release)];

fn phases(criterion: &mut Criterion) {
    let target = open_target();
    let executor = target.executor().expect("PQCHA_DEVICE names a card");
    let source = if executor.device().info().physical { "measured" } else { "emulated" };
    let on_device = format!("on {} ({source})", target.name());

    let packed = Calling::default();
    let mut separate = packed;
    separate.transfer = Transfer::Separate;
    let mut batched = packed;
    batched.batch = BATCH;

    for (scheme, op) in Scheme::calls() {
        let mut group = criterion.benchmark_group(format!("{scheme} {op}"));
        group.sampling_mode(SamplingMode::Flat);
        // The workload and the pipeline are made only if the filter picks a bench that needs them.
        let workload =
            LazyCell::new(|| Workload::new(scheme, op, 0, INPUTS, Keys::Changing).expect("inputs"));
        for way in [separate, packed, batched] {
            let executor = executor.with_calling(way);
            for (name, phase) in PHASES {
                add_bench(&mut group, format!("{way}: {name} {on_device}"), || {
                    time_phase(&executor, scheme, &workload, phase)
                });
            }
        }
        let pipeline = LazyCell::new(|| {
            Pipeline::new(&executor.with_calling(batched), scheme, op).expect("the card has the PE")
        });
        add_bench(&mut group, format!("{batched}: pipelined {on_device}"), || {
            time_pipeline(&pipeline, &workload)
        });
        for baseline in algorithm(scheme).baselines() {
            let name =
                format!("{} {} (measured)", baseline.library.name(), baseline.library.code());
            add_bench(&mut group, name, || time_baseline(baseline, &workload));
        }
        group.finish();
    }
}

fn open_target() -> Target {
    let name = match env::var("PQCHA_DEVICE") {
        Ok(name) => name.parse().expect("PQCHA_DEVICE"),
        Err(_) => DeviceName::default(),
    };
    Target::open(name, Options::default()).expect("the device opens")
}

/// Adds a bench of one call. `time_pass` times one pass over all inputs.
///
/// The calls that Criterion asks for are rounded up to whole passes, and the time is scaled back. So
/// every sample has the same mix of short and long signatures.
fn add_bench(
    group: &mut BenchmarkGroup<'_, WallTime>,
    name: String,
    time_pass: impl Fn() -> Duration,
) {
    group.bench_function(name, |bencher| {
        bencher.iter_custom(|calls| {
            let passes = calls.div_ceil(INPUTS as u64);
            let total: Duration = (0..passes).map(|_| time_pass()).sum();
            total.mul_f64(calls as f64 / (passes * INPUTS as u64) as f64)
        })
    });
}

fn time_phase(executor: &Executor, scheme: Scheme, workload: &Workload, phase: Phase) -> Duration {
    let results = executor.measure_all(scheme, &Vec::from_iter(workload.requests()));
    let (replies, costs): (Vec<_>, Vec<_>) =
        results.into_iter().map(|result| result.expect("the PE answers")).unzip();
    workload.check_exactly(&replies).expect("the PE is right");
    costs.iter().map(phase).sum()
}

fn time_pipeline(pipeline: &Pipeline, workload: &Workload) -> Duration {
    let requests = workload.requests().to_vec();
    let mut replies = Vec::with_capacity(INPUTS);

    let began = Instant::now();
    let outcome = pipeline.measure_blocking(requests, |result| {
        let (reply, _) = result.expect("a reply");
        replies.push(reply);
    });
    let elapsed = began.elapsed();

    outcome.expect("the pipeline runs");
    workload.check_exactly(&replies).expect("the PE is right");
    elapsed
}

fn time_baseline(baseline: Baseline, workload: &Workload) -> Duration {
    let pass = baseline.time(workload.requests()).expect("the baseline answers");
    workload.check_baseline(&pass.replies).expect("the baseline is right");
    pass.elapsed
}

criterion_group! {
    name = benches;
    // There are hundreds of benches, so each is short unless the command line says otherwise.
    config = Criterion::default()
        .sample_size(10)
        .nresamples(5000)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_secs(1));
    targets = phases
}
criterion_main!(benches);
