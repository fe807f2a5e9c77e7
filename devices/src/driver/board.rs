//! The card as a PCIe device: its address spaces, and the state that all host programs share.

use std::io;
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::region::Region;
use super::status::{PLATFORM_BYTES, REGISTER_BLOCK_BYTES, STATUS_BYTES};
use crate::card::{Memory, Watched};

/// The driver has this many DMA buffers for a card, shared among all programs.
const DMA_BUFFER_COUNT: usize = 32;

/// The number of a connection. Each open file of the driver is one connection.
pub(super) type ClientId = u64;

/// One open file of the driver.
pub(super) struct Client {
    pub id: ClientId,
    pub socket: Arc<OwnedFd>,
}

/// A right to the card that a client can hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum AccessMode {
    Exclusive,
    Monitor,
    Shared,
    /// The lock of `flock` on the card's file, which is no mode of the driver itself.
    FileLock,
}

impl AccessMode {
    /// Reads the number by which the driver's ioctls name a mode.
    pub fn decode(number: u32) -> Option<Self> {
        match number {
            0 => Some(Self::Exclusive),
            1 => Some(Self::Monitor),
            2 => Some(Self::Shared),
            _ => None,
        }
    }

    /// Tells whether the two modes cannot be held at the same time.
    pub fn conflicts_with(self, other: Self) -> bool {
        matches!(
            (self, other),
            (Self::Exclusive, Self::Exclusive | Self::Shared)
                | (Self::Shared, Self::Exclusive)
                | (Self::FileLock, Self::FileLock)
        )
    }
}

/// An access mode that a client holds.
#[derive(PartialEq, Eq)]
pub(super) struct Grant {
    pub client: ClientId,
    pub mode: AccessMode,
}

/// An interrupt that a client has bound to an eventfd of its own.
pub(super) struct BoundInterrupt {
    pub client: ClientId,
    pub number: u32,
    pub eventfd: OwnedFd,
}

#[derive(Default)]
struct Failure {
    /// Why the card cannot go on, once it has failed.
    cause: Option<String>,
    /// The callback for the next failure.
    listener: Option<Box<dyn FnOnce() + Send>>,
}

pub(super) struct Board {
    pub memory: Arc<Memory>,
    /// The address space in which the card describes itself.
    pub status_space: Region,
    /// The address space with the registers of all PE instances.
    pub pe_space: Region,
    /// The address space with the registers of the DMA engine.
    pub platform_space: Region,
    /// A lock that is held from when a buffer is given to the device until its DMA command is done.
    pub dma_engine: Watched<()>,
    /// The DMA buffers, by their ids.
    pub dma_buffers: Watched<[Option<Arc<Region>>; DMA_BUFFER_COUNT]>,
    /// The number of DMA transfers so far. A start usually follows one, so the PEs' registers are
    /// watched closely after it changes.
    pub dma_transfers: AtomicU64,
    pub clients: Watched<Vec<Client>>,
    pub grants: Watched<Vec<Grant>>,
    pub interrupts: Watched<Vec<BoundInterrupt>>,
    /// The callback that tells the user of a fault, which the host program sees only as a hang.
    pub report: fn(&str),
    is_off: AtomicBool,
    failure: Watched<Failure>,
}

impl Board {
    /// Makes a card that describes itself with `status`, and has registers for `instances` PE instances.
    pub fn new(
        memory: Arc<Memory>,
        status: &[u8],
        instances: usize,
        report: fn(&str),
    ) -> io::Result<Self> {
        let pe_space = Region::new(REGISTER_BLOCK_BYTES * instances)?;
        let platform_space = Region::new(PLATFORM_BYTES)?;
        let status_space = Region::new(STATUS_BYTES)?;
        status_space.write(0, status)?;
        Ok(Self {
            memory,
            status_space,
            pe_space,
            platform_space,
            dma_engine: Watched::default(),
            dma_buffers: Watched::default(),
            dma_transfers: AtomicU64::new(0),
            clients: Watched::default(),
            grants: Watched::default(),
            interrupts: Watched::default(),
            report,
            is_off: AtomicBool::new(false),
            failure: Watched::default(),
        })
    }

    pub fn add_client(&self, id: ClientId, socket: Arc<OwnedFd>) {
        self.clients.lock().push(Client { id, socket });
    }

    /// Forgets a client, and wakes those who wait for it to go.
    pub fn remove_client(&self, id: ClientId) {
        self.clients.update(|clients| clients.retain(|client| client.id != id));
    }

    /// Raises the interrupt `number`, if a program has bound it.
    pub fn raise_interrupt(&self, number: u32) {
        let interrupts = self.interrupts.lock();
        if let Some(bound) = interrupts.iter().find(|bound| bound.number == number) {
            // This fails only if the program has bound something that is no eventfd.
            let _ = rustix::io::write(&bound.eventfd, &1u64.to_ne_bytes());
        }
    }

    /// Finds the DMA buffer with this id.
    pub fn dma_buffer(&self, id: u64) -> Option<Arc<Region>> {
        let index = usize::try_from(id).ok()?;
        self.dma_buffers.lock().get(index)?.clone()
    }

    /// Notes that the host has run out of something that the card needs. The first cause is kept.
    pub fn fail(&self, cause: String) {
        let mut failure = self.failure.lock();
        failure.cause.get_or_insert(cause);
        let listener = failure.listener.take();
        // The listener may ask for the cause, so it runs without the lock.
        drop(failure);
        if let Some(listener) = listener {
            listener();
        }
    }

    pub fn failure_cause(&self) -> Option<String> {
        self.failure.lock().cause.clone()
    }

    /// Has `listener` called at the next failure.
    pub fn on_failure(&self, listener: Box<dyn FnOnce() + Send>) {
        self.failure.lock().listener = Some(listener);
    }

    /// Tells the card's threads to end.
    pub fn switch_off(&self) {
        self.is_off.store(true, Ordering::Relaxed);
    }

    pub fn is_off(&self) -> bool {
        self.is_off.load(Ordering::Relaxed)
    }
}
