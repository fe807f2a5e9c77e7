//! What one operation asks of the bus to the card, and of the PEs' path to device memory.

use pqcha_runtime::{BusCounts, Cost};
use serde::{Deserialize, Serialize, Serializer};

use crate::{MOST_MASTERS, Source};

/// The width of a master that has not been simulated, unless the user gives another.
pub const ASSUMED_MASTER_BITS: u32 = 64;

/// The bus operations of one call: the mean of each field of [`BusCounts`] over the timed calls.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BusPerOp {
    /// Allocations of device memory.
    #[serde(serialize_with = "whole_if_possible")]
    pub allocations: f64,
    /// DMA transfers, in both directions.
    #[serde(serialize_with = "whole_if_possible")]
    pub dma_transfers: f64,
    /// DMA transfers to the card.
    #[serde(serialize_with = "whole_if_possible")]
    pub transfers_in: f64,
    /// Writes to the PE's registers.
    #[serde(serialize_with = "whole_if_possible")]
    pub register_writes: f64,
    /// Interrupts, of which there is one for each start of the PE.
    #[serde(serialize_with = "whole_if_possible")]
    pub interrupts: f64,
    /// Bytes that were transferred, in both directions.
    #[serde(serialize_with = "whole_if_possible")]
    pub bytes: f64,
    /// Bytes that were transferred to the card.
    #[serde(serialize_with = "whole_if_possible")]
    pub bytes_in: f64,
    /// Transfers that overwrite secrets in device memory. No other field counts them.
    #[serde(serialize_with = "whole_if_possible")]
    pub clearing_transfers: f64,
}

impl BusPerOp {
    /// Divides the bus operations of `costs` among so many `operations`.
    pub fn of<'a>(costs: impl IntoIterator<Item = &'a Cost>, operations: usize) -> Self {
        let mut sum = BusCounts::default();
        for cost in costs {
            sum += cost.bus;
        }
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

    /// Returns the bytes that were transferred from the card.
    pub fn bytes_out(&self) -> f64 {
        self.bytes - self.bytes_in
    }
}

/// Writes a whole number as `4`, and not as `4.0`.
fn whole_if_possible<S: Serializer>(&mean: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if mean.fract() == 0.0 {
        serializer.serialize_u64(mean as u64)
    } else {
        serializer.serialize_f64(mean)
    }
}

/// What one operation takes of the path to device memory, which all PEs of a design share.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MemoryUse {
    /// Whether the loads are `simulated`, or `modelled` from the sizes of the buffers.
    pub source: Source,
    /// The load on the read channel.
    pub reads: ChannelLoad,
    /// The load on the write channel.
    pub writes: ChannelLoad,
    /// The bytes of the operation's buffers.
    pub bytes: f64,
    /// The cycles from a burst's address to its first beat, or from its last beat to its response.
    pub latency: u32,
    /// The number of masters that one instance has.
    pub masters: usize,
}

impl MemoryUse {
    /// Counts the instances whose masters TaPaSCo can connect.
    pub fn most_pes(&self) -> usize {
        (MOST_MASTERS as usize / self.masters.max(1)).max(1)
    }
}

/// What one operation takes of one direction of the path to device memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChannelLoad {
    /// The number of bursts.
    pub bursts: f64,
    /// The cycles of the design's clock in which no other PE can move data in that direction.
    pub cycles: f64,
}
