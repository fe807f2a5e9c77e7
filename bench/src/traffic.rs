//! What a batch asks of the bus and the host, at any size: the executor runs it on a device that does nothing.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Instant;

use pqcha_results::bench::BusPerOp;
use pqcha_results::link::PerDirection;
use pqcha_results::{Figure, Source};
use pqcha_runtime::spec::{Kind, PeSpec, register};
use pqcha_runtime::{
    Calling, Device, DeviceInfo, Error, Executor, Instance, Options, RegisterWrite, Request,
    Transfer,
};

use crate::case::Case;
use crate::sample::Sample;

/// Packing is timed in this many passes, each of at least this many calls.
const PASSES: usize = 5;
const LEAST_CALLS: usize = 64;

/// The bus operations of a call, in the second of two batches, with or without a count argument.
pub(crate) fn count(
    case: &Case,
    has_count: bool,
    batch: usize,
    requests: &[Request],
) -> Result<BusPerOp, Error> {
    let executor = idle_executor(case, has_count, packed(batch));
    let requests: Vec<_> = requests.iter().cycle().take(2 * batch).collect();
    bus_operations(&executor, case, &requests, batch)
}

/// The bytes that a call's buffers have, in and out, with no gaps and no key kept.
pub(crate) fn payload(case: &Case, requests: &[Request]) -> Result<PerDirection<f64>, Error> {
    let mut separate = Calling::default();
    separate.transfer = Transfer::Separate;
    let executor = idle_executor(case, false, separate);
    let bus = bus_operations(&executor, case, &Vec::from_iter(requests), 0)?;
    Ok(PerDirection { to_card: bus.bytes_in, from_card: bus.bytes_out() })
}

/// The nanoseconds that this host takes to put a call into a batch, and to take its reply out.
pub(crate) fn packing(
    case: &Case,
    has_count: bool,
    way: Calling,
    requests: &[Request],
) -> Result<Figure, Error> {
    let executor = idle_executor(case, has_count, way);
    let calls = LEAST_CALLS.next_multiple_of(way.batch());
    let requests: Vec<_> = requests.iter().cycle().take(calls).collect();
    let pass = |_| {
        let began = Instant::now();
        for batch in requests.chunks(way.batch()) {
            executor
                .measure_all(case.scheme, batch)
                .into_iter()
                .try_for_each(|call| call.map(drop))?;
        }
        Ok(began.elapsed().as_nanos() as f64 / calls as f64)
    };
    // The first pass allocates.
    let times = (0..=PASSES).map(pass).collect::<Result<Vec<_>, Error>>()?;
    let warm = Figure::of(times.into_iter().skip(1), Source::Measured);
    Ok(warm.unwrap_or(Figure::single(0.0, Source::Measured)))
}

pub(crate) fn packed(batch: usize) -> Calling {
    let mut way = Calling::default();
    way.batch = NonZeroUsize::new(batch).unwrap_or(NonZeroUsize::MIN);
    way
}

/// Those of each of `requests` after the first `skipped`.
fn bus_operations(
    executor: &Executor,
    case: &Case,
    requests: &[&Request],
    skipped: usize,
) -> Result<BusPerOp, Error> {
    let results = executor.measure_all(case.scheme, requests).into_iter().skip(skipped);
    let costs = results.map(|result| Ok(result?.1)).collect::<Result<Vec<_>, Error>>()?;
    Ok(Sample::of(&costs).bus)
}

fn idle_executor(case: &Case, has_count: bool, way: Calling) -> Executor {
    let mut function = case.function.clone();
    function.returns.clear();
    if has_count && !function.has_count() {
        for (name, kind) in
            [("count", Kind::Count), ("statuses", Kind::Statuses), ("same_key", Kind::SameKey)]
        {
            let next = register(function.arguments.len());
            function = function.with(name, next, kind);
        }
    } else if !has_count {
        let counts = function.arguments.iter_mut().filter(|it| it.kind == Kind::Count);
        counts.for_each(|count| count.kind = Kind::Constant(1));
    }
    let mut options = Options::default();
    options.calling = way;
    let pe = PeSpec::new(&case.pe.name, case.pe.id, vec![function]);
    Executor::new(Arc::new(Idle), options).with_pes(vec![pe])
}

struct Idle;

impl Device for Idle {
    fn info(&self) -> DeviceInfo {
        DeviceInfo::new("idle", false)
    }

    fn instances(&self, _: u32) -> Result<usize, Error> {
        Ok(1)
    }

    fn allocate(&self, _: usize) -> Result<u64, Error> {
        Ok(0)
    }

    fn free(&self, _: u64) -> Result<(), Error> {
        Ok(())
    }

    fn copy_in(&self, _: u64, _: &[u8]) -> Result<(), Error> {
        Ok(())
    }

    fn copy_out(&self, _: u64, data: &mut [u8]) -> Result<(), Error> {
        data.fill(0);
        Ok(())
    }

    fn acquire(&self, _: u32, _: Instant) -> Result<Option<Box<dyn Instance>>, Error> {
        Ok(Some(Box::new(Idle)))
    }
}

impl Instance for Idle {
    fn start(&mut self, _: &[RegisterWrite]) -> Result<(), Error> {
        Ok(())
    }

    fn wait(&mut self, _: Instant) -> Result<bool, Error> {
        Ok(true)
    }

    fn return_value(&mut self) -> Result<u64, Error> {
        Ok(0)
    }
}
