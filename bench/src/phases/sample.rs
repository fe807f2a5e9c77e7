//! What one batch took, and the samples of one way to call.

use std::array;
use std::time::Duration;

use pqcha_results::bench::{BusPerOp, ChannelLoad};
use pqcha_results::{Figure, Source};
use pqcha_runtime::{Calling, ChannelUse, Cost, Cycles};
use serde::{Deserialize, Serialize};

/// What one batch took, divided by the number of its calls.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Sample {
    pub start_ns: f64,
    pub wait_ns: f64,
    pub release_ns: f64,
    pub clearing_ns: f64,
    pub bus: BusPerOp,
    /// The cycles from the start to the interrupt. Only a simulation counts these and the following.
    pub cycles: Option<f64>,
    pub memory_wait_cycles: Option<f64>,
    /// The cycles in which each of the core's units was busy.
    pub busy_cycles: [f64; Cycles::UNITS],
    /// The load that the masters put on the read channel.
    pub reads: ChannelLoad,
    /// The load that the masters put on the write channel.
    pub writes: ChannelLoad,
}

impl Sample {
    /// Takes the mean over the costs of a batch's calls.
    pub fn of(batch: &[Cost]) -> Self {
        let calls = batch.len() as f64;
        let counted: Vec<Cycles> = batch.iter().filter_map(|cost| cost.cycles).collect();
        let mean_ns = |phase: fn(&Cost) -> Duration| {
            let sum: Duration = batch.iter().map(phase).sum();
            sum.as_nanos() as f64 / calls
        };
        let mean_cycles = |part: fn(&Cycles) -> u64| {
            let sum: u64 = counted.iter().map(part).sum();
            (counted.len() == batch.len()).then_some(sum as f64 / calls)
        };
        let mean_busy_cycles = |unit: usize| {
            let sum: f64 = counted.iter().map(|cycles| f64::from(cycles.busy[unit])).sum();
            sum / calls
        };
        Self {
            start_ns: mean_ns(|cost| cost.start),
            wait_ns: mean_ns(|cost| cost.wait),
            release_ns: mean_ns(|cost| cost.release),
            clearing_ns: mean_ns(|cost| cost.clearing),
            bus: BusPerOp::of(batch, batch.len()),
            cycles: mean_cycles(|cycles| cycles.total),
            memory_wait_cycles: mean_cycles(|cycles| cycles.waiting),
            busy_cycles: array::from_fn(mean_busy_cycles),
            reads: mean_load(counted.iter().map(|cycles| load_of(cycles.reads))),
            writes: mean_load(counted.iter().map(|cycles| load_of(cycles.writes))),
        }
    }

    /// Adds one call's share of the `clearing` that came after all `calls`.
    pub fn with_final_clearing(mut self, clearing: &Cost, calls: usize) -> Self {
        self.clearing_ns += clearing.clearing.as_nanos() as f64 / calls as f64;
        self.bus.clearing_transfers += clearing.bus.clearing_transfers as f64 / calls as f64;
        self
    }

    /// Returns the time of start, wait and release together.
    pub fn total_ns(&self) -> f64 {
        self.start_ns + self.wait_ns + self.release_ns
    }
}

fn load_of(used: ChannelUse) -> ChannelLoad {
    ChannelLoad { bursts: used.bursts as f64, cycles: used.cycles as f64 }
}

/// Takes the mean of `loads`, which is 0 if there are none.
pub(super) fn mean_load(loads: impl ExactSizeIterator<Item = ChannelLoad>) -> ChannelLoad {
    let count = loads.len().max(1) as f64;
    let mut sum = ChannelLoad::default();
    for load in loads {
        sum.bursts += load.bursts;
        sum.cycles += load.cycles;
    }
    ChannelLoad { bursts: sum.bursts / count, cycles: sum.cycles / count }
}

/// What one case has taken in one way to call.
pub(super) struct TimedWay {
    pub way: Calling,
    /// One sample for each timed batch.
    pub samples: Vec<Sample>,
    /// The calls a second in each pass through the pipeline. Cold calls and simulations have none.
    pub pipeline_rates: Vec<f64>,
}

impl TimedWay {
    /// Returns the cycles of a call, if the device counts them.
    pub fn cycles(&self) -> Option<Figure> {
        Figure::of(self.samples.iter().filter_map(|sample| sample.cycles), Source::Simulated)
    }

    /// Takes the mean of one `value` over the samples.
    pub fn mean(&self, value: impl Fn(&Sample) -> f64) -> f64 {
        self.samples.iter().map(value).sum::<f64>() / self.samples.len() as f64
    }

    /// Returns the mean bus operations of a call.
    pub fn bus(&self) -> BusPerOp {
        BusPerOp {
            allocations: self.mean(|sample| sample.bus.allocations),
            dma_transfers: self.mean(|sample| sample.bus.dma_transfers),
            transfers_in: self.mean(|sample| sample.bus.transfers_in),
            register_writes: self.mean(|sample| sample.bus.register_writes),
            interrupts: self.mean(|sample| sample.bus.interrupts),
            bytes: self.mean(|sample| sample.bus.bytes),
            bytes_in: self.mean(|sample| sample.bus.bytes_in),
            clearing_transfers: self.mean(|sample| sample.bus.clearing_transfers),
        }
    }
}
