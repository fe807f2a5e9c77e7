//! The types that only a simulated device takes or gives: buffer limits and cycle counts.

/// One buffer of a job, for a device that checks every access.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extent {
    /// The name of the buffer's argument.
    pub name: String,
    /// The register that holds the buffer's address, if that is known.
    pub register: Option<u32>,
    /// The device address of the buffer's first byte.
    pub address: u64,
    /// How many bytes from `address` the PE may read.
    pub readable: usize,
    /// How many bytes from `address` the PE may write.
    pub writable: usize,
    /// How many bytes from `address` are the job's result.
    pub result: usize,
}

impl Extent {
    /// Describes `bytes` of memory that the PE may read and write as it likes.
    pub fn whole(name: String, address: u64, bytes: usize) -> Self {
        Self { name, register: None, address, readable: bytes, writable: bytes, result: 0 }
    }
}

/// The clock cycles of one job.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cycles {
    /// The cycles from the write that starts the PE to its interrupt.
    pub total: u64,
    /// The cycles in which the PE was ready for a transfer that the memory had not yet made, and no
    /// data moved. A PE may compute meanwhile, so this is an upper bound on the cycles that it has lost.
    pub waiting: u64,
    /// The cycles in which the data of a read moved, or the PE waited for that data.
    pub loading: u64,
    /// The cycles in which the data of a write moved, or the PE waited for the write or its response.
    /// A cycle that counts as `loading` does not count here.
    pub storing: u64,
    /// For each unit in the profile of the core's manifest, the cycles in which that unit was busy. The
    /// other entries are 0.
    pub busy: [u32; Cycles::UNITS],
    /// How much the job's reads have used the path to memory, which all PEs share.
    pub reads: ChannelUse,
    /// How much the job's writes have used the path to memory, which all PEs share.
    pub writes: ChannelUse,
}

impl Cycles {
    /// The largest number of units whose [`busy`](Self::busy) cycles a core can report.
    pub const UNITS: usize = 16;

    /// Divides the cycles of a job among its `calls`, and returns the share of call `index`.
    pub(crate) fn share(self, index: usize, calls: u32) -> Self {
        // Adding the index spreads the remainder over the last calls, so the shares add up to the whole.
        let share = |whole: u64| (whole + index as u64) / u64::from(calls);
        let channel_share = |whole: ChannelUse| ChannelUse {
            bursts: share(whole.bursts),
            cycles: share(whole.cycles),
        };
        Self {
            total: share(self.total),
            waiting: share(self.waiting),
            loading: share(self.loading),
            storing: share(self.storing),
            busy: self.busy.map(|whole| share(u64::from(whole)) as u32),
            reads: channel_share(self.reads),
            writes: channel_share(self.writes),
        }
    }
}

/// How much all bus masters of a PE have used one direction of the bus, in one job.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ChannelUse {
    /// The number of bursts.
    pub bursts: u64,
    /// The cycles in which a beat moved, or in which the PE kept other PEs waiting for its next beat.
    pub cycles: u64,
}
