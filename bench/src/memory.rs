//! The one path on which all PEs of a design reach device memory, and what an operation takes of it.

use pqcha_devices::simulation::Conditions;
use pqcha_results::Source;
use pqcha_results::bench::{ChannelLoad, MemoryUse};
use pqcha_results::link::MemoryPath;
use pqcha_runtime::{ChannelUse, Cycles};

/// The beats in a burst of a master that has not been simulated. Vitis HLS makes them no longer by default.
const ASSUMED_BURST: f64 = 16.0;

/// Models an operation that reads and writes so many bytes through one master of `bits`, which never
/// holds the path up. The memory has the latency that a simulation has by default.
pub(crate) fn assumed_use(read_bytes: f64, written_bytes: f64, bits: u32) -> MemoryUse {
    let load = |bytes: f64| {
        let beats = (8.0 * bytes / f64::from(bits)).ceil();
        ChannelLoad { bursts: (beats / ASSUMED_BURST).ceil(), cycles: beats }
    };
    MemoryUse {
        source: Source::Modelled,
        reads: load(read_bytes),
        writes: load(written_bytes),
        bytes: read_bytes + written_bytes,
        latency: Conditions::default().latency,
        masters: 1,
    }
}

/// Takes the mean load in one direction over operations that have each taken one of `cycles`.
pub(crate) fn counted_load(cycles: &[Cycles], direction: fn(&Cycles) -> ChannelUse) -> ChannelLoad {
    let load =
        |used: ChannelUse| ChannelLoad { bursts: used.bursts as f64, cycles: used.cycles as f64 };
    mean_load(cycles.iter().map(direction).map(load))
}

pub(crate) fn mean_load(loads: impl ExactSizeIterator<Item = ChannelLoad>) -> ChannelLoad {
    let count = loads.len().max(1) as f64;
    let mut sum = ChannelLoad::default();
    for load in loads {
        sum.bursts += load.bursts;
        sum.cycles += load.cycles;
    }
    ChannelLoad { bursts: sum.bursts / count, cycles: sum.cycles / count }
}

/// Works out the nanoseconds for which an operation has the path, if the host moves `dma_bytes` for it.
pub(crate) fn path_ns(memory: &MemoryUse, path: MemoryPath, mhz: f64, dma_bytes: f64) -> f64 {
    // A burst is under way for the latency and its own beats, and only so many can be at once.
    let least_cycles = |load: ChannelLoad| {
        let under_way = load.bursts * f64::from(memory.latency) + load.cycles;
        load.cycles.max(under_way / path.outstanding_bursts)
    };
    let in_interconnect =
        1000.0 * least_cycles(memory.reads).max(least_cycles(memory.writes)) / mhz;
    let in_ddr = 1e9 * (memory.bytes + dma_bytes) / path.ddr_bytes_per_s;
    in_interconnect.max(in_ddr)
}

#[cfg(test)]
mod tests {
    use super::*;

    const VC709: MemoryPath = MemoryPath { ddr_bytes_per_s: 12.8e9, outstanding_bursts: 4.0 };

    /// Thousands of ML-KEM-768 encapsulations a second. Each reads 1,216 bytes and writes 1,120.
    fn ceiling(bits: u32, mhz: f64, latency: u32) -> f64 {
        let memory = MemoryUse { latency, ..assumed_use(1216.0, 1120.0, bits) };
        (1e6 / path_ns(&memory, VC709, mhz, 2336.0)).round()
    }

    #[test]
    fn the_width_and_the_clock_limit_the_beats() {
        // 152 beats of 64 bits, or 76 of 128.
        assert_eq!([200.0, 125.0].map(|mhz| ceiling(64, mhz, 32)), [1316.0, 822.0]);
        assert_eq!([200.0, 125.0].map(|mhz| ceiling(128, mhz, 32)), [2632.0, 1645.0]);
    }

    #[test]
    fn the_ddr_carries_each_byte_twice() {
        assert_eq!(ceiling(256, 200.0, 32), 2740.0);
    }

    #[test]
    fn a_long_latency_leaves_four_bursts_a_round_trip() {
        // Ten bursts are under way for 2,000 cycles and 152 beats, four at a time: 538 cycles.
        assert_eq!(ceiling(64, 200.0, 200), 372.0);
    }
}
