//! The one path on which all PEs of a design reach device memory, and what an operation takes of it.

use pqcha_runtime::{ChannelUse, Cycles};
use serde::{Deserialize, Serialize};

use crate::Source;

/// TaPaSCo connects at most this many masters, and as many PEs.
pub(crate) const MOST_MASTERS: usize = 128;

/// The width of a master that has not been simulated, unless the user gives another.
pub(crate) const ASSUMED_BITS: u32 = 64;

/// The beats of such a master's bursts. Vitis HLS makes them no longer by default.
const ASSUMED_BURST: f64 = 16.0;

/// What a card gives.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct MemoryPath {
    /// The peak of the DDR module, which reads, writes and the DMA engine share.
    pub ddr_bytes_per_s: f64,
    /// The bursts of all PEs that may be under way at once, in each direction.
    pub outstanding_bursts: f64,
}

/// What one operation takes of one direction of the path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Channel {
    /// Its bursts.
    pub bursts: f64,
    /// The cycles of the design's clock in which no other PE can move data that way.
    pub cycles: f64,
}

/// What one operation takes of the path.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MemoryUse {
    /// `simulated`, or `modelled` from the sizes of the buffers.
    pub source: Source,
    /// From memory.
    pub reads: Channel,
    /// To memory.
    pub writes: Channel,
    /// The bytes of its buffers.
    pub bytes: f64,
    /// The cycles from a burst's address to its first beat, or from its last beat to its response.
    pub latency: u32,
    /// How many masters one instance has.
    pub masters: usize,
}

impl Channel {
    /// The mean over operations that have each taken one of `cycles`.
    pub(crate) fn counted(cycles: &[Cycles], direction: fn(&Cycles) -> ChannelUse) -> Self {
        let mean = |field: fn(ChannelUse) -> u64| {
            cycles.iter().map(direction).map(field).sum::<u64>() as f64 / cycles.len().max(1) as f64
        };
        Self { bursts: mean(|used| used.bursts), cycles: mean(|used| used.cycles) }
    }

    pub(crate) fn mean(all: impl ExactSizeIterator<Item = Self>) -> Self {
        let count = all.len().max(1) as f64;
        let sum = all.fold(Self::default(), |sum, next| Self {
            bursts: sum.bursts + next.bursts,
            cycles: sum.cycles + next.cycles,
        });
        Self { bursts: sum.bursts / count, cycles: sum.cycles / count }
    }

    /// For `bytes` through a master of `bits` that never holds the path up.
    pub(crate) fn assumed(bytes: f64, bits: u32) -> Self {
        let beats = (8.0 * bytes / f64::from(bits)).ceil();
        Self { bursts: (beats / ASSUMED_BURST).ceil(), cycles: beats }
    }

    /// A burst is under way for the latency and its own beats, and only so many can be at once.
    fn least_cycles(self, latency: u32, path: MemoryPath) -> f64 {
        let under_way = self.bursts * f64::from(latency) + self.cycles;
        self.cycles.max(under_way / path.outstanding_bursts)
    }
}

impl MemoryUse {
    /// How many instances a design can have.
    pub fn most_pes(&self) -> usize {
        (MOST_MASTERS / self.masters.max(1)).max(1)
    }

    /// The nanoseconds for which the operation has the path, if the host moves `dma_bytes` for it.
    pub(crate) fn nanoseconds(&self, path: MemoryPath, mhz: f64, dma_bytes: f64) -> f64 {
        let reading = self.reads.least_cycles(self.latency, path);
        let writing = self.writes.least_cycles(self.latency, path);
        let in_interconnect = 1000.0 * reading.max(writing) / mhz;
        let in_ddr = 1e9 * (self.bytes + dma_bytes) / path.ddr_bytes_per_s;
        in_interconnect.max(in_ddr)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VC709: MemoryPath = MemoryPath { ddr_bytes_per_s: 12.8e9, outstanding_bursts: 4.0 };

    /// Thousands of ML-KEM-768 encapsulations a second. Each reads 1,216 bytes and writes 1,120.
    fn ceiling(bits: u32, mhz: f64, latency: u32) -> f64 {
        let memory = MemoryUse {
            source: Source::Modelled,
            reads: Channel::assumed(1216.0, bits),
            writes: Channel::assumed(1120.0, bits),
            bytes: 2336.0,
            latency,
            masters: 1,
        };
        (1e6 / memory.nanoseconds(VC709, mhz, 2336.0)).round()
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
