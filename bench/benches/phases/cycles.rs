//! Benches whose measurement is the cycles that a simulation counts, and not the time that it takes.

use std::cell::{Cell, LazyCell};
use std::time::Duration;

use criterion::measurement::{Measurement, ValueFormatter};
use criterion::{Criterion, SamplingMode, Throughput};
use pqcha_bench::Workload;
use pqcha_runtime::{Calling, Executor, Scheme};

use crate::answers::{checked_costs, or_exit};
use crate::chosen::{Chosen, Failure};

/// The samples of a bench. Each is one batch with inputs of its own, so every run gives the same ones.
const SAMPLES: usize = 20;

/// Criterion cannot plot samples that are all equal, as those of a core in constant time are. So each
/// sample lies so many cycles above the one before, which no printed digit shows.
const TIE_BREAK: f64 = 1e-6;

/// Criterion's measurement of cycles. The device counts them, so benches hand them to `iter_custom`.
pub struct Cycles;

impl Measurement for Cycles {
    type Intermediate = ();
    type Value = f64;

    fn start(&self) {}

    fn end(&self, (): ()) -> f64 {
        unreachable!("only the device can count cycles, so a bench must use `iter_custom`")
    }

    fn add(&self, first: &f64, second: &f64) -> f64 {
        first + second
    }

    fn zero(&self) -> f64 {
        0.0
    }

    fn to_f64(&self, value: &f64) -> f64 {
        *value
    }

    fn formatter(&self) -> &dyn ValueFormatter {
        self
    }
}

impl ValueFormatter for Cycles {
    fn scale_values(&self, _typical: f64, _values: &mut [f64]) -> &'static str {
        "cycles"
    }

    fn scale_throughputs(
        &self,
        _typical: f64,
        _: &Throughput,
        _values: &mut [f64],
    ) -> &'static str {
        "cycles"
    }

    fn scale_for_machines(&self, _values: &mut [f64]) -> &'static str {
        "cycles"
    }
}

/// Adds the benches of each call that the simulation holds: alone, and in the batches of `batched`.
pub fn add_benches(criterion: &mut Criterion<Cycles>, chosen: &Chosen, batched: Calling) {
    for &(scheme, op) in &chosen.calls {
        // A group has one unit in its plots, so the cycles do not share one with the software's times.
        let mut group = criterion.benchmark_group(format!("{scheme} {op} cycles"));
        group.sampling_mode(SamplingMode::Flat).sample_size(SAMPLES);
        // One batch is all the warm-up that a simulation needs.
        group.warm_up_time(Duration::from_nanos(1));
        let workload =
            LazyCell::new(|| or_exit(chosen.workload(scheme, op, SAMPLES * batched.batch())));

        for way in [Calling::default(), batched] {
            let executor = chosen.executor.with_calling(way);
            let batches_run = Cell::new(0);
            group.bench_function(
                format!("{way}: cycles {}", chosen.place_of(scheme, op)),
                |bencher| {
                    // A simulation repeats itself exactly, so one run stands for all iterations of a sample.
                    bencher.iter_custom(|iterations| {
                        let sample = batches_run.replace(batches_run.get() + 1) % SAMPLES;
                        let cycles =
                            or_exit(cycles_of_a_call(&executor, scheme, &workload, sample));
                        iterations as f64 * (cycles + TIE_BREAK * sample as f64)
                    })
                },
            );
        }
        group.finish();
    }
}

/// Runs the batch with this `number` among those of `workload`, and returns the mean cycles of its calls.
fn cycles_of_a_call(
    executor: &Executor,
    scheme: Scheme,
    workload: &Workload,
    number: usize,
) -> Result<f64, Failure> {
    let batch = executor.calling().batch();
    let mut cycles = 0;
    for cost in checked_costs(executor, scheme, workload, number * batch, batch)? {
        cycles += cost.cycles.ok_or("the device has counted no cycles")?.total;
    }
    Ok(cycles as f64 / batch as f64)
}
