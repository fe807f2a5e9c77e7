//! One transfer each way, through device memory that stays allocated.
//!
//! Blocks lie in an arena as `keys | inputs | in-outs | outputs`. So what goes in is one range, what
//! comes out is another, and a key that is already there is left out by starting later.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Bus, Transport};
use crate::batch::{Batch, Section};
use crate::bytes::same_bytes;
use crate::{Bytes, Cost, Device, Error, Scheme};

/// Every block starts on a multiple of this, as TaPaSCo's allocations do.
const ALIGNMENT: usize = 64;

/// An arena is a multiple of this, so that messages of similar lengths share one.
const PAGE: usize = 4096;

/// One allocation, and the host's copy of it.
struct Arena {
    /// The PE and function whose key it may hold.
    owner: (u32, Option<Scheme>, String),
    allocation: u64,
    /// Its first aligned address.
    base: u64,
    host: Bytes,
    /// How many bytes from `base` hold a key on the card exactly as in `host`.
    key_bytes: usize,
    /// How many from there may have held a secret.
    secret_bytes: usize,
}

impl Arena {
    fn give_back(self, bus: Bus<'_>, cost: &mut Cost) -> Result<(), Error> {
        let lead = if self.secret_bytes > 0 { self.base - self.allocation } else { 0 };
        bus.give_back(self.allocation, lead as usize + self.secret_bytes, cost)
    }
}

/// The arenas that no batch is using.
#[derive(Default)]
pub(crate) struct Arenas(Mutex<Vec<Arena>>);

impl Arenas {
    fn idle(&self) -> MutexGuard<'_, Vec<Arena>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Clears and frees all of them, also after the first error.
    pub fn give_back(&self, device: &dyn Device, cost: &mut Cost) -> Result<(), Error> {
        let all = std::mem::take(&mut *self.idle());
        all.into_iter().map(|it| it.give_back(Bus(device), cost)).fold(Ok(()), Result::and)
    }

    /// The one that the function used last, or a larger one in its place.
    fn take(
        &self,
        bus: Bus<'_>,
        batch: &Batch<'_>,
        bytes: usize,
        cost: &mut Cost,
    ) -> Result<Arena, Error> {
        let (id, scheme, name) = (batch.pe.id, batch.function.scheme, &batch.function.name);
        let is_its =
            |Arena { owner, .. }: &Arena| (owner.0, owner.1, &owner.2) == (id, scheme, name);
        let last = {
            let mut idle = self.idle();
            idle.iter().rposition(is_its).map(|at| idle.remove(at))
        };
        match last {
            Some(arena) if arena.host.len() >= bytes => return Ok(arena),
            Some(arena) => arena.give_back(bus, cost)?,
            None => {}
        }

        let tight = bytes.saturating_add(ALIGNMENT);
        let ample = tight.checked_next_multiple_of(PAGE).unwrap_or(tight);
        let (allocation, size) = match bus.allocate(ample, cost) {
            Err(Error::OutOfMemory { .. }) => {
                self.give_back(bus.0, cost)?;
                (bus.allocate(tight, cost)?, tight)
            }
            result => (result?, ample),
        };
        Ok(Arena {
            owner: (id, scheme, name.clone()),
            allocation,
            base: allocation.next_multiple_of(ALIGNMENT as u64),
            host: Bytes::zeroed(size - ALIGNMENT),
            key_bytes: 0,
            secret_bytes: 0,
        })
    }
}

pub(crate) struct Packed<'a> {
    bus: Bus<'a>,
    arenas: &'a Arenas,
    arena: Option<Arena>,
    is_set_aside: bool,
    /// Where each block's image lies in the arena.
    places: Vec<Range<usize>>,
}

impl<'a> Packed<'a> {
    pub fn new(device: &'a dyn Device, arenas: &'a Arenas) -> Self {
        Self { bus: Bus(device), arenas, arena: None, is_set_aside: false, places: Vec::new() }
    }

