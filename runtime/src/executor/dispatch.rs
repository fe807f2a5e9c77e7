//! Cuts calls into batches, and runs each call until it has a result.

use std::borrow::Borrow;
use std::collections::VecDeque;
use std::time::Instant;

use super::answer::Reader;
use super::batch::Batch;
use super::batch_run::{BatchRun, Outcome};
use super::instances::LeaseKeeper;
use super::plan::{Plan, Plans};
use super::transport::{Arenas, Packed, Separate};
use crate::spec::{Function, PeSpec};
use crate::{Call, Cost, Device, Error, Options, Transfer};

/// Runs calls of one function, and keeps its PE instance from one batch to the next.
///
/// A result with its cost is some hundred bytes long. So the list that a batch has filled is handed on
/// as it is, unless there are errors to put into it or further batches to join it with.
pub(super) struct Dispatcher<'a, R> {
    pub device: &'a dyn Device,
    pub options: &'a Options,
    pub arenas: &'a Arenas,
    pub pe: &'a PeSpec,
    pub function: &'a Function,
    pub leases: LeaseKeeper<'a>,
    pub reader: Reader<'a, R>,
}

impl<R> Dispatcher<'_, R> {
    /// Returns a result for each of `calls`, in their order. An error among them is its own result.
    pub fn run<'c>(
        mut self,
        mut calls: impl ExactSizeIterator<Item = Result<impl Borrow<Call<'c>>, Error>>,
    ) -> Vec<Result<(R, Cost), Error>> {
        let batch = self.options.calling.batch();
        let mut results = Vec::new();
        while calls.len() > 0 {
            let is_last_chunk = calls.len() <= batch;
            let chunk_results = self.run_chunk(calls.by_ref().take(batch), is_last_chunk);
            if results.is_empty() {
                results = chunk_results;
                results.reserve_exact(calls.len());
            } else {
                results.extend(chunk_results);
            }
        }
        results
    }

    /// Runs the valid ones among `calls`, and gives the others their errors.
    fn run_chunk<'c>(
        &mut self,
        calls: impl ExactSizeIterator<Item = Result<impl Borrow<Call<'c>>, Error>>,
        is_last_chunk: bool,
    ) -> Vec<Result<(R, Cost), Error>> {
        let mut plans = Plans::with_capacity(self.pe, self.function, calls.len());
        let mut invalid = Vec::new();
        for (index, call) in calls.enumerate() {
            if let Err(error) = call.and_then(|call| plans.add(call.borrow())) {
                invalid.push((index, error));
            }
        }
        let results = self.run_with_retries(&plans.list(), is_last_chunk);
        insert_errors(results, invalid)
    }

    /// Runs `plans` as one batch, and then those that need a retry as further batches.
    fn run_with_retries(
        &mut self,
        plans: &[Plan<'_>],
        is_last_chunk: bool,
    ) -> Vec<Result<(R, Cost), Error>> {
        if plans.is_empty() {
            return Vec::new();
        }
        let mut outcomes = self.outcomes_of_batch(plans, is_last_chunk);
        let mut queue = VecDeque::from(retries(&outcomes, 0..plans.len()));
        while let Some(group) = queue.pop_front() {
            let is_last_batch = is_last_chunk && queue.is_empty();
            let group_plans: Vec<_> = group.iter().map(|&call| plans[call]).collect();
            let group_outcomes = self.outcomes_of_batch(&group_plans, is_last_batch);
            for (&call, outcome) in group.iter().zip(group_outcomes) {
                outcomes[call] = outcome;
            }
            queue.extend(retries(&outcomes, group));
        }
        // The queue is empty, so every call has its result.
        outcomes.into_iter().filter_map(Outcome::into_result).collect()
    }

    fn outcomes_of_batch(&mut self, plans: &[Plan<'_>], is_last_batch: bool) -> Vec<Outcome<R>> {
        let outcomes = self.run_batch(plans, is_last_batch);
        outcomes.unwrap_or_else(|error| Outcome::all_failed(error, plans.len()))
    }

    /// Runs `plans` as one batch, over the transport that the options name.
    fn run_batch(
        &mut self,
        plans: &[Plan<'_>],
        is_last_batch: bool,
    ) -> Result<Vec<Outcome<R>>, Error> {
        let transfer = self.options.calling.transfer;
        self.leases.check_ready()?;
        if transfer == Transfer::Separate {
            // PQC-HA's runtime holds its instance from before the first transfer until after the last.
            let lease = self.leases.take()?;
            self.leases.keep(lease);
        }

        // The start phase includes putting the batch together.
        let began = Instant::now();
        let batch = Batch::new(self.pe, self.function, plans, self.options.guard);
        let outcomes = match transfer {
            Transfer::Separate => {
                let run = BatchRun {
                    batch: &batch,
                    transport: Separate::new(self.device),
                    reader: self.reader,
                    cancel: &self.options.cancel,
                    releases_instance_early: false,
                };
                run.execute(&mut self.leases, began)
            }
            Transfer::Packed => {
                let run = BatchRun {
                    batch: &batch,
                    transport: Packed::new(self.device, self.arenas),
                    reader: self.reader,
                    cancel: &self.options.cancel,
                    releases_instance_early: is_last_batch,
                };
                run.execute(&mut self.leases, began)
            }
        };
        Ok(outcomes)
    }
}

/// Groups those of `calls` that have no result into batches. A call is its index in `outcomes`.
fn retries<R>(outcomes: &[Outcome<R>], calls: impl IntoIterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut batches = Vec::new();
    let mut not_started = Vec::new();
    for call in calls {
        match outcomes[call] {
            Outcome::Finished(_) => {}
            Outcome::RetryAlone => batches.push(vec![call]),
            Outcome::NotStarted => not_started.push(call),
        }
    }
    if !not_started.is_empty() {
        batches.push(not_started);
    }
    batches
}

/// Puts each of `errors` among the `results`, so that it ends up at its index. The indices ascend.
fn insert_errors<T>(
    results: Vec<Result<T, Error>>,
    errors: Vec<(usize, Error)>,
) -> Vec<Result<T, Error>> {
    if errors.is_empty() {
        return results;
    }
    let mut merged = Vec::with_capacity(results.len() + errors.len());
    let mut results = results.into_iter();
    for (index, error) in errors {
        merged.extend(results.by_ref().take(index - merged.len()));
        merged.push(Err(error));
    }
    merged.extend(results);
    merged
}
