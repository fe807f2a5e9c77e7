//! Shows what packing and the pipeline gain on the virtual card, as ratios within one run, and how much
//! memory a long stream takes. Every result is checked.

use std::error::Error;
use std::num::NonZeroUsize;
use std::{fs, thread};

use pqcha_bench::{Keys, Settings, Workload};
use pqcha_devices::{DeviceName, Target};
use pqcha_results::bench::Measurement;
use pqcha_runtime::{Backend, Calling, Op, Options, Pipeline, Scheme, Transfer};
use pqcha_software::Model;

/// The runs of a comparison. Each gives a ratio of its own.
const RUNS: usize = 7;

/// The timed calls in each way of one run.
const SAMPLES: usize = 400;

/// The calls in the long stream.
const STREAM_CALLS: usize = 1_000_000;

/// The numbers of calls after which the stream's peak memory is printed.
const CHECKPOINTS: [usize; 3] = [10_000, 100_000, STREAM_CALLS];

/// The different inputs of the stream. They are no multiple of the batch, so that a result in the
/// wrong batch is a wrong result.
const STREAM_INPUTS: usize = 1009;

fn main() -> Result<(), Box<dyn Error>> {
    println!("emulated, on {} cores", thread::available_parallelism()?);
    // The stream comes first, since the peak of memory is that of the whole process.
    run_long_stream(Scheme::MlKem768, Op::Encaps)?;
    compare(&Comparison {
        scheme: Scheme::MlKem768,
        op: Op::Encaps,
        before: way(Transfer::Separate, 1, 1),
        after: way(Transfer::Packed, 1, 1),
        figure_name: "start plus release",
        figure: |result| result.start_ns.value + result.release_ns.value,
    })?;
    compare(&Comparison {
        scheme: Scheme::MlDsa44,
        op: Op::Sign,
        before: way(Transfer::Packed, 4, 1),
        after: way(Transfer::Packed, 4, 2),
        figure_name: "calls a second",
        figure: |result| result.ops_per_s.map_or(f64::NAN, |rate| rate.value),
    })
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
    scheme: Scheme,
    op: Op,
    before: Calling,
    after: Calling,
    figure_name: &'static str,
    figure: fn(&Measurement) -> f64,
}

/// Prints the median and the range of the figure's ratio, over several runs.
fn compare(comparison: &Comparison) -> Result<(), Box<dyn Error>> {
    let Comparison { scheme, op, before, after, figure_name, figure } = *comparison;
    let mut settings = Settings::default();
    settings.schemes = vec![scheme];
    settings.ops = vec![op];
    settings.ways = vec![before, after];
    settings.method.samples = Some(SAMPLES);

    let mut ratios = Vec::new();
    for _ in 0..RUNS {
        let target = Target::open(DeviceName::Virtual, Options::default())?;
        let (benchmark, _) = pqcha_bench::run(target, &settings, &mut |_| ())?;
        let results = benchmark.results;
        ratios.push(figure(&results[1]) / figure(&results[0]));
    }
    ratios.sort_by(f64::total_cmp);
    let least = ratios[0];
    let median = ratios[RUNS / 2];
    let most = ratios[RUNS - 1];
    println!(
        "{scheme} {op}, {figure_name}, ({after}) over ({before}): {median:.2} ({least:.2} to {most:.2})"
    );
    Ok(())
}

/// Sends a long stream of calls through the pipeline, and prints how the peak of memory grows.
fn run_long_stream(scheme: Scheme, op: Op) -> Result<(), Box<dyn Error>> {
    let workload = Workload::new(scheme, op, 0, STREAM_INPUTS, Keys::Changing)?;
    let expected = Model::default().perform_all(scheme, &Vec::from_iter(workload.requests()));
    let mut options = Options::default();
    options.calling = way(Transfer::Packed, 64, 2);
    let target = Target::open(DeviceName::Virtual, options)?;
    let pipeline = Pipeline::new(target.executor().ok_or("no executor")?, scheme, op)?;

    let mut done = 0;
    let mut right = 0;
    let mut first_peak = None;
    let requests = workload.requests().iter().cycle().take(STREAM_CALLS).cloned();
    pipeline.measure_blocking(requests, |result| {
        if let Ok((reply, _)) = result
            && expected[done % STREAM_INPUTS] == Ok(reply)
        {
            right += 1;
        }
        done += 1;
        if CHECKPOINTS.contains(&done)
            && let Some(peak) = peak_megabytes()
        {
            let growth = peak / *first_peak.get_or_insert(peak);
            println!("{scheme} {op}, peak memory after {done}: {peak:.1} MB: x{growth:.2}");
        }
    })?;
    pipeline.close_blocking()?;

    println!("{right} of {STREAM_CALLS} results are the model's");
    if right != STREAM_CALLS {
        return Err("the pipeline gave wrong results".into());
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
