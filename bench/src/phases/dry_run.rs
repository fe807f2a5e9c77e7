//! Finds what a batch of any size asks of the bus and of the host, without a card.
//!
//! The real executor runs the batch on a device that does nothing, and counts as it always does.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use pqcha_results::bench::BusPerOp;
use pqcha_results::link::PerDirection;
use pqcha_results::{Figure, Source};
use pqcha_runtime::spec::{Function, Kind, PeSpec, register};
use pqcha_runtime::{Calling, Error, Executor, Options, Request, Transfer};

use super::case::Case;
use super::idle_device::IdleDevice;
use crate::error::BenchError;
use crate::host::ThreadWatch;
use crate::settings::Settings;
use crate::workload::Workload;

/// The different requests that a dry run takes in turn. Two are enough for the key to change.
const REQUESTS: usize = 2;

/// Packing is timed in this many passes, each of at least this many calls.
const PACKING_PASSES: usize = 5;
const LEAST_CALLS_IN_PASS: usize = 64;

/// The passes that are tried, if some are preempted.
const MOST_PACKING_PASSES: usize = 2 * PACKING_PASSES;

/// The arguments that a function gains if it is taken to have a count argument.
const BATCH_ARGUMENTS: [(&str, Kind); 3] =
    [("count", Kind::Count), ("statuses", Kind::Statuses), ("same_key", Kind::SameKey)];

/// How often a batch starts the PE.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Starts {
    /// The PE has a count argument, and takes a whole batch in one start.
    PerBatch,
    /// The PE has no count argument.
    PerCall,
}

/// The dry runs of one case.
pub(super) struct DryRun<'a> {
    case: &'a Case,
    workload: Workload,
}

impl<'a> DryRun<'a> {
    pub fn new(case: &'a Case, settings: &Settings) -> Result<Self, BenchError> {
        let seed = settings.method.seed;
        let workload = case.workload(settings, seed, REQUESTS).build()?;
        Ok(Self { case, workload })
    }

    /// Counts the bus operations of a packed call. They are those of the second of two batches,
    /// since the first one allocates.
    pub fn bus(&self, batch: usize, starts: Starts) -> Result<BusPerOp, Error> {
        let executor = self.executor(packed(batch), starts);
        self.count_bus_operations(&executor, 2 * batch, batch)
    }

    /// Counts the bytes of a call's buffers, with no gaps between them and no key kept on the card.
    pub fn payload(&self) -> Result<PerDirection<f64>, Error> {
        let mut separate = Calling::default();
        separate.transfer = Transfer::Separate;
        let executor = self.executor(separate, Starts::PerCall);
        let bus = self.count_bus_operations(&executor, REQUESTS, 0)?;
        Ok(PerDirection { to_card: bus.bytes_in, from_card: bus.bytes_out() })
    }

    /// Measures the nanoseconds that this host takes to put a call into a batch, and to take its
    /// reply out. That includes wiping the request and the reply.
    pub fn time_packing(&self, way: Calling, starts: Starts) -> Result<Figure, Error> {
        let executor = self.executor(way, starts);
        let requests = self.requests(LEAST_CALLS_IN_PASS.next_multiple_of(way.batch()));
        let time_pass = || -> Result<f64, Error> {
            let mut elapsed = Duration::ZERO;
            for batch in requests.chunks(way.batch()) {
                // As in a pipeline, each request has memory of its own, and is dropped after its batch.
                let owned: Vec<Request> = batch.iter().copied().cloned().collect();
                let began = Instant::now();
                for result in executor.measure_all(self.case.scheme, &Vec::from_iter(&owned)) {
                    result?;
                }
                drop(owned);
                elapsed += began.elapsed();
            }
            Ok(elapsed.as_nanos() as f64 / requests.len() as f64)
        };
        // The first pass allocates, so it does not count.
        time_pass()?;
        let mut times = Vec::new();
        let mut undisturbed = 0;
        while undisturbed < PACKING_PASSES && times.len() < MOST_PACKING_PASSES {
            let watch = ThreadWatch::start();
            times.push(time_pass()?);
            undisturbed += usize::from(!watch.was_preempted());
        }
        times.sort_by(f64::total_cmp);
        times.truncate(PACKING_PASSES);
        Ok(Figure::of(times, Source::Measured).unwrap_or(Figure::single(0.0, Source::Measured)))
    }

    /// Makes so many `calls`, and takes the mean bus operations of those after the first `skipped`.
    fn count_bus_operations(
        &self,
        executor: &Executor,
        calls: usize,
        skipped: usize,
    ) -> Result<BusPerOp, Error> {
        let results = executor.measure_all(self.case.scheme, &self.requests(calls));
        let mut costs = Vec::new();
        for result in results.into_iter().skip(skipped) {
            let (_, cost) = result?;
            costs.push(cost);
        }
        Ok(BusPerOp::of(&costs, costs.len()))
    }

    fn requests(&self, count: usize) -> Vec<&Request> {
        self.workload.requests().iter().cycle().take(count).collect()
    }

    fn executor(&self, way: Calling, starts: Starts) -> Executor {
        let mut function = with_starts(self.case.function.clone(), starts);
        // The idle device always returns 0, which must not be read as a refusal.
        function.returns.clear();
        let pe = PeSpec::new(&self.case.pe.name, self.case.pe.id, vec![function]);
        let mut options = Options::default();
        options.calling = way;
        Executor::new(Arc::new(IdleDevice), options).with_pes(vec![pe])
    }
}

/// Gives `function` a count argument, or takes its own away, as `starts` needs.
fn with_starts(mut function: Function, starts: Starts) -> Function {
    match starts {
        Starts::PerBatch if function.has_count() => {}
        Starts::PerBatch => {
            for (name, kind) in BATCH_ARGUMENTS {
                let next_register = register(function.arguments.len());
                function = function.with(name, next_register, kind);
            }
        }
        Starts::PerCall => {
            for argument in &mut function.arguments {
                if argument.kind == Kind::Count {
                    argument.kind = Kind::Constant(1);
                }
            }
        }
    }
    function
}

/// Returns the way to call with packed transfers, in batches of `batch`.
pub(super) fn packed(batch: usize) -> Calling {
    let mut way = Calling::default();
    way.batch = NonZeroUsize::new(batch).unwrap_or(NonZeroUsize::MIN);
    way
}
