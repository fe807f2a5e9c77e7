//! The card as a PCIe device: its address spaces, and the state that all host programs share.

use std::io;
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::region::Region;
use super::status::{DMA_OFFSET, STATUS_BYTES, STRIDE};
use crate::card::Memory;
use crate::card::sync::Watched;

/// A connection's number.
pub(super) type Client = u64;

pub(super) struct Board {
    pub memory: Arc<Memory>,
    pub status: Region,
    pub pe_space: Region,
    pub platform_space: Region,
    /// Held from the moment a buffer is given to the device until its DMA command is done.
    pub dma_engine: Watched<()>,
    /// The open files.
    pub clients: Watched<Vec<(Client, Arc<OwnedFd>)>>,
    /// The access modes that clients hold.
    pub access: Watched<Vec<(Client, u32)>>,
    /// The driver has this many DMA buffers for a card, whoever asks.
    pub buffers: Watched<[Option<Arc<Region>>; 32]>,
    /// The eventfd that a client has bound to an interrupt.
    pub interrupts: Watched<Vec<(Client, u32, OwnedFd)>>,
    /// Counts transfers. A start usually follows one, so the PEs are watched closely then.
    pub transfers: AtomicU64,
    pub is_off: AtomicBool,
    /// Hears of faults, which a host program only sees as a hang.
    pub report: fn(&str),
    pub failure: Watched<Failure>,
}

/// Why the card cannot go on, and who wants to hear of that.
#[derive(Default)]
pub(super) struct Failure {
    pub cause: Option<String>,
    pub listener: Option<Box<dyn FnOnce() + Send>>,
}

impl Board {
    pub fn new(
        memory: Arc<Memory>,
        status: &[u8],
        instances: usize,
        report: fn(&str),
    ) -> io::Result<Self> {
        let (dma_engine, clients, buffers, access, interrupts, transfers, is_off) =
            Default::default();
        let (pe_space, platform_space) =
            (Region::new(STRIDE * instances)?, Region::new(DMA_OFFSET + STRIDE)?);
        let board = Self {
            memory,
            status: Region::new(STATUS_BYTES)?,
            pe_space,
            platform_space,
            dma_engine,
            clients,
            buffers,
            access,
            interrupts,
            transfers,
            is_off,
            report,
            failure: Watched::default(),
        };
        board.status.write(0, status).map(|()| board)
    }

    /// Raises interrupt `number`, if a program has bound it.
    pub fn raise(&self, number: u32) {
        if let Some((_, _, eventfd)) =
            self.interrupts.lock().iter().find(|(_, bound, _)| *bound == number)
        {
            // It fails only if the program bound something that is no eventfd.
            let _ = rustix::io::write(eventfd, &1u64.to_ne_bytes());
        }
    }

    /// Notes that the host has run out of something that the card needs. The first cause is kept.
    pub fn fail(&self, cause: String) {
        let listener = self.failure.update(|failure| {
            failure.cause.get_or_insert(cause);
            failure.listener.take()
        });
        if let Some(listener) = listener {
            listener();
        }
    }

    pub fn buffer(&self, id: u64) -> Option<Arc<Region>> {
        self.buffers.lock().get(usize::try_from(id).ok()?)?.clone()
    }

    pub fn is_off(&self) -> bool {
        self.is_off.load(Ordering::Relaxed)
    }
}
