//! The card as a PCIe device: its address spaces, and the state that all host programs share.

use std::io;
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::region::Region;
use super::status::{DMA_OFFSET, STATUS_BYTES, STRIDE};
use crate::Memory;
use crate::sync::Watched;

/// A connection's number.
pub(super) type Client = u64;

pub(super) struct Board {
    pub memory: Arc<Memory>,
    pub status: Region,
    pub pe_space: Region,
    pub platform_space: Region,
    /// Held from the moment a buffer is given to the device until its DMA command is done.
    pub dma_engine: Watched<()>,
    /// The access modes that clients hold.
    pub access: Watched<Vec<(Client, u32)>>,
    /// The eventfd that a client has bound to an interrupt.
    pub interrupts: Watched<Vec<(Client, u32, OwnedFd)>>,
    /// Counts transfers. A start usually follows one, so the PEs are watched closely then.
    pub transfers: AtomicU64,
    pub is_off: AtomicBool,
    /// Hears of faults, which a host program only sees as a hang.
    pub report: fn(&str),
}

impl Board {
    pub fn new(
        memory: Arc<Memory>,
        status: &[u8],
        instances: usize,
        report: fn(&str),
    ) -> io::Result<Self> {
        let (dma_engine, access, interrupts, transfers, is_off) = Default::default();
        let (pe_space, platform_space) =
            (Region::new(STRIDE * instances)?, Region::new(DMA_OFFSET + STRIDE)?);
        let board = Self {
            memory,
            status: Region::new(STATUS_BYTES)?,
            pe_space,
            platform_space,
            dma_engine,
            access,
            interrupts,
            transfers,
            is_off,
            report,
        };
        board.status.write(0, status).map(|()| board)
    }

    /// Raises interrupt `number` for one client, or for all that have bound it.
    pub fn raise(&self, number: u32, only: Option<Client>) {
        for (client, _, eventfd) in
            self.interrupts.lock().iter().filter(|(_, bound, _)| *bound == number)
        {
            if only.is_none_or(|only| only == *client) {
                // It fails only if the program bound something that is no eventfd.
                let _ = rustix::io::write(eventfd, &1u64.to_ne_bytes());
            }
        }
    }

    pub fn is_off(&self) -> bool {
        self.is_off.load(Ordering::Relaxed)
    }
}
