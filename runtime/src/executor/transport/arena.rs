//! Arenas: allocations of device memory that the packed transport keeps from one batch to the next.

use std::sync::Mutex;

use super::bus::Bus;
use crate::executor::batch::Batch;
use crate::sync::lock;
use crate::{Bytes, Cost, Device, Error, Scheme};

/// An arena's base and every block in it start on a multiple of this, as TaPaSCo's allocations do.
pub(super) const ALIGNMENT: usize = 64;

/// An arena's allocation is a multiple of this, so that messages of similar lengths fit the same arena.
const PAGE_BYTES: usize = 4096;

/// The function that uses an arena, and whose key the arena may hold.
struct Owner {
    pe_id: u32,
    scheme: Option<Scheme>,
    function_name: String,
}

impl Owner {
    fn of(batch: &Batch<'_>) -> Self {
        Self {
            pe_id: batch.pe.id,
            scheme: batch.function.scheme,
            function_name: batch.function.name.clone(),
        }
    }

    fn is_function_of(&self, batch: &Batch<'_>) -> bool {
        self.pe_id == batch.pe.id
            && self.scheme == batch.function.scheme
            && self.function_name == batch.function.name
    }
}

/// One allocation of device memory, and the host's copy of it.
pub(super) struct Arena {
    owner: Owner,
    /// The address that the device gave for the allocation.
    allocation: u64,
    /// The first aligned address in the allocation.
    pub base: u64,
    /// The host's copy of the memory from `base` on.
    pub host_copy: Bytes,
    /// How many bytes from `base` hold a key that is the same on the card and in `host_copy`.
    pub resident_key_bytes: usize,
    /// How many bytes from `base` may have held a secret.
    pub secret_bytes: usize,
}

impl Arena {
    fn clear_and_free(self, bus: Bus<'_>, cost: &mut Cost) -> Result<(), Error> {
        // Clearing starts at the allocation's own address, which may lie before `base`.
        let bytes_to_clear = match self.secret_bytes {
            0 => 0,
            secret_bytes => (self.base - self.allocation) as usize + secret_bytes,
        };
        bus.clear_and_free(self.allocation, bytes_to_clear, cost)
    }
}

/// The arenas of an executor that no batch is using.
#[derive(Default)]
pub(in crate::executor) struct Arenas {
    idle: Mutex<Vec<Arena>>,
}

impl Arenas {
    /// Clears and frees every idle arena. It goes on after an error, and returns the first one.
    pub fn give_back(&self, device: &dyn Device, cost: &mut Cost) -> Result<(), Error> {
        let arenas = std::mem::take(&mut *lock(&self.idle));
        let mut result = Ok(());
        for arena in arenas {
            let freed = arena.clear_and_free(Bus { device }, cost);
            result = result.and(freed);
        }
        result
    }

    /// Takes the arena that the batch's function used last. If there is none, or if it holds fewer than
    /// `bytes`, a new arena takes its place.
    pub(super) fn take(
        &self,
        bus: Bus<'_>,
        batch: &Batch<'_>,
        bytes: usize,
        cost: &mut Cost,
    ) -> Result<Arena, Error> {
        if let Some(arena) = self.take_last_used(batch) {
            if arena.host_copy.len() >= bytes {
                return Ok(arena);
            }
            arena.clear_and_free(bus, cost)?;
        }
        self.allocate(bus, batch, bytes, cost)
    }

    /// Keeps `arena` for a later batch.
    pub(super) fn put_back(&self, arena: Arena) {
        lock(&self.idle).push(arena);
    }

    fn take_last_used(&self, batch: &Batch<'_>) -> Option<Arena> {
        let mut idle = lock(&self.idle);
        let index = idle.iter().rposition(|arena| arena.owner.is_function_of(batch))?;
        Some(idle.remove(index))
    }

    /// Allocates an arena of whole pages for `bytes`. If the card is full, it frees the idle arenas and
    /// asks again for no more than is needed.
    fn allocate(
        &self,
        bus: Bus<'_>,
        batch: &Batch<'_>,
        bytes: usize,
        cost: &mut Cost,
    ) -> Result<Arena, Error> {
        let least_size = bytes.saturating_add(ALIGNMENT);
        let mut size = least_size.checked_next_multiple_of(PAGE_BYTES).unwrap_or(least_size);
        let allocation = match bus.allocate(size, cost) {
            Ok(allocation) => allocation,
            Err(Error::OutOfMemory { .. }) => {
                self.give_back(bus.device, cost)?;
                size = least_size;
                bus.allocate(size, cost)?
            }
            Err(error) => return Err(error),
        };
        Ok(Arena {
            owner: Owner::of(batch),
            allocation,
            base: allocation.next_multiple_of(ALIGNMENT as u64),
            host_copy: Bytes::zeroed(size - ALIGNMENT),
            resident_key_bytes: 0,
            secret_bytes: 0,
        })
    }
}
