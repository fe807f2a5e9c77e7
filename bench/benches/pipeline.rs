//! Shows what packing, batches and the pipeline gain, as ratios within one run, and how much memory a
//! long stream takes. Every result is checked.
//!
//! `PQCHA_DEVICE`, `PQCHA_CORE` and `PQCHA_PRESET` say what is measured, as for the bench `phases`.

mod chosen;

use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::{fs, thread};

use chosen::{Chosen, Failure};
use pqcha_bench::Settings;
use pqcha_results::bench::Measurement;
use pqcha_runtime::{Backend, Calling, Op, Pipeline, Scheme, Transfer};
use pqcha_software::Model;

/// The runs of a comparison. Each gives a ratio of its own.
const RUNS: usize = 7;

/// The timed calls in each way of one run.
const SAMPLES: usize = 400;

/// The numbers of calls after which the long stream's peak memory is printed. The last one ends it.
const CHECKPOINTS: [usize; 3] = [10_000, 100_000, 1_000_000];

/// The same for a simulation, which is far slower.
const SIMULATED_CHECKPOINTS: [usize; 3] = [256, 1024, 2048];

/// The different inputs of the stream. They are no multiple of the batch, so that a result in the
/// wrong batch is a wrong result.
const STREAM_INPUTS: usize = 1009;

fn main() -> ExitCode {
    chosen::exit_code(run())
}

fn run() -> Result<(), Failure> {
    let chosen = Chosen::open()?;
    let or_else = |usual, other| if chosen.calls.contains(&usual) { usual } else { other };
    let short_call = or_else((Scheme::MlKem768, Op::Encaps), chosen.calls[0]);
    let long_call = or_else((Scheme::MlDsa44, Op::Sign), short_call);
    let place = chosen.place_of(short_call.0, short_call.1);
    println!("Calls {place}, with {} cores in the host", thread::available_parallelism()?);
    // The stream comes first, since the peak of memory is that of the whole process.
    run_long_stream(&chosen, short_call)?;

    let comparisons = if chosen.is_simulated() {
        vec![Comparison::of_batches(short_call)]
    } else if chosen.target.instances(long_call.0, long_call.1)? > 1 {
        vec![Comparison::of_packing(short_call), Comparison::of_instances(long_call)]
    } else {
        vec![Comparison::of_packing(short_call)]
    };
    // Each run opens the device for itself, and a card has one user at a time.
    drop(chosen);
    comparisons.iter().try_for_each(compare)
}

fn way(transfer: Transfer, batch: usize, pes: usize) -> Calling {
    let mut way = Calling::default();
    way.transfer = transfer;
    way.batch = NonZeroUsize::new(batch).unwrap_or(NonZeroUsize::MIN);
    way.instances = NonZeroUsize::new(pes);
    way
}

/// One figure of one call, in two ways to call.
struct Comparison {
    call: (Scheme, Op),
    before: Calling,
    after: Calling,
    figure_name: &'static str,
    figure: fn(&Measurement) -> f64,
    runs: usize,
}

impl Comparison {
    fn of_packing(call: (Scheme, Op)) -> Self {
        Self {
            call,
            before: way(Transfer::Separate, 1, 1),
            after: way(Transfer::Packed, 1, 1),
            figure_name: "start plus release",
            figure: |result| result.start_ns.value + result.release_ns.value,
            runs: RUNS,
        }
    }

    fn of_instances(call: (Scheme, Op)) -> Self {
        Self {
            call,
            before: way(Transfer::Packed, 4, 1),
            after: way(Transfer::Packed, 4, 2),
            figure_name: "calls a second",
            figure: |result| result.ops_per_s.map_or(f64::NAN, |rate| rate.value),
            runs: RUNS,
        }
    }

    /// Cycles are the same in every run, so there is only one.
    fn of_batches(call: (Scheme, Op)) -> Self {
        Self {
            call,
            before: way(Transfer::Packed, 1, 1),
            after: way(Transfer::Packed, 64, 1),
            figure_name: "cycles of a call",
            figure: |result| result.cycles.map_or(f64::NAN, |cycles| cycles.mean()),
            runs: 1,
        }
    }
}

/// Prints the median and the range of the figure's ratio, over the runs.
fn compare(comparison: &Comparison) -> Result<(), Failure> {
    let Comparison { call: (scheme, op), before, after, figure_name, figure, runs } = *comparison;
    let mut settings = Settings::default();
    settings.schemes = vec![scheme];
    settings.ops = vec![op];
    settings.ways = vec![before, after];
    settings.method.samples = Some(SAMPLES);
    settings.watches_host = false;

    let mut ratios = Vec::new();
    for _ in 0..runs {
        let Chosen { target, executor, .. } = Chosen::open()?;
        drop(executor);
        let (benchmark, _) = pqcha_bench::run(target, &settings, &mut |_| ())?;
        ratios.push(figure(&benchmark.results[1]) / figure(&benchmark.results[0]));
    }
    ratios.sort_by(f64::total_cmp);
    print!("{scheme} {op}, {figure_name}, ({after}) over ({before}): {:.2}", ratios[runs / 2]);
    if let [least, .., most] = ratios[..] {
        print!(" ({least:.2} to {most:.2})");
    }
    println!();
    Ok(())
}

/// Sends a long stream of calls through the pipeline, and prints how the peak of memory grows.
fn run_long_stream(chosen: &Chosen, (scheme, op): (Scheme, Op)) -> Result<(), Failure> {
    let checkpoints = if chosen.is_simulated() { SIMULATED_CHECKPOINTS } else { CHECKPOINTS };
    let [.., calls] = checkpoints;
    let workload = chosen.workload(scheme, op, STREAM_INPUTS)?;
    let expected = Model::default().perform_all(scheme, &Vec::from_iter(workload.requests()));
    let instances = chosen.target.instances(scheme, op)?.min(2);
    let executor = chosen.executor.with_calling(way(Transfer::Packed, 64, instances));
    let pipeline = Pipeline::new(&executor, scheme, op)?;

    let mut done = 0;
    let mut right = 0;
    let mut cycles = 0;
    let mut first_peak = None;
    let requests = workload.requests().iter().cycle().take(calls).cloned();
    pipeline.measure_blocking(requests, |result| {
        if let Ok((reply, cost)) = result {
            cycles += cost.cycles.map_or(0, |counted| counted.total);
            right += usize::from(expected[done % STREAM_INPUTS] == Ok(reply));
        }
        done += 1;
        if checkpoints.contains(&done)
            && let Some(peak) = peak_megabytes()
        {
            let growth = peak / *first_peak.get_or_insert(peak);
            println!("{scheme} {op}, peak memory after {done}: {peak:.1} MB: x{growth:.2}");
        }
    })?;
    pipeline.close_blocking()?;

    println!("{right} of {calls} results are the model's");
    if right != calls {
        return Err("the pipeline gave wrong results".into());
    }
    if chosen.is_simulated() {
        println!("{scheme} {op}, in the stream: {:.1} cycles a call", cycles as f64 / calls as f64);
    }
    Ok(())
}

/// Returns the most memory that this process has had in RAM, as Linux counts it.
fn peak_megabytes() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kibibytes: f64 = line.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024.0 / 1e6)
}
