//! Cuts calls into batches, and runs each call until it has a result.

use std::collections::VecDeque;
use std::time::Instant;

use super::batch::Batch;
use super::batch_run::{BatchRun, Outcome};
use super::instances::LeaseKeeper;
use super::plan::Plan;
use super::transport::{Arenas, Packed, Separate};
use crate::spec::{Function, PeSpec};
use crate::{Call, Completed, Device, Error, Options, Transfer};

/// Runs calls of one function, and keeps its PE instance from one batch to the next.
pub(super) struct Dispatcher<'a> {
    pub device: &'a dyn Device,
    pub options: &'a Options,
    pub arenas: &'a Arenas,
    pub pe: &'a PeSpec,
    pub function: &'a Function,
    pub leases: LeaseKeeper<'a>,
}

/// A valid call that has no result yet.
struct PendingCall<'a> {
    /// The call's position in its chunk.
    index: usize,
    plan: &'a Plan<'a>,
}

impl Dispatcher<'_> {
    /// Returns a result for each of `calls`, in their order.
    pub fn run(mut self, calls: &[Call<'_>]) -> Vec<Result<Completed, Error>> {
        let mut results = Vec::with_capacity(calls.len());
        for chunk in calls.chunks(self.options.calling.batch()) {
            let is_last_chunk = results.len() + chunk.len() == calls.len();
            results.extend(self.run_chunk(chunk, is_last_chunk));
        }
        results
    }

    /// Runs the valid ones among `calls` as one batch, and then those that need a retry as further batches.
    fn run_chunk(
        &mut self,
        calls: &[Call<'_>],
        is_last_chunk: bool,
    ) -> Vec<Result<Completed, Error>> {
        let plans: Vec<_> =
            calls.iter().map(|call| Plan::new(self.pe, self.function, call)).collect();
        let mut results = vec![None; calls.len()];
        let mut valid_calls = Vec::with_capacity(calls.len());
        for (index, plan) in plans.iter().enumerate() {
            match plan {
                Ok(plan) => valid_calls.push(PendingCall { index, plan }),
                Err(error) => results[index] = Some(Err(error.clone())),
            }
        }

        let mut queue = VecDeque::new();
        if !valid_calls.is_empty() {
            queue.push_back(valid_calls);
        }
        while let Some(group) = queue.pop_front() {
            let is_last_batch = is_last_chunk && queue.is_empty();
            let outcomes = match self.run_batch(&group, is_last_batch) {
                Ok(outcomes) => outcomes,
                Err(error) => Outcome::all_failed(error, group.len()),
            };
            let mut not_started = Vec::new();
            for (call, outcome) in group.into_iter().zip(outcomes) {
                match outcome {
                    Outcome::Finished(result) => results[call.index] = Some(result),
                    Outcome::RetryAlone => queue.push_back(vec![call]),
                    Outcome::NotStarted => not_started.push(call),
                }
            }
            if !not_started.is_empty() {
                queue.push_back(not_started);
            }
        }
        // The queue is empty, so every call has its result.
        results.into_iter().flatten().collect()
    }

    /// Runs `calls` as one batch, over the transport that the options name.
    fn run_batch(
        &mut self,
        calls: &[PendingCall<'_>],
        is_last_batch: bool,
    ) -> Result<Vec<Outcome>, Error> {
        let plans = calls.iter().map(|call| call.plan).collect();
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
                    cancel: &self.options.cancel,
                    releases_instance_early: false,
                };
                run.execute(&mut self.leases, began)
            }
            Transfer::Packed => {
                let run = BatchRun {
                    batch: &batch,
                    transport: Packed::new(self.device, self.arenas),
                    cancel: &self.options.cancel,
                    releases_instance_early: is_last_batch,
                };
                run.execute(&mut self.leases, began)
            }
        };
        Ok(outcomes)
    }
}
