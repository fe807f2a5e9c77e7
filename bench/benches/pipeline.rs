//! What packing and the pipeline gain on the virtual card, as ratios within one run, and the memory of a
//! long stream. Every result is checked.

use std::error::Error;
use std::num::NonZeroUsize;

use pqcha_bench::{Keys, Settings, Workload};
use pqcha_devices::{DeviceName, Target};
use pqcha_results::bench::Measurement;
use pqcha_runtime::{Backend, Calling, Op, Options, Pipeline, Scheme, Transfer};
use pqcha_software::Model;

/// Each gives a ratio of its own.
const RUNS: usize = 7;

const OPERATIONS: usize = 1_000_000;

/// No multiple of the batch, so that a result in the wrong batch is a wrong result.
const INPUTS: usize = 1009;

fn way(transfer: Transfer, batch: usize, pes: usize) -> Calling {
    let mut way = Calling::default();
    (way.transfer, way.instances) = (transfer, NonZeroUsize::new(pes));
    way.batch = NonZeroUsize::new(batch).unwrap_or(NonZeroUsize::MIN);
    way
}

fn ratio(
    (scheme, op): (Scheme, Op),
    ways: [Calling; 2],
    (what, figure): (&str, fn(&Measurement) -> f64),
) -> Result<(), Box<dyn Error>> {
    let mut settings = Settings::default();
    (settings.schemes, settings.ops, settings.ways) = (vec![scheme], vec![op], ways.into());
    settings.method.samples = Some(400);
    let mut ratios = Vec::new();
    for _ in 0..RUNS {
        let target = Target::open(DeviceName::Virtual, Options::default())?;
        let report = pqcha_bench::run(target, &settings, &mut |_| ())?;
        ratios.push(figure(&report.results[1]) / figure(&report.results[0]));
    }
    ratios.sort_by(f64::total_cmp);
    let [least, median, most] = [0, RUNS / 2, RUNS - 1].map(|at| ratios[at]);
    let [first, second] = ways;
    println!(
        "{scheme} {op}, {what}, ({second}) over ({first}): {median:.2} ({least:.2} to {most:.2})"
    );
    Ok(())
}

/// Linux's count, in MB.
fn peak_memory() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0 / 1e6)
}

fn long_stream() -> Result<(), Box<dyn Error>> {
    let (scheme, op) = (Scheme::MlKem768, Op::Encaps);
    let workload = Workload::new(scheme, op, 0, INPUTS, Keys::Changing)?;
    let expected =
        Model::default().perform_all(scheme, &workload.requests().iter().collect::<Vec<_>>());
    let mut options = Options::default();
    options.calling = way(Transfer::Packed, 64, 2);
    let target = Target::open(DeviceName::Virtual, options)?;
    let pipeline = Pipeline::new(target.executor().ok_or("no executor")?, scheme, op)?;

    let (mut done, mut right, mut first) = (0, 0, None);
    let requests = workload.requests().iter().cycle().take(OPERATIONS).cloned();
    pipeline.measure_blocking(requests, |result| {
        let reply = result.map(|it| it.0);
        right += usize::from(reply.is_ok() && reply == expected[done % INPUTS]);
        done += 1;
        if let Some(peak) =
            [10_000, 100_000, OPERATIONS].contains(&done).then(peak_memory).flatten()
        {
            let grown = peak / *first.get_or_insert(peak);
            println!("{scheme} {op}, peak memory after {done}: {peak:.1} MB: x{grown:.2}");
        }
    })?;
    pipeline.close_blocking()?;
    println!("{right} of {OPERATIONS} results are the model's");
    if right == OPERATIONS { Ok(()) } else { Err("the pipeline gave wrong results".into()) }
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("emulated, on {} cores", std::thread::available_parallelism()?);
    // First, since the peak is that of the whole process.
    long_stream()?;
    ratio(
        (Scheme::MlKem768, Op::Encaps),
        [way(Transfer::Separate, 1, 1), way(Transfer::Packed, 1, 1)],
        ("start plus release", |it| it.start_ns.value + it.release_ns.value),
    )?;
    ratio(
        (Scheme::MlDsa44, Op::Sign),
        [way(Transfer::Packed, 4, 1), way(Transfer::Packed, 4, 2)],
        ("calls a second", |it| it.ops_per_s.map_or(f64::NAN, |rate| rate.value)),
    )
}
