//! What goes into the executor and what comes out of it.

use std::fmt;
use std::ops::AddAssign;
use std::time::Duration;

use crate::{Bytes, Cycles, Refusal};

#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Host(&'a [u8]),
    OnCard(u64),
    Scalar(u64),
}

/// The values for one call of a [`Function`](crate::spec::Function), by argument name.
///
/// Outputs, constants and counts need no entry.
#[derive(Clone, Default)]
pub struct Call<'a> {
    pub(crate) values: Vec<(&'a str, Value<'a>)>,
}

impl<'a> Call<'a> {
    /// A call with no values.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives an input from host memory.
    pub fn input(self, name: &'a str, bytes: &'a [u8]) -> Self {
        self.with(name, Value::Host(bytes))
    }

    /// Gives a scalar.
    pub fn scalar(self, name: &'a str, value: u64) -> Self {
        self.with(name, Value::Scalar(value))
    }

    /// Points an input or output at device memory that the caller allocated. It is neither
    /// transferred, cleared nor freed.
    pub fn on_card(self, name: &'a str, address: u64) -> Self {
        self.with(name, Value::OnCard(address))
    }

    fn with(mut self, name: &'a str, value: Value<'a>) -> Self {
        self.values.retain(|(given, _)| *given != name);
        self.values.push((name, value));
        self
    }

    pub(crate) fn get(&self, name: &str) -> Option<Value<'a>> {
        self.values.iter().find(|(given, _)| *given == name).map(|&(_, value)| value)
    }
}

impl fmt::Debug for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.values.iter().map(|(name, _)| name)).finish()
    }
}

/// A call that ended with an answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Completed {
    /// Set if the PE turned the input down. Then there are no outputs.
    pub refusal: Option<Refusal>,
    /// The outputs by name, each cut to the length that the PE reported for it.
    pub outputs: Vec<(String, Bytes)>,
    /// The return register.
    pub value: u64,
    /// What the call took.
    pub cost: Cost,
}

impl Completed {
    /// Takes the output called `name`.
    pub fn take(&mut self, name: &str) -> Option<Bytes> {
        let index = self.outputs.iter().position(|(output, _)| output == name)?;
        Some(self.outputs.remove(index).1)
    }
}

/// Host time and bus operations of one call, in the phases of the PQC-HA paper.
///
/// Waiting for a free instance is in no phase. With guard bytes on, their transfers are included.
///
/// The calls of a batch have equal parts of its times and cycles. Its transfers are counted for the first
/// call, and each start for the first call that it stands for. So sums over a batch are exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cost {
    /// Allocate, copy in, write the arguments, start.
    pub start: Duration,
    /// From the start to the interrupt.
    pub wait: Duration,
    /// Read the return value, copy out, free.
    pub release: Duration,
    /// Overwriting secrets in device memory, which the paper does not do. It is in no other phase.
    pub clearing: Duration,
    /// What was asked of the device.
    pub bus: BusCounts,
    /// Only a simulation counts them.
    pub cycles: Option<Cycles>,
}

/// Operations asked of a [`Device`](crate::Device).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BusCounts {
    /// Allocations of device memory.
    pub allocations: u64,
    /// Copies in and out.
    pub dma_transfers: u64,
    /// Those of `dma_transfers` that go to the card.
    pub transfers_in: u64,
    /// The arguments and the start bit.
    pub register_writes: u64,
    /// Interrupts waited for.
    pub interrupts: u64,
    /// Bytes in `dma_transfers`.
    pub bytes: u64,
    /// Bytes in `transfers_in`.
    pub bytes_in: u64,
    /// Copies that overwrite secrets. They are in no other count.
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
