//! Times transfers to the card and back: warm at every size, alone and in both directions at once, and
//! as the first of a process.

use std::ops::RangeInclusive;
use std::thread;

use pqcha_devices::Target;
use pqcha_results::link::{Curve, PerDirection};
use pqcha_runtime::{Cancel, Device, Error};

use super::stopwatch::{median_ns, runs_at, time_once, time_typical};
use crate::error::{BenchError, check_cancel};
use crate::target::executor_of;
use crate::worker::{Job, Worker};

/// Warm transfers have from 2^6 to 2^24 bytes.
const SIZE_EXPONENTS: RangeInclusive<u32> = 6..=24;

/// The period of the test pattern. It is prime, so bytes that have moved by a power of two are noticed.
const PATTERN_PERIOD: usize = 251;

/// Pairs of transfers are timed in so many rounds at each size, of which the median counts.
const PAIR_ROUNDS: usize = 5;

/// The number of processes that each time their first transfers.
const COLD_PROCESSES: usize = 30;

/// A process makes so many first transfers in each direction, as an encapsulation does.
const COLD_TRANSFERS: usize = 2;

/// The bytes of a first transfer. They are so few that only the fixed cost counts.
const COLD_BYTES: usize = 64;

fn changed_bytes() -> Error {
    Error::Device("bytes that were written to the card came back changed".into())
}

/// Times warm transfers of every size.
pub(super) fn time_warm(
    device: &dyn Device,
    cancel: &Cancel,
) -> Result<PerDirection<Curve>, Error> {
    let mut to_card = Vec::new();
    let mut from_card = Vec::new();
    for exponent in SIZE_EXPONENTS {
        check_cancel(cancel)?;
        let bytes = 1usize << exponent;
        let address = device.allocate(bytes)?;
        let outcome = time_round_trip(device, address, bytes);
        device.free(address)?;
        let ns = outcome?;
        to_card.push((bytes as f64, ns.to_card));
        from_card.push((bytes as f64, ns.from_card));
    }
    Ok(PerDirection {
        to_card: Curve::try_from(to_card).map_err(Error::Device)?,
        from_card: Curve::try_from(from_card).map_err(Error::Device)?,
    })
}

/// Times copies of so many `bytes` to `address` and back. Fails if they come back changed.
fn time_round_trip(
    device: &dyn Device,
    address: u64,
    bytes: usize,
) -> Result<PerDirection<f64>, Error> {
    let sent: Vec<u8> = (0..bytes).map(|index| ((index + bytes) % PATTERN_PERIOD) as u8).collect();
    let mut received = vec![0; bytes];
    let to_card = time_typical(bytes as u64, || device.copy_in(address, &sent))?;
    let from_card = time_typical(bytes as u64, || device.copy_out(address, &mut received))?;
    if received != sent {
        return Err(changed_bytes());
    }
    Ok(PerDirection { to_card, from_card })
}

/// Times pairs of transfers of every size, of which one goes to the card while the other comes from it.
pub(super) fn time_both_ways(device: &dyn Device, cancel: &Cancel) -> Result<Curve, Error> {
    let mut points = Vec::new();
    for exponent in SIZE_EXPONENTS {
        check_cancel(cancel)?;
        let bytes = 1usize << exponent;
        let address = device.allocate(2 * bytes)?;
        let outcome = time_pairs(device, address, bytes);
        device.free(address)?;
        points.push((bytes as f64, outcome?));
    }
    Curve::try_from(points).map_err(Error::Device)
}

/// Returns the nanoseconds of a pair, while one thread copies `bytes` to `address` again and again,
/// and another copies as many from behind them. Both make the same number of copies, as a pipeline does.
fn time_pairs(device: &dyn Device, address: u64, bytes: usize) -> Result<f64, Error> {
    let runs = runs_at(bytes as u64);
    let read_address = address + bytes as u64;
    let sent = vec![1; bytes];
    let mut received = vec![0; bytes];
    // This warms up, and keeps what other programs have left on the card from being read.
    device.copy_in(read_address, &sent)?;
    device.copy_out(read_address, &mut received)?;

    let mut round = || {
        thread::scope(|scope| {
            let write = || (0..runs).try_for_each(|_| device.copy_in(address, &sent));
            let writer = thread::Builder::new()
                .spawn_scoped(scope, write)
                .map_err(|error| Error::Device(format!("no thread for the transfers: {error}")))?;
            let read = (0..runs).try_for_each(|_| device.copy_out(read_address, &mut received));
            let written = writer.join().map_err(|_| Error::Device("a thread has ended".into()))?;
            read.and(written)
        })
    };
    let mut times = Vec::new();
    for _ in 0..PAIR_ROUNDS {
        times.push(time_once(&mut round)? / runs as f64);
    }
    if received != sent {
        return Err(changed_bytes());
    }
    Ok(median_ns(times))
}

/// Returns the median nanoseconds of a first transfer, over many new processes.
pub(super) fn time_cold(worker: Worker<'_>) -> Result<PerDirection<f64>, BenchError> {
    let mut times: Vec<PerDirection<f64>> = Vec::new();
    for _ in 0..COLD_PROCESSES {
        times.push(worker.run(&Job::ColdTransfers)?.ok_or_else(changed_bytes)?);
    }
    Ok(PerDirection {
        to_card: median_ns(times.iter().map(|ns| ns.to_card)),
        from_card: median_ns(times.iter().map(|ns| ns.from_card)),
    })
}

/// Returns the mean nanoseconds of this process's first transfers, with their allocation and release.
pub(crate) fn time_first(target: &Target) -> Result<PerDirection<f64>, BenchError> {
    let device = executor_of(target)?.device();
    let mut data = [1; COLD_BYTES];
    let mut addresses = [0; COLD_TRANSFERS];
    let to_card = time_once(|| {
        for address in &mut addresses {
            *address = device.allocate(data.len())?;
            device.copy_in(*address, &data)?;
        }
        Ok(())
    })?;
    let from_card = time_once(|| {
        for address in addresses {
            let copied = device.copy_out(address, &mut data);
            let freed = device.free(address);
            copied.and(freed)?;
        }
        Ok(())
    })?;
    let transfers = COLD_TRANSFERS as f64;
    Ok(PerDirection { to_card: to_card / transfers, from_card: from_card / transfers })
}
