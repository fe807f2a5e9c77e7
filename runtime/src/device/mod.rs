//! The traits of a card and of its PE instances, at the level of libtapasco.
//!
//! A device knows addresses, ids and registers, and no cryptography. `simulation` holds the further
//! types that a simulated device needs. This folder uses only `error`.

pub(crate) mod simulation;

use std::time::{Duration, Instant};

use crate::{Cycles, Error, Extent};

/// How long a thread polls its own job on a real card. After that, one of the waiting threads polls for
/// all of them. Waking a thread takes tens of microseconds, which would slow a shorter job down.
pub const OWN_POLLING_TIME: Duration = Duration::from_micros(100);

/// A device's description of itself.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The name by which every output calls the device, such as `virtual`.
    pub name: String,
    /// Whether the device is real hardware. Host times on any other device are labelled as emulated,
    /// and only counted cycles as simulated.
    pub physical: bool,
    /// The frequency of the PEs' clock in MHz, if the device has one.
    pub clock_mhz: Option<f64>,
}

impl DeviceInfo {
    /// Describes a device whose clock is not known.
    pub fn new(name: impl Into<String>, physical: bool) -> Self {
        Self { name: name.into(), physical, clock_mhz: None }
    }
}

/// One kind of PE on a device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PeInfo {
    /// The device's name for the PE. On a TaPaSCo card it is `vendor:library:kernel:version`.
    pub name: String,
    /// The id by which the PE is found.
    pub id: u32,
    /// How many instances of the PE the device holds.
    pub instances: usize,
}

impl PeInfo {
    /// Describes a kind of PE.
    pub fn new(name: impl Into<String>, id: u32, instances: usize) -> Self {
        Self { name: name.into(), id, instances }
    }

    /// Returns the part `kernel` of a name that TaPaSCo has given, or all of any other name.
    pub fn kernel_name(&self) -> &str {
        self.name.split(':').nth(2).unwrap_or(&self.name)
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
    /// Describes a write of `value` to `register`.
    pub fn new(register: u32, value: u64) -> Self {
        Self { register, value }
    }
}

/// A card. It has memory of its own, and instances of PEs that are found by their id.
///
/// Several threads may transfer at once, in either direction.
pub trait Device: Send + Sync {
    /// Returns the device's name, kind and clock.
    fn info(&self) -> DeviceInfo;

    /// Lists every kind of PE, in the order of their ids. A device that cannot list them returns none.
    fn inventory(&self) -> Result<Vec<PeInfo>, Error> {
        Ok(Vec::new())
    }

    /// Returns how many instances of PE `id` the card holds, busy ones included.
    fn instances(&self, id: u32) -> Result<usize, Error>;

    /// Allocates `bytes` of device memory, and returns their address. `bytes` must not be 0. The address
    /// is a multiple of 8, and may be 0.
    fn allocate(&self, bytes: usize) -> Result<u64, Error>;

    /// Frees the memory at an address that [`allocate`](Self::allocate) has returned.
    fn free(&self, address: u64) -> Result<(), Error>;

    /// Copies `data` to `address` on the card, in one transfer.
    fn copy_in(&self, address: u64, data: &[u8]) -> Result<(), Error>;

    /// Fills `data` from `address` on the card, in one transfer.
    fn copy_out(&self, address: u64, data: &mut [u8]) -> Result<(), Error>;

    /// Overwrites what earlier transfers have left on their way, such as in the buffers of a DMA
    /// engine. Returns how many transfers that took. A device that copies directly has nothing to do.
    fn clear_transfer_buffers(&self) -> Result<u64, Error> {
        Ok(0)
    }

    /// Takes a free instance of PE `id`, or returns `None` if none has come free by `deadline`.
    fn acquire(&self, id: u32, deadline: Instant) -> Result<Option<Box<dyn Instance>>, Error>;
}

/// One instance of a PE. Dropping it gives it back to the device.
///
/// Nothing can cancel a running PE. An instance that is dropped between `start` and the interrupt
/// is never handed out again, and dropping it does not wait.
pub trait Instance: Send {
    /// Tells the instance which buffers the next job may use. Only a device that checks the PE's
    /// accesses calls `_buffers`, so other devices pay nothing for the list.
    fn declare(&mut self, _buffers: &dyn Fn() -> Vec<Extent>) {}

    /// Writes the arguments and then the start bit. A device may demand that the arguments go to
    /// TaPaSCo's registers, in order: see [`spec::register`](crate::spec::register).
    fn start(&mut self, arguments: &[RegisterWrite]) -> Result<(), Error>;

    /// Waits for the interrupt and acknowledges it. Returns `false` if `deadline` comes first.
    ///
    /// An [`Error::Hardware`] ends the job as an interrupt does, so the instance can be started again.
    fn wait(&mut self, deadline: Instant) -> Result<bool, Error>;

    /// Works like [`wait`](Self::wait), but does not block.
    fn poll(&mut self) -> Result<bool, Error> {
        self.wait(Instant::now())
    }

    /// Reads the return register of the job that has just ended.
    fn return_value(&mut self) -> Result<u64, Error>;

    /// Returns the cycles of the job that has just ended, if the device counts them.
    fn cycles(&self) -> Option<Cycles> {
        None
    }
}
