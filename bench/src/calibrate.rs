//! Measures a card's own link.

use std::thread;
use std::time::{Duration, Instant};

use pqcha_devices::Target;
use pqcha_results::link::{Curve, Link, PerDirection, Term};
use pqcha_results::{Figure, Host, Source, counted};
use pqcha_runtime::spec::register;
use pqcha_runtime::{Cancel, Device, Error, Instance, RegisterWrite};

use crate::case::{executor, source};
use crate::worker::{Job, delegate};
use crate::{BenchError, Settings};

/// TaPaSCo's example PE that counts down from its first argument, as its own benchmark uses it.
const COUNTER: u32 = 14;

/// Transfers are of 2^6 to 2^24 bytes, and jobs of up to 2^22 cycles.
const TRANSFER_BITS: std::ops::RangeInclusive<u32> = 6..=24;
const JOB_BITS: u32 = 22;

const COLD_PROCESSES: usize = 30;
const PATIENCE: Duration = Duration::from_secs(10);

/// The link to `target`, and notes on what could not be measured. That is assumed to be as in
/// [`Settings::link`]. Of the other settings, only the worker and the cancel flag count.
pub fn calibrate(
    target: Target,
    settings: &Settings,
    progress: &mut dyn FnMut(&str),
) -> Result<(Link, Vec<String>), BenchError> {
    let (device, cancel) = (executor(&target)?.device(), &settings.cancel);
    let (info, mut notes) = (device.info(), Vec::new());
    let (source, reference) = (source(&info), format!("{} on {}", info.name, Host::this().cpu));
    let mut link = settings.link.clone().assumed_for(&info.name);
    if source == Source::Emulated {
        notes.push(format!("`{}` is no physical card, so this says nothing about PCIe", info.name));
    }

    progress("transfers");
    link.transfer_ns = Term::new(transfers(device, cancel)?, source, &reference);
    match (device.instances(COUNTER)?, info.clock_mhz) {
        (counters @ 1.., Some(mhz)) => {
            progress("launch and interrupt");
            link.launch_ns = Term::new(launches(device, mhz, cancel)?, source, &reference);
            let reference = format!("{reference}, with {}", counted(counters, "Counter PE"));
            link.starts_per_s = Term::new(starts(device, counters)?, source, reference);
        }
        _ => notes.push(format!(
            "launch and interrupt are assumed as on {}: to measure them, load a bitstream with \
             TaPaSCo's Counter PE (id {COUNTER})",
            settings.link.name
        )),
    }

    drop(target);
    if settings.worker.is_some() {
        progress("cold transfers");
        let mut firsts: Vec<PerDirection<f64>> = Vec::new();
        while firsts.len() < COLD_PROCESSES {
            let first = delegate(settings.worker.as_deref(), &Job::ColdTransfers);
            go_on(cancel)?;
            firsts.push(first?.ok_or_else(garbled)?);
        }
        let to_card = median(firsts.iter().map(|it| it.to_card));
        let from_card = median(firsts.iter().map(|it| it.from_card));
        link.cold_fixed_ns = Term::new(PerDirection { to_card, from_card }, source, reference);
    }
    Ok((link, notes))
}

fn go_on(cancel: &Cancel) -> Result<(), Error> {
    if cancel.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
}

fn garbled() -> Error {
    Error::Device("bytes that were written to the card came back changed".into())
}

/// At least a nanosecond.
fn median(times: impl IntoIterator<Item = f64>) -> f64 {
    Figure::of(times, Source::Measured).map_or(0.0, |figure| figure.value).round().max(1.0)
}

fn nanoseconds(work: impl FnOnce() -> Result<(), Error>) -> Result<f64, Error> {
    let began = Instant::now();
    work().map(|()| began.elapsed().as_nanos() as f64)
}

/// The median of several runs, after one for warm-up. Large sizes get fewer.
fn typical(size: u64, mut work: impl FnMut() -> Result<(), Error>) -> Result<f64, Error> {
    work()?;
    let times = (0..((1 << 24) / size).clamp(7, 200)).map(|_| nanoseconds(&mut work));
    Ok(median(times.collect::<Result<Vec<_>, _>>()?))
}

