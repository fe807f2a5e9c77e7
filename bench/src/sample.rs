//! What one batch took, for each of its calls.

use std::time::Duration;

use pqcha_runtime::{BusCounts, Cost, Cycles};
use serde::{Deserialize, Serialize};

use crate::Channel;

/// Times are nanoseconds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Sample {
    pub start: f64,
    pub wait: f64,
    pub release: f64,
    pub clearing: f64,
    pub cycles: Option<f64>,
    pub memory_wait_cycles: Option<f64>,
    pub busy: [f64; Cycles::UNITS],
    pub bus: BusPerOp,
    /// What a simulation has counted on the masters.
    pub reads: Channel,
    pub writes: Channel,
}

impl Sample {
    pub fn of(batch: &[Cost]) -> Self {
        let calls = batch.len() as f64;
        let time = |phase: fn(&Cost) -> Duration| {
            batch.iter().map(phase).sum::<Duration>().as_nanos() as f64 / calls
        };
        let cycles = |part: fn(Cycles) -> u64| {
            let sum: Option<u64> = batch.iter().map(|cost| cost.cycles.map(part)).sum();
            sum.map(|sum| sum as f64 / calls)
        };
        let counted: Vec<_> = batch.iter().filter_map(|cost| cost.cycles).collect();
        Self {
            reads: Channel::counted(&counted, |cycles| cycles.reads),
            writes: Channel::counted(&counted, |cycles| cycles.writes),
            start: time(|cost| cost.start),
            wait: time(|cost| cost.wait),
            release: time(|cost| cost.release),
            clearing: time(|cost| cost.clearing),
            cycles: cycles(|it| it.total),
            memory_wait_cycles: cycles(|it| it.waiting),
            busy: std::array::from_fn(|unit| {
                batch
                    .iter()
                    .filter_map(|cost| cost.cycles)
                    .map(|it| f64::from(it.busy[unit]))
                    .sum::<f64>()
                    / calls
            }),
            bus: BusPerOp::of(batch, batch.len()),
        }
    }

    /// Adds a call's share of the clearing that came after all `calls`.
    pub fn with_clearing(mut self, cleared: &Cost, calls: usize) -> Self {
        self.clearing += cleared.clearing.as_nanos() as f64 / calls as f64;
        self.bus.clearing_transfers += cleared.bus.clearing_transfers as f64 / calls as f64;
        self
    }

    pub fn total(&self) -> f64 {
        self.start + self.wait + self.release
    }
}

/// The mean of each field of [`BusCounts`] over the timed calls.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "`BusCounts` explains them")]
pub struct BusPerOp {
    #[serde(serialize_with = "count")]
    pub allocations: f64,
    #[serde(serialize_with = "count")]
    pub dma_transfers: f64,
    #[serde(serialize_with = "count")]
    pub transfers_in: f64,
    #[serde(serialize_with = "count")]
    pub register_writes: f64,
    #[serde(serialize_with = "count")]
    pub interrupts: f64,
    #[serde(serialize_with = "count")]
    pub bytes: f64,
    #[serde(serialize_with = "count")]
    pub bytes_in: f64,
    #[serde(serialize_with = "count")]
    pub clearing_transfers: f64,
}

impl BusPerOp {
    /// For `operations` that have taken `costs` together.
    pub(crate) fn of<'a>(costs: impl IntoIterator<Item = &'a Cost>, operations: usize) -> Self {
        let mut sum = BusCounts::default();
        costs.into_iter().for_each(|cost| sum += cost.bus);
        let each = |count: u64| count as f64 / operations as f64;
        Self {
            allocations: each(sum.allocations),
            dma_transfers: each(sum.dma_transfers),
            transfers_in: each(sum.transfers_in),
            register_writes: each(sum.register_writes),
            interrupts: each(sum.interrupts),
            bytes: each(sum.bytes),
            bytes_in: each(sum.bytes_in),
            clearing_transfers: each(sum.clearing_transfers),
        }
    }

    pub(crate) fn mean(samples: &[Sample]) -> Self {
        let mean = |field: fn(&Self) -> f64| {
            samples.iter().map(|it| field(&it.bus)).sum::<f64>() / samples.len() as f64
        };
        Self {
            allocations: mean(|bus| bus.allocations),
            dma_transfers: mean(|bus| bus.dma_transfers),
            transfers_in: mean(|bus| bus.transfers_in),
            register_writes: mean(|bus| bus.register_writes),
            interrupts: mean(|bus| bus.interrupts),
            bytes: mean(|bus| bus.bytes),
            bytes_in: mean(|bus| bus.bytes_in),
            clearing_transfers: mean(|bus| bus.clearing_transfers),
        }
    }
}

/// A whole number is written as `4`, not `4.0`.
fn count<S: serde::Serializer>(&mean: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if mean.fract() == 0.0 {
        serializer.serialize_u64(mean as u64)
    } else {
        serializer.serialize_f64(mean)
    }
}
