//! Sends one batch to the card, runs it and fetches its results, timed in the phases of PQC-HA.

use std::time::Instant;

use super::answer::{Fetched, Reader, decode_return_value};
use super::batch::{Batch, Start};
use super::instances::{Lease, LeaseKeeper};
use super::transport::Transport;
use crate::{Cancel, Cost, Error};

/// What became of one call of a batch.
#[allow(clippy::large_enum_variant, reason = "nearly every outcome is the large one")]
pub(super) enum Outcome<R> {
    /// The call has its final result.
    Finished(Result<(R, Cost), Error>),
    /// The call's batch or start failed as a whole. Running it alone shows whether it is to blame.
    RetryAlone,
    /// The instance hung before the call's turn, so it must run on another one.
    NotStarted,
}

impl<R> Outcome<R> {
    /// Returns the outcomes of `calls` calls that all end with `error`.
    pub fn all_failed(error: Error, calls: usize) -> Vec<Self> {
        (0..calls).map(|_| Self::Finished(Err(error.clone()))).collect()
    }

    /// Returns the call's final result, if it has one.
    pub fn into_result(self) -> Option<Result<(R, Cost), Error>> {
        match self {
            Self::Finished(result) => Some(result),
            Self::RetryAlone | Self::NotStarted => None,
        }
    }

    fn is_success(&self) -> bool {
        matches!(self, Self::Finished(Ok(_)))
    }
}

/// One run of a batch over the transport `T`, which gives results of type `R`.
pub(super) struct BatchRun<'a, T, R> {
    pub batch: &'a Batch<'a>,
    pub transport: T,
    pub reader: Reader<'a, R>,
    pub cancel: &'a Cancel,
    /// Whether the instance is given up right after its last interrupt, so that it can compute for
    /// another thread while the results are fetched.
    pub releases_instance_early: bool,
}

/// A start of the PE that has ended with its interrupt.
struct EndedStart {
    /// The content of the return register.
    return_value: u64,
    /// What this start took, without the transfers of its batch.
    cost: Cost,
}

