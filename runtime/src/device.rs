//! A card, at the level of libtapasco. It knows addresses, ids and registers, and no cryptography.

use std::time::Instant;

use crate::{Cycles, Error, Extent};

/// What a device says of itself.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The name in every output, such as `virtual`.
    pub name: String,
    /// True only for real hardware. Times from any other device are labelled as emulated.
    pub physical: bool,
    /// The PEs' clock, if the device has one.
    pub clock_mhz: Option<f64>,
}

impl DeviceInfo {
    /// Describes a device.
    pub fn new(name: impl Into<String>, physical: bool) -> Self {
        Self { name: name.into(), physical, clock_mhz: None }
    }
}

/// One kind of PE on a device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PeInfo {
    /// The device's name for it. On a TaPaSCo card it is `vendor:library:kernel:version`.
    pub name: String,
    /// Its id.
    pub id: u32,
    /// How many there are.
    pub instances: usize,
}

impl PeInfo {
    /// Describes a kind of PE.
    pub fn new(name: impl Into<String>, id: u32, instances: usize) -> Self {
        Self { name: name.into(), id, instances }
    }
}

/// One 64-bit argument on its way to a PE.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegisterWrite {
    /// The register's offset in the PE's control port.
    pub register: u32,
    /// A scalar, or the device address of a buffer.
    pub value: u64,
}

impl RegisterWrite {
    /// Writes `value` to `register`.
    pub fn new(register: u32, value: u64) -> Self {
        Self { register, value }
    }
}

/// A card: memory of its own, and instances of PEs that are found by id.
pub trait Device: Send + Sync {
    /// The device's name and kind.
    fn info(&self) -> DeviceInfo;

    /// Every kind of PE, in the order of ids. A device that cannot list them gives none.
    fn inventory(&self) -> Result<Vec<PeInfo>, Error> {
        Ok(Vec::new())
    }

    /// How many instances of PE `id` the card holds, busy ones included.
    fn instances(&self, id: u32) -> Result<usize, Error>;

    /// Reserves `bytes` (not 0) of device memory, aligned to at least 8. Address 0 is valid.
    fn allocate(&self, bytes: usize) -> Result<u64, Error>;

    /// Gives back what [`allocate`](Self::allocate) returned.
    fn free(&self, address: u64) -> Result<(), Error>;

    /// One transfer from the host to the card.
    fn copy_in(&self, address: u64, data: &[u8]) -> Result<(), Error>;

    /// One transfer from the card to the host.
    fn copy_out(&self, address: u64, data: &mut [u8]) -> Result<(), Error>;

    /// Takes a free instance of PE `id`, or gives `None` if none has come free by `deadline`.
    fn acquire(&self, id: u32, deadline: Instant) -> Result<Option<Box<dyn Instance>>, Error>;
}

/// One instance of a PE, owned until it is dropped.
///
/// Nothing can cancel a running PE. An instance that is dropped between `start` and the interrupt
/// is never handed out again, and dropping it does not wait.
pub trait Instance: Send {
    /// Offers the buffers of the next job. Only a device that checks accesses asks for them.
    fn declare(&mut self, _buffers: &dyn Fn() -> Vec<Extent>) {}

    /// Writes the arguments and then the start bit. A device may insist on TaPaSCo's registers,
    /// in order: see [`spec::register`](crate::spec::register).
    fn start(&mut self, arguments: &[RegisterWrite]) -> Result<(), Error>;

    /// Waits for the interrupt and acknowledges it. False if `deadline` came first.
    ///
    /// After [`Error::Hardware`] the job is over, and the instance can be started again.
    fn wait(&mut self, deadline: Instant) -> Result<bool, Error>;

    /// Like [`wait`](Self::wait), without blocking.
    fn poll(&mut self) -> Result<bool, Error> {
        self.wait(Instant::now())
    }

    /// Reads the return register of the job that has just ended.
    fn return_value(&mut self) -> Result<u64, Error>;

    /// The cycles of the job that has just ended, if the device counts them.
    fn cycles(&self) -> Option<Cycles> {
        None
    }
}
