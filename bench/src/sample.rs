//! What one batch took, for each of its calls.

use std::time::Duration;

use pqcha_results::bench::{BusPerOp, ChannelLoad};
use pqcha_runtime::{Cost, Cycles};
use serde::{Deserialize, Serialize};

use crate::memory::counted_load;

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
    pub reads: ChannelLoad,
    pub writes: ChannelLoad,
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
            reads: counted_load(&counted, |cycles| cycles.reads),
            writes: counted_load(&counted, |cycles| cycles.writes),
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

pub(crate) fn mean_bus(samples: &[Sample]) -> BusPerOp {
    let mean = |field: fn(&BusPerOp) -> f64| {
        samples.iter().map(|it| field(&it.bus)).sum::<f64>() / samples.len() as f64
    };
    BusPerOp {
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