impl<T: Transport, R> BatchRun<'_, T, R> {
    /// Runs the batch, and returns an outcome for each call. The start phase is timed from `began`.
    pub fn execute(mut self, leases: &mut LeaseKeeper<'_>, began: Instant) -> Vec<Outcome<R>> {
        let batch = self.batch;
        let calls = batch.plans.len();
        let mut batch_cost = Cost::default();

        if let Err(error) = self.transport.send(batch, &mut batch_cost) {
            return match calls {
                1 => Outcome::all_failed(error, calls),
                _ => (0..calls).map(|_| Outcome::RetryAlone).collect(),
            };
        }
        batch_cost.start = began.elapsed().saturating_sub(batch_cost.clearing);

        let start_results = match self.run_starts(leases) {
            Ok(start_results) => start_results,
            Err(error) => return Outcome::all_failed(error, calls),
        };

        let release_began = Instant::now();
        let clearing_before_release = batch_cost.clearing;
        if let Err(error) = self.fetch_and_free(&start_results, &mut batch_cost) {
            self.transport.forget_resident_key();
            return Outcome::all_failed(error, calls);
        }
        let mut outcomes = Vec::with_capacity(calls);
        for (start, result) in batch.starts.iter().zip(start_results) {
            self.add_outcomes(start, result, &mut outcomes);
        }
        outcomes.resize_with(calls, || Outcome::NotStarted);
        let clearing_during_release = batch_cost.clearing - clearing_before_release;
        batch_cost.release = release_began.elapsed().saturating_sub(clearing_during_release);

        if !outcomes.iter().all(Outcome::is_success) {
            self.transport.forget_resident_key();
        }
        share_cost(batch_cost, &mut outcomes);
        outcomes
    }

    /// Runs the batch's starts in turn on one instance, and stops after one that hangs.
    fn run_starts(
        &mut self,
        leases: &mut LeaseKeeper<'_>,
    ) -> Result<Vec<Result<EndedStart, Error>>, Error> {
        let mut lease = leases.take()?;
        let mut results = Vec::with_capacity(self.batch.starts.len());
        for start in &self.batch.starts {
            results.push(self.run_start(start, &mut lease));
            if lease.has_hung() {
                self.transport.set_aside();
                return Ok(results);
            }
        }
        if !self.releases_instance_early {
            leases.keep(lease);
        }
        Ok(results)
    }

    /// Writes the registers of `start`, waits for the interrupt, and reads the return register.
    fn run_start(&self, start: &Start, lease: &mut Lease<'_>) -> Result<EndedStart, Error> {
        self.cancel.check()?;
        let mut cost = Cost::default();

        let began = Instant::now();
        let registers = self.batch.registers(start, |block| self.transport.address(block));
        lease.instance.declare(&|| self.batch.extents(start, &registers));
        lease.instance.start(&registers)?;
        let started = Instant::now();
        lease.await_interrupt(start.calls.len())?;
        let interrupted = Instant::now();
        let return_value = lease.instance.return_value()?;

        cost.start = started - began;
        cost.wait = interrupted - started;
        cost.release = interrupted.elapsed();
        // The start bit is one more write.
        cost.bus.register_writes = registers.len() as u64 + 1;
        cost.bus.interrupts = 1;
        cost.cycles = lease.instance.cycles();
        Ok(EndedStart { return_value, cost })
    }

    /// Fetches the blocks up to the last one that will be read, and then frees device memory.
    fn fetch_and_free(
        &mut self,
        start_results: &[Result<EndedStart, Error>],
        cost: &mut Cost,
    ) -> Result<(), Error> {
        let mut block_count = 0;
        for (start, result) in self.batch.starts.iter().zip(start_results) {
            if self.needs_fetching(result) {
                for block in self.batch.blocks_of(start) {
                    block_count = block_count.max(block.index + 1);
                }
            }
        }
        self.transport.fetch(self.batch, block_count, cost)?;
        self.transport.free(cost)
    }

    /// Says whether a start has left anything to read: outputs, or guard bytes after a refusal.
    fn needs_fetching(&self, result: &Result<EndedStart, Error>) -> bool {
        let Ok(ended) = result else {
            return false;
        };
        match decode_return_value(self.batch, ended.return_value) {
            Ok(None) => true,
            Ok(Some(_refusal)) => self.batch.is_guarded(),
            Err(_) => false,
        }
    }

    /// Appends an outcome for each call of `start`.
    fn add_outcomes(
        &self,
        start: &Start,
        result: Result<EndedStart, Error>,
        outcomes: &mut Vec<Outcome<R>>,
    ) {
        let batch = self.batch;
        let EndedStart { return_value, cost } = match result {
            Ok(ended) => ended,
            Err(error) => {
                outcomes.extend(Outcome::all_failed(error, start.calls.len()));
                return;
            }
        };
        if start.calls.len() > 1 && decode_return_value(batch, return_value) != Ok(None) {
            outcomes.resize_with(start.calls.end, || Outcome::RetryAlone);
            return;
        }
        for call in start.calls.clone() {
            let fetched = Fetched { batch, start, call, transport: &self.transport };
            let result = fetched.check(return_value).and_then(|answer| (self.reader)(&answer));
            outcomes.push(Outcome::Finished(result.map(|result| (result, Cost::default()))));
        }
        share_cost(cost, &mut outcomes[start.calls.clone()]);
    }
}

/// Adds `cost` to the calls that have shared it. Times and cycles go to all calls in equal parts, and
/// bus operations to the first call that has succeeded.
fn share_cost<R>(cost: Cost, outcomes: &mut [Outcome<R>]) {
    let calls = outcomes.len() as u32;
    let [start, wait, release, clearing] =
        [cost.start, cost.wait, cost.release, cost.clearing].map(|time| time / calls);
    let mut uncounted_bus = cost.bus;
    for (index, outcome) in outcomes.iter_mut().enumerate() {
        let Outcome::Finished(Ok((_, call_cost))) = outcome else {
            continue;
        };
        call_cost.start += start;
        call_cost.wait += wait;
        call_cost.release += release;
        call_cost.clearing += clearing;
        call_cost.bus += std::mem::take(&mut uncounted_bus);
        if call_cost.cycles.is_none() {
            call_cost.cycles = cost.cycles.map(|cycles| cycles.share(index, calls));
        }
    }
}
