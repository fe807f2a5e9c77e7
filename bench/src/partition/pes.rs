//! Runs hashes, ring jobs and whole calls on the simulated PEs, and counts their traffic.

use std::num::NonZeroUsize;

use pqcha_devices::Target;
use pqcha_results::partition::PeCycles;
use pqcha_results::{Figure, Source};
use pqcha_runtime::spec::{Function, PeSpec};
use pqcha_runtime::{Call, Calling, Cost, Cycles, Error, Executor, Reply, Request, Scheme};
use pqcha_software::functions::{HashJob, RingJob, StandardFunction};

use crate::error::BenchError;

/// Hashes that do not depend on each other travel in one batch, which has room for the entries of a
/// matrix of 4 by 4.
const HASH_BATCH: NonZeroUsize = NonZeroUsize::new(16).unwrap();

/// The bytes of a word on the on-chip bus.
const WORD_BYTES: usize = 4;

/// What one call has asked of the PEs.
#[derive(Default)]
pub(super) struct Traffic {
    /// The cost of each job.
    pub costs: Vec<Cost>,
    /// The words that a CPU would move to the PEs: data, arguments and starts.
    pub words_in: f64,
    /// The words that a CPU would move from the PEs: data and return values.
    pub words_out: f64,
    /// The PEs' cycles from start to interrupt, if a CPU moves each word itself.
    pub word_fed_cycles: f64,
}

impl Traffic {
    /// Adds one job. `word_fed` is its cost on the PE that a CPU would feed word by word.
    fn add(&mut self, cost: Cost, word_fed: Cost, bytes_in: usize, bytes_out: usize) {
        self.words_in += bytes_in.div_ceil(WORD_BYTES) as f64 + cost.bus.register_writes as f64;
        self.words_out += bytes_out.div_ceil(WORD_BYTES) as f64 + cost.bus.interrupts as f64;
        self.word_fed_cycles += word_fed.cycles.map_or(0.0, |cycles| cycles.total as f64);
        self.costs.push(cost);
    }
}

/// Takes the mean of the PEs' cycles in each phase, over the traffic of some `calls`.
pub(super) fn mean_cycles(calls: &[&Traffic]) -> PeCycles {
    let mean = |phase: fn(Cycles) -> u64| {
        let costs = calls.iter().flat_map(|traffic| &traffic.costs);
        let sum: u64 = costs.filter_map(|cost| cost.cycles).map(phase).sum();
        Figure::single(sum as f64 / calls.len() as f64, Source::Simulated)
    };
    PeCycles {
        loading: mean(|cycles| cycles.loading),
        computing: mean(|cycles| cycles.total.saturating_sub(cycles.loading + cycles.storing)),
        storing: mean(|cycles| cycles.storing),
    }
}

/// The output of one job, and its cost.
struct JobResult {
    output: Vec<u8>,
    cost: Cost,
}

/// The simulated PEs. Each method adds what it asks of them to `traffic`.
pub(super) struct Pes<'a> {
    target: &'a Target,
    executor: Executor,
}

impl<'a> Pes<'a> {
    /// Takes the PEs of `target`. Fails unless it is a simulation.
    pub fn of(target: &'a Target) -> Result<Self, BenchError> {
        let (Some(executor), Some(_)) = (target.executor(), target.conditions()) else {
            let cause = "a partition needs the cycles that the device `rtl` counts";
            return Err(BenchError::Usage(cause.into()));
        };
        let mut way = Calling::default();
        way.batch = HASH_BATCH;
        Ok(Self { target, executor: executor.with_calling(way) })
    }

    /// Clears and frees the device memory.
    pub fn give_back(&self) -> Result<Cost, Error> {
        self.executor.give_back()
    }

    /// Runs a whole call on its PE.
    pub fn whole_call(
        &self,
        scheme: Scheme,
        request: &Request,
        traffic: &mut Traffic,
    ) -> Result<Reply, Error> {
        let (reply, cost) = self.executor.measure(scheme, request)?;
        let bytes_in = cost.bus.bytes_in as usize;
        let bytes_out = cost.bus.bytes as usize - bytes_in;
        traffic.add(cost, cost, bytes_in, bytes_out);
        Ok(reply)
    }

    /// Runs `jobs`, which are of one hash function. Each digest has the length that its job asks for.
    pub fn hash(&self, jobs: &[HashJob], traffic: &mut Traffic) -> Result<Vec<Vec<u8>>, Error> {
        let name = jobs.first().map_or("", |job| job.function.name());
        let (_, function) = self.find(name)?;
        let calls: Vec<_> = jobs.iter().map(|job| job.call(function)).collect();
        let mut digests = Vec::new();
        for (JobResult { mut output, cost }, job) in self.run(name, &calls)?.into_iter().zip(jobs) {
            traffic.add(cost, cost, job.message.len(), job.length);
            output.resize(job.length, 0);
            digests.push(output);
        }
        Ok(digests)
    }

    /// Runs `job` on the ring PE twice: fed by bursts, and fed word by word. If the two outputs
    /// differ, the answer is all zeros, which no record accepts.
    pub fn ring(&self, job: &RingJob, traffic: &mut Traffic) -> Result<Vec<u8>, Error> {
        let by_bursts = self.run(StandardFunction::Ring.name(), &[job.call()])?.remove(0);
        let by_words = self.run(StandardFunction::RingWords.name(), &[job.call()])?.remove(0);
        traffic.add(by_bursts.cost, by_words.cost, job.input.len(), by_bursts.output.len());
        let mut output = by_bursts.output;
        if output != by_words.output {
            output.clear();
        }
        output.resize(job.outputs.len() * RingJob::POLYNOMIAL_BYTES, 0);
        Ok(output)
    }

    fn find(&self, name: &str) -> Result<(&'a PeSpec, &'a Function), Error> {
        let found = self.target.function(name);
        found.ok_or_else(|| Error::Unsupported(format!("no core has the function `{name}`")))
    }

    /// Makes `calls` of the function called `name`.
    fn run(&self, name: &str, calls: &[Call<'_>]) -> Result<Vec<JobResult>, Error> {
        let (pe, function) = self.find(name)?;
        let mut results = Vec::new();
        for result in self.executor.run(pe, function, calls) {
            let mut completed = result?;
            let output = completed.take("out").unwrap_or_default().to_vec();
            results.push(JobResult { output, cost: completed.cost });
        }
        Ok(results)
    }
}
