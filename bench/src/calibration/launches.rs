//! Times the launch and the interrupt of a job, on TaPaSCo's Counter PE as its own benchmark does.
//! That PE counts down from its first argument, so a job takes a known number of cycles.

use std::ops::RangeInclusive;
use std::thread;
use std::time::{Duration, Instant};

use pqcha_results::link::Curve;
use pqcha_results::units::{NS_PER_S, cycles_to_ns};
use pqcha_runtime::spec::register;
use pqcha_runtime::{Cancel, Device, Error, Instance, RegisterWrite};

use super::stopwatch::{LEAST_NS, time_once, time_typical};
use crate::error::check_cancel;

pub(super) const COUNTER_ID: u32 = 14;
const COUNTER_NAME: &str = "Counter";

/// Jobs have from 2^0 to 2^22 cycles.
const CYCLE_EXPONENTS: RangeInclusive<u32> = 0..=22;

/// The jobs that each thread starts, to find the host's limit.
const JOBS_PER_THREAD: usize = 5000;

/// How long a free instance is waited for, and the end of a job.
const DEADLINE: Duration = Duration::from_secs(10);

/// Measures the nanoseconds that a job takes beyond its cycles, for jobs of every length.
pub(super) fn time(device: &dyn Device, mhz: f64, cancel: &Cancel) -> Result<Curve, Error> {
    let mut counter = acquire_counter(device)?;
    let mut points = Vec::new();
    for exponent in CYCLE_EXPONENTS {
        check_cancel(cancel)?;
        let cycles = 1u64 << exponent;
        let job_ns = time_typical(cycles, || count_down(&mut *counter, cycles))?;
        let launch_ns = job_ns - cycles_to_ns(cycles as f64, mhz);
        points.push((cycles as f64, launch_ns.round().max(LEAST_NS)));
    }
    Curve::try_from(points).map_err(Error::Device)
}

/// Measures how many jobs of one cycle the host starts in a second, with a thread for each instance.
pub(super) fn starts_per_s(device: &dyn Device, instances: usize) -> Result<f64, Error> {
    let mut counters = Vec::new();
    for _ in 0..instances {
        counters.push(acquire_counter(device)?);
    }
    let elapsed_ns = time_once(|| run_short_jobs(counters))?;
    let jobs = (JOBS_PER_THREAD * instances) as f64;
    Ok((jobs * NS_PER_S / elapsed_ns).round())
}

fn run_short_jobs(counters: Vec<Box<dyn Instance>>) -> Result<(), Error> {
    thread::scope(|scope| {
        let mut threads = Vec::with_capacity(counters.len());
        for mut counter in counters {
            let work = move || (0..JOBS_PER_THREAD).try_for_each(|_| count_down(&mut *counter, 1));
            let thread = thread::Builder::new()
                .spawn_scoped(scope, work)
                .map_err(|error| Error::Device(format!("no thread for each counter: {error}")))?;
            threads.push(thread);
        }
        for thread in threads {
            let outcome = thread.join().map_err(|_| Error::Device("a thread has ended".into()))?;
            outcome?;
        }
        Ok(())
    })
}

fn acquire_counter(device: &dyn Device) -> Result<Box<dyn Instance>, Error> {
    let counter = device.acquire(COUNTER_ID, Instant::now() + DEADLINE)?;
    counter.ok_or_else(|| Error::Busy { pe: COUNTER_NAME.into(), waited: DEADLINE })
}

/// Runs one job of so many `cycles`.
fn count_down(counter: &mut dyn Instance, cycles: u64) -> Result<(), Error> {
    counter.start(&[RegisterWrite::new(register(0), cycles)])?;
    if !counter.wait(Instant::now() + DEADLINE)? {
        return Err(Error::Hung { pe: COUNTER_NAME.into(), deadline: DEADLINE });
    }
    counter.return_value()?;
    Ok(())
}