fn transfers(device: &dyn Device, cancel: &Cancel) -> Result<PerDirection<Curve>, Error> {
    let (mut to_card, mut from_card) = (Vec::new(), Vec::new());
    for bytes in TRANSFER_BITS.map(|bits| 1usize << bits) {
        go_on(cancel)?;
        let sent: Vec<_> = (0..bytes).map(|at| ((at + bytes) % 251) as u8).collect();
        let (address, mut back) = (device.allocate(bytes)?, vec![0; bytes]);
        let times = typical(bytes as u64, || device.copy_in(address, &sent)).and_then(|there| {
            Ok((there, typical(bytes as u64, || device.copy_out(address, &mut back))?))
        });
        let (there, home) = device.free(address).and(times)?;
        if back != sent {
            return Err(garbled());
        }
        to_card.push((bytes as f64, there));
        from_card.push((bytes as f64, home));
    }
    let curve = |points| Curve::try_from(points).map_err(Error::Device);
    Ok(PerDirection { to_card: curve(to_card)?, from_card: curve(from_card)? })
}

/// The first transfers of this process, two each way with their allocations, as in an encapsulation.
pub(crate) fn first_transfers(target: &Target) -> Result<PerDirection<f64>, BenchError> {
    let (device, mut data, mut addresses) = (executor(target)?.device(), [1; 64], [0; 2]);
    let there = nanoseconds(|| {
        addresses.iter_mut().try_for_each(|address| {
            *address = device.allocate(data.len())?;
            device.copy_in(*address, &data)
        })
    })?;
    let fetch = |address| device.copy_out(address, &mut data).and(device.free(address));
    let home = nanoseconds(|| addresses.into_iter().try_for_each(fetch))?;
    Ok(PerDirection { to_card: there / 2.0, from_card: home / 2.0 })
}

fn counter(device: &dyn Device) -> Result<Box<dyn Instance>, Error> {
    let busy = || Error::Busy { pe: "Counter".into(), waited: PATIENCE };
    device.acquire(COUNTER, Instant::now() + PATIENCE)?.ok_or_else(busy)
}

fn count_down(counter: &mut dyn Instance, cycles: u64) -> Result<(), Error> {
    counter.start(&[RegisterWrite::new(register(0), cycles)])?;
    if !counter.wait(Instant::now() + PATIENCE)? {
        return Err(Error::Hung { pe: "Counter".into(), deadline: PATIENCE });
    }
    counter.return_value().map(drop)
}

fn launches(device: &dyn Device, mhz: f64, cancel: &Cancel) -> Result<Curve, Error> {
    let mut counter = counter(device)?;
    let point = |cycles: u64| {
        go_on(cancel)?;
        let whole = typical(cycles, || count_down(&mut *counter, cycles))?;
        Ok((cycles as f64, (whole - 1000.0 * cycles as f64 / mhz).round().max(1.0)))
    };
    let points: Result<Vec<_>, Error> = (0..=JOB_BITS).map(|bits| 1 << bits).map(point).collect();
    Curve::try_from(points?).map_err(Error::Device)
}

/// Jobs of one cycle a second, with a thread for each instance.
fn starts(device: &dyn Device, counters: usize) -> Result<f64, Error> {
    const JOBS: usize = 5000;
    let instances = (0..counters).map(|_| counter(device)).collect::<Result<Vec<_>, _>>()?;
    let elapsed = nanoseconds(|| {
        thread::scope(|scope| {
            let start = |mut counter: Box<dyn Instance>| {
                let work = move || (0..JOBS).try_for_each(|_| count_down(&mut *counter, 1));
                thread::Builder::new()
                    .spawn_scoped(scope, work)
                    .map_err(|error| Error::Device(format!("no thread for each counter: {error}")))
            };
            let threads = instances.into_iter().map(start).collect::<Result<Vec<_>, _>>()?;
            let ended = |_| Err(Error::Device("a thread has ended".into()));
            threads.into_iter().try_for_each(|thread| thread.join().unwrap_or_else(ended))
        })
    })?;
    Ok(((JOBS * counters) as f64 * 1e9 / elapsed).round())
}
