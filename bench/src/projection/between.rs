//! Models what a call takes in a batch of a size that was not simulated.
//!
//! A batch costs a fixed part, and a part for each call. The two simulated sizes around a size give
//! both parts. Outside the simulated sizes, a call is taken to cost what it does at the nearest one,
//! so a larger batch is promised no gain that was not seen.

use pqcha_results::bench::{ChannelLoad, MemoryUse};

/// What one call takes in a batch of some size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CallCost {
    pub batch: usize,
    /// The cycles, if they are known.
    pub cycles: Option<f64>,
    pub memory: MemoryUse,
}

impl CallCost {
    /// Models a call in a batch of `batch` from the `known` sizes. Returns `None` if there are none.
    pub fn at(batch: usize, known: &[Self]) -> Option<Self> {
        let below = known.iter().filter(|cost| cost.batch <= batch).max_by_key(|cost| cost.batch);
        let above = known.iter().filter(|cost| cost.batch > batch).min_by_key(|cost| cost.batch);
        let (Some(below), Some(above)) = (below, above) else {
            return below.or(above).map(|&nearest| Self { batch, ..nearest });
        };

        // A call bears 1/n of the fixed part, so its cost is a straight line over 1/n.
        let share = |size: usize| 1.0 / size as f64;
        let weight =
            (share(below.batch) - share(batch)) / (share(below.batch) - share(above.batch));
        let blend = |low: f64, high: f64| low + weight * (high - low);
        let blend_load = |low: ChannelLoad, high: ChannelLoad| ChannelLoad {
            bursts: blend(low.bursts, high.bursts),
            cycles: blend(low.cycles, high.cycles),
        };
        let memory = MemoryUse {
            reads: blend_load(below.memory.reads, above.memory.reads),
            writes: blend_load(below.memory.writes, above.memory.writes),
            ..below.memory
        };
        let cycles = below.cycles.zip(above.cycles).map(|(low, high)| blend(low, high));
        Some(Self { batch, cycles, memory })
    }
}

#[cfg(test)]
mod tests {
    use super::super::assumed_memory_use;
    use super::*;

    /// Returns a call of a core whose batch takes 1,200 cycles and reads 960 bytes once, and takes 400
    /// cycles and 32 bytes for each call.
    fn simulated(batch: usize) -> CallCost {
        let calls = batch as f64;
        let mut memory = assumed_memory_use(0.0, 0.0, 64);
        memory.reads.cycles = 120.0 / calls + 4.0;
        CallCost { batch, cycles: Some(1200.0 / calls + 400.0), memory }
    }

    fn cycles_at(batch: usize, known: &[CallCost]) -> f64 {
        CallCost::at(batch, known).unwrap().cycles.unwrap().round()
    }

    #[test]
    fn two_sizes_give_the_fixed_part_and_the_part_for_each_call() {
        let known = [simulated(60), simulated(1)];
        let cycles = [1, 2, 4, 12, 60].map(|batch| cycles_at(batch, &known));
        assert_eq!(cycles, [1600.0, 1000.0, 700.0, 500.0, 420.0]);
        assert_eq!(CallCost::at(4, &known).unwrap().memory.reads.cycles.round(), 34.0);
    }

    #[test]
    fn every_simulated_size_keeps_its_own_cycles() {
        let off_the_line = CallCost { cycles: Some(800.0), ..simulated(4) };
        let known = [simulated(1), off_the_line, simulated(60)];
        assert_eq!([1, 4, 60].map(|batch| cycles_at(batch, &known)), [1600.0, 800.0, 420.0]);
    }

    #[test]
    fn a_larger_batch_than_was_simulated_gains_nothing() {
        assert_eq!(cycles_at(1024, &[simulated(1), simulated(4)]), 700.0);
    }
}
