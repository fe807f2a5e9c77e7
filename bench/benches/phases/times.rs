//! Benches whose measurement is time: the phases of a call, the pipeline, and the software.

use std::cell::LazyCell;
use std::time::{Duration, Instant};

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode};
use pqcha_bench::Workload;
use pqcha_runtime::{Calling, Cost, Executor, Pipeline, Scheme, Transfer};
use pqcha_software::baselines::Baseline;
use pqcha_software::schemes::algorithm;

use crate::answers::{checked_costs, or_exit};
use crate::chosen::Chosen;

/// The requests in one pass.
const INPUTS: usize = 256;

/// Picks the time of one phase from the cost of a call.
type Phase = fn(&Cost) -> Duration;

const PHASES: [(&str, Phase); 3] =
    [("start", |cost| cost.start), ("wait", |cost| cost.wait), ("release", |cost| cost.release)];

/// Adds the benches of each call that the device holds. A simulator's time means nothing, so a
/// simulation gets only those of the software.
pub fn add_benches(criterion: &mut Criterion, chosen: &Chosen, batched: Calling) {
    let packed = Calling::default();
    let mut separate = packed;
    separate.transfer = Transfer::Separate;

    for &(scheme, op) in &chosen.calls {
        let mut group = criterion.benchmark_group(format!("{scheme} {op}"));
        group.sampling_mode(SamplingMode::Flat);
        // The workload and the pipeline are made only if the filter picks a bench that needs them.
        let workload = LazyCell::new(|| or_exit(chosen.workload(scheme, op, INPUTS)));
        if !chosen.is_simulated() {
            let place = chosen.place_of(scheme, op);
            for way in [separate, packed, batched] {
                let executor = chosen.executor.with_calling(way);
                for (name, phase) in PHASES {
                    add_bench(&mut group, format!("{way}: {name} {place}"), || {
                        time_phase(&executor, scheme, &workload, phase)
                    });
                }
            }
            let executor = chosen.executor.with_calling(batched);
            let pipeline = LazyCell::new(|| or_exit(Pipeline::new(&executor, scheme, op)));
            add_bench(&mut group, format!("{batched}: pipelined {place}"), || {
                time_pipeline(&pipeline, &workload)
            });
        }
        for baseline in algorithm(scheme).baselines() {
            let name =
                format!("{} {} (measured)", baseline.library.name(), baseline.library.code());
            add_bench(&mut group, name, || time_baseline(baseline, &workload));
        }
        group.finish();
    }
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
    let costs = or_exit(checked_costs(executor, scheme, workload, 0, INPUTS));
    costs.iter().map(phase).sum()
}

fn time_pipeline(pipeline: &Pipeline, workload: &Workload) -> Duration {
    let requests = workload.requests().to_vec();
    let mut replies = Vec::with_capacity(INPUTS);

    let began = Instant::now();
    let outcome = pipeline.measure_blocking(requests, |result| {
        let (reply, _) = or_exit(result);
        replies.push(reply);
    });
    let elapsed = began.elapsed();

    or_exit(outcome);
    or_exit(workload.check_exactly(&replies));
    elapsed
}

fn time_baseline(baseline: Baseline, workload: &Workload) -> Duration {
    let pass = or_exit(baseline.time(workload.requests()));
    or_exit(workload.check_baseline(&pass.replies));
    pass.elapsed
}
