//! The one path on which all PEs of a design reach device memory, and what an operation takes of it.

use pqcha_devices::simulation::Conditions;
use pqcha_results::Source;
use pqcha_results::bench::{ChannelLoad, MemoryUse};
use pqcha_results::link::MemoryPath;
use pqcha_results::units::{NS_PER_S, cycles_to_ns};

/// The beats in a burst of a master that has not been simulated. This is Vitis HLS's default limit.
const ASSUMED_BURST_BEATS: f64 = 16.0;

/// Models an operation that reads and writes so many bytes through one master of `master_bits`. The
/// master never stalls, and the memory has the latency that a simulation has by default.
pub(crate) fn assumed_memory_use(
    read_bytes: f64,
    written_bytes: f64,
    master_bits: u32,
) -> MemoryUse {
    let load = |bytes: f64| {
        let beats = (8.0 * bytes / f64::from(master_bits)).ceil();
        ChannelLoad { bursts: (beats / ASSUMED_BURST_BEATS).ceil(), cycles: beats }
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

/// Works out the nanoseconds for which an operation holds the path, if the host moves `dma_bytes` for it.
pub(super) fn path_ns(memory: &MemoryUse, path: MemoryPath, mhz: f64, dma_bytes: f64) -> f64 {
    // A burst is outstanding for the latency and its own beats, and only so many can be at once.
    let least_cycles = |load: ChannelLoad| {
        let outstanding_cycles = load.bursts * f64::from(memory.latency) + load.cycles;
        load.cycles.max(outstanding_cycles / path.outstanding_bursts)
    };
    // Reads and writes have a channel each in the interconnect, and share the DDR with the DMA engine.
    let busier_channel = least_cycles(memory.reads).max(least_cycles(memory.writes));
    let interconnect_ns = cycles_to_ns(busier_channel, mhz);
    let ddr_ns = NS_PER_S * (memory.bytes + dma_bytes) / path.ddr_bytes_per_s;
    interconnect_ns.max(ddr_ns)
}

#[cfg(test)]
mod tests {
    use super::*;

    const VC709: MemoryPath = MemoryPath { ddr_bytes_per_s: 12.8e9, outstanding_bursts: 4.0 };

    /// Returns the thousands of ML-KEM-768 encapsulations that the path allows in a second. Each reads
    /// 1,216 bytes and writes 1,120.
    fn ceiling(bits: u32, mhz: f64, latency: u32) -> f64 {
        let memory = MemoryUse { latency, ..assumed_memory_use(1216.0, 1120.0, bits) };
        (1e6 / path_ns(&memory, VC709, mhz, 2336.0)).round()
    }

    #[test]
    fn the_width_and_the_clock_limit_the_beats() {
        // The reads are 152 beats of 64 bits, or 76 of 128.
        assert_eq!([200.0, 125.0].map(|mhz| ceiling(64, mhz, 32)), [1316.0, 822.0]);
        assert_eq!([200.0, 125.0].map(|mhz| ceiling(128, mhz, 32)), [2632.0, 1645.0]);
    }

    #[test]
    fn the_ddr_carries_each_byte_twice() {
        assert_eq!(ceiling(256, 200.0, 32), 2740.0);
    }

    #[test]
    fn a_long_latency_leaves_four_bursts_a_round_trip() {
        // Ten bursts are outstanding for 2,000 cycles and 152 beats, four at a time: 538 cycles.
        assert_eq!(ceiling(64, 200.0, 200), 372.0);
    }
}