    /// Gives every block its place, and returns the size of all.
    fn lay_out(&mut self, batch: &Batch<'_>) -> usize {
        let mut order: Vec<_> = (0..batch.blocks.len()).collect();
        order.sort_by_key(|&index| batch.blocks[index].section);
        self.places = vec![0..0; order.len()];
        order.into_iter().fold(0, |free: usize, index| {
            let start = free.checked_next_multiple_of(ALIGNMENT).unwrap_or(free);
            self.places[index] =
                start..start.saturating_add(batch.image_bytes(&batch.blocks[index]));
            // An empty block too has an address of its own.
            self.places[index].end.max(start.saturating_add(1))
        })
    }

    /// The least range that holds what is to be moved of `blocks`.
    fn span(&self, batch: &Batch<'_>, blocks: impl Iterator<Item = usize>) -> Range<usize> {
        let moved = blocks.map(|index| match (&self.places[index], batch.margin) {
            (place, 0) => place.start..place.start + batch.blocks[index].filled(),
            (place, _) => place.clone(),
        });
        let moved = moved.filter(|range| !range.is_empty());
        moved.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
    }
}

impl Transport for Packed<'_> {
    fn send(&mut self, batch: &Batch<'_>, cost: &mut Cost) -> Result<(), Error> {
        let bytes = self.lay_out(batch);
        let arena = self.arenas.take(self.bus, batch, bytes, cost)?;
        let mut keys = batch.blocks.iter().enumerate().filter(|it| it.1.section == Section::Key);
        let only_key = keys.next().filter(|(_, key)| key.calls.len() == 1 && keys.next().is_none());
        let key_bytes = only_key.map_or(0, |(index, _)| self.places[index].end);
        let resident = only_key.filter(|(_, key)| {
            let there = &arena.host[batch.margin..][..key.slot.size];
            arena.key_bytes == key_bytes && same_bytes(there, key.slot.data().unwrap_or_default())
        });
        let is_sent = |&index: &usize| {
            resident.is_none_or(|(key, _)| key != index)
                && (batch.margin > 0 || batch.blocks[index].section < Section::Output)
        };
        let sent = (0..batch.blocks.len()).filter(is_sent);
        let span = self.span(batch, sent.clone());

        let arena = self.arena.insert(arena);
        for index in sent {
            batch.fill(&batch.blocks[index], &mut arena.host[self.places[index].clone()]);
        }
        // The gaps between blocks carry along what the host's copy held before, secrets included.
        if arena.secret_bytes > 0 || batch.blocks.iter().any(|it| it.slot.buffer.secret) {
            arena.secret_bytes = arena.secret_bytes.max(bytes);
        }
        arena.key_bytes = 0;
        self.bus.copy_in(arena.base + span.start as u64, &arena.host[span], cost)?;
        arena.key_bytes = key_bytes;
        Ok(())
    }

    fn address(&self, block: usize) -> u64 {
        self.arena.as_ref().map_or(0, |arena| arena.base) + self.places[block].start as u64
    }

    fn fetch(&mut self, batch: &Batch<'_>, blocks: usize, cost: &mut Cost) -> Result<(), Error> {
        let is_fetched =
            |&it: &usize| batch.margin > 0 || batch.blocks[it].section > Section::Input;
        let span = self.span(batch, (0..blocks).filter(is_fetched));
        let Some(arena) = &mut self.arena else { return Ok(()) };
        self.bus.copy_out(arena.base + span.start as u64, &mut arena.host[span], cost)
    }

    fn free(&mut self, _: &mut Cost) -> Result<(), Error> {
        Ok(())
    }

    fn image(&self, block: usize) -> &[u8] {
        self.arena.as_ref().map_or(&[], |arena| &arena.host[self.places[block].clone()])
    }

    fn distrust(&mut self) {
        self.arena.iter_mut().for_each(|arena| arena.key_bytes = 0);
    }

    fn set_aside(&mut self) {
        self.is_set_aside = true;
    }
}

impl Drop for Packed<'_> {
    fn drop(&mut self) {
        self.arenas.idle().extend(self.arena.take().filter(|_| !self.is_set_aside));
    }
}
