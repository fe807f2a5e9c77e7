//! Device memory, which the host's transfers and the PEs' threads share.
#![allow(unsafe_code, reason = "C kernels work on this memory through raw pointers")]

use std::ops::Range;
use std::ptr;

use memmap2::{MmapOptions, MmapRaw};
use pqcha_runtime::Error;

use crate::card::sync::Watched;

/// A range that somebody is reading, or writing.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Access {
    pub range: Range<usize>,
    pub writes: bool,
}

impl Access {
    pub fn conflicts_with(&self, other: &Self) -> bool {
        let overlap = self.range.start.max(other.range.start) < self.range.end.min(other.range.end);
        overlap && (self.writes || other.writes)
    }
}

/// The card's memory. It starts as zeros, and takes host memory only where it has been written.
///
/// Accesses that overlap take turns, so no use of the card is a data race on the host.
pub struct Memory {
    /// It starts on a page, so a device address is aligned on the host as it is on the card.
    map: MmapRaw,
    active: Watched<Vec<Access>>,
}

impl Memory {
    /// It fails if the process may not have that much address space.
    pub(crate) fn new(bytes: usize) -> Result<Self, Error> {
        let map = MmapOptions::new().len(bytes).no_reserve_swap().map_anon().map_err(|error| {
            Error::Device(format!(
                "the host has no room for {} MiB of virtual device memory: {error}\n  \
                 all of it counts against `ulimit -v` and `ulimit -d`, used or not",
                bytes.div_ceil(1 << 20)
            ))
        })?;
        Ok(Self { map: map.into(), active: Watched::default() })
    }

    /// Fills `data` from `address`.
    pub fn read(&self, address: u64, data: &mut [u8]) -> Result<(), Error> {
        let claim = self.claim(vec![self.access(address, data.len(), false)?]);
        // SAFETY: the claim covers `data.len()` bytes, and no reference into the memory ever exists.
        unsafe { ptr::copy_nonoverlapping(claim.pointer(0), data.as_mut_ptr(), data.len()) };
        Ok(())
    }

    /// Writes `data` to `address`.
    pub fn write(&self, address: u64, data: &[u8]) -> Result<(), Error> {
        let claim = self.claim(vec![self.access(address, data.len(), true)?]);
        // SAFETY: as in `read`, and the claim is exclusive.
        unsafe { ptr::copy_nonoverlapping(data.as_ptr(), claim.pointer(0), data.len()) };
        Ok(())
    }

    /// Checks that the range lies in the memory.
    pub(crate) fn access(&self, address: u64, bytes: usize, writes: bool) -> Result<Access, Error> {
        let start = usize::try_from(address).unwrap_or(usize::MAX);
        match start.checked_add(bytes).filter(|&end| end <= self.map.len()) {
            Some(end) => Ok(Access { range: start..end, writes }),
            None => Err(Error::Device(format!(
                "{bytes} bytes at {address:#x} lie outside device memory"
            ))),
        }
    }

    /// Waits until all of `accesses` are free, and takes them at once, so claims cannot deadlock.
    pub(crate) fn claim(&self, accesses: Vec<Access>) -> Claim<'_> {
        let free = |active: &Vec<Access>| {
            !active.iter().any(|a| accesses.iter().any(|b| a.conflicts_with(b)))
        };
        self.active.when(free).extend_from_slice(&accesses);
        Claim { memory: self, accesses }
    }
}

/// The right to use some ranges of the memory, until it is dropped.
pub(crate) struct Claim<'a> {
    memory: &'a Memory,
    accesses: Vec<Access>,
}

impl Claim<'_> {
    /// The first byte of range `index`.
    pub fn pointer(&self, index: usize) -> *mut u8 {
        self.memory.map.as_mut_ptr().wrapping_add(self.accesses[index].range.start)
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.memory.active.update(|active| {
            for access in &self.accesses {
                if let Some(index) = active.iter().position(|other| other == access) {
                    active.swap_remove(index);
                }
            }
        });
    }
}
