//! The time and the bus operations that a call takes.

use std::ops::AddAssign;
use std::time::Duration;

use crate::Cycles;

/// The host time and bus operations of one call, in the phases of the PQC-HA paper.
///
/// Waiting for a free instance is in no phase. If guard bytes are on, their transfers are included.
///
/// The calls of a batch get equal parts of its times and cycles. The batch's transfers are counted for
/// its first call, and each start is counted for the first call that it stands for. So sums over a
/// batch are exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cost {
    /// The time to allocate memory, copy the inputs in, write the arguments and start the PE.
    pub start: Duration,
    /// The time from the start of the PE to its interrupt.
    pub wait: Duration,
    /// The time to read the return value, copy the outputs out and free the memory.
    pub release: Duration,
    /// The time to overwrite secrets in device memory and in DMA buffers, which the paper does not do.
    /// No other phase includes it.
    pub clearing: Duration,
    /// The operations that were asked of the device.
    pub bus: BusCounts,
    /// The PE's clock cycles. Only a simulated device counts them.
    pub cycles: Option<Cycles>,
}

/// Counts of the operations that were asked of a [`Device`](crate::Device).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BusCounts {
    /// The number of allocations of device memory.
    pub allocations: u64,
    /// The number of copies to and from the card.
    pub dma_transfers: u64,
    /// The number of copies to the card. `dma_transfers` includes them.
    pub transfers_in: u64,
    /// The number of writes to argument registers and to the start bit.
    pub register_writes: u64,
    /// The number of interrupts that were waited for.
    pub interrupts: u64,
    /// The number of bytes copied to and from the card.
    pub bytes: u64,
    /// The number of bytes copied to the card. `bytes` includes them.
    pub bytes_in: u64,
    /// The number of copies that overwrite secrets. No other count includes them.
    pub clearing_transfers: u64,
}

impl AddAssign for BusCounts {
    fn add_assign(&mut self, other: Self) {
        self.allocations += other.allocations;
        self.dma_transfers += other.dma_transfers;
        self.transfers_in += other.transfers_in;
        self.register_writes += other.register_writes;
        self.interrupts += other.interrupts;
        self.bytes += other.bytes;
        self.bytes_in += other.bytes_in;
        self.clearing_transfers += other.clearing_transfers;
    }
}
