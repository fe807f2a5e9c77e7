//! Device memory, which the host's transfers and the PEs' threads share.
#![allow(unsafe_code, reason = "C kernels work on this memory through raw pointers")]

use std::ops::Range;
use std::ptr;

use memmap2::{MmapOptions, MmapRaw};
use pqcha_runtime::Error;

use super::watched::Watched;

const MIB: usize = 1 << 20;

/// A range of device memory that a transfer or a kernel reads or writes.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Access {
    pub range: Range<usize>,
    /// Whether the range is written. Otherwise it is only read.
    pub writes: bool,
}

impl Access {
    /// Tells whether the two accesses share a byte that at least one of them writes.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        let shared_start = self.range.start.max(other.range.start);
        let shared_end = self.range.end.min(other.range.end);
        shared_start < shared_end && (self.writes || other.writes)
    }
}

/// The card's memory. It starts as zeros, and takes host memory only where it has been written.
///
/// Accesses that conflict take turns, so no use of the card is a data race on the host.
pub struct Memory {
    /// The bytes. They start on a page, so a device address is aligned on the host as on the card.
    map: MmapRaw,
    /// The accesses of all live claims.
    claimed: Watched<Vec<Access>>,
}

impl Memory {
    /// Maps `bytes` of memory. Fails if the process may not have that much address space.
    pub(crate) fn new(bytes: usize) -> Result<Self, Error> {
        let map = MmapOptions::new().len(bytes).no_reserve_swap().map_anon().map_err(|error| {
            Error::Device(format!(
                "the host has no room for {} MiB of virtual device memory: {error}\n  \
                 all of it counts against `ulimit -v` and `ulimit -d`, used or not",
                bytes.div_ceil(MIB)
            ))
        })?;
        Ok(Self { map: map.into(), claimed: Watched::default() })
    }

    /// Fills `data` with the bytes at `address`.
    pub fn read(&self, address: u64, data: &mut [u8]) -> Result<(), Error> {
        let range = self.range(address, data.len())?;
        let claim = self.claim(vec![Access { range, writes: false }]);
        // SAFETY: the claim covers `data.len()` bytes of the mapping, and keeps writers away from
        // them. `data` lies elsewhere, since no reference into the mapping ever exists.
        unsafe { ptr::copy_nonoverlapping(claim.pointer(0), data.as_mut_ptr(), data.len()) };
        Ok(())
    }

    /// Writes `data` to `address`.
    pub fn write(&self, address: u64, data: &[u8]) -> Result<(), Error> {
        let range = self.range(address, data.len())?;
        let claim = self.claim(vec![Access { range, writes: true }]);
        // SAFETY: the claim covers `data.len()` bytes of the mapping, and keeps every other access
        // away from them. `data` lies elsewhere, since no reference into the mapping ever exists.
        unsafe { ptr::copy_nonoverlapping(data.as_ptr(), claim.pointer(0), data.len()) };
        Ok(())
    }

    /// Returns the range of `bytes` bytes from `address` on. Fails unless it lies in the memory.
    pub(crate) fn range(&self, address: u64, bytes: usize) -> Result<Range<usize>, Error> {
        if let Ok(start) = usize::try_from(address)
            && let Some(end) = start.checked_add(bytes)
            && end <= self.map.len()
        {
            return Ok(start..end);
        }
        Err(Error::Device(format!("{bytes} bytes at {address:#x} lie outside device memory")))
    }

    /// Waits until no other claim conflicts with `accesses`, and claims them. It takes all of them
    /// at once, so claims cannot deadlock.
    ///
    /// # Panics
    /// If an access lies outside this memory. [`range`](Self::range) gives only ranges inside it.
    pub(super) fn claim(&self, accesses: Vec<Access>) -> Claim<'_> {
        for Access { range, .. } in &accesses {
            assert!(range.start <= range.end && range.end <= self.map.len());
        }
        let is_wanted = |held: &Access| accesses.iter().any(|access| access.conflicts_with(held));
        let mut claimed = self.claimed.wait_for(|claimed| !claimed.iter().any(is_wanted));
        claimed.extend_from_slice(&accesses);
        Claim { memory: self, accesses }
    }
}

/// The right to use some ranges of the memory. It ends when the claim is dropped.
pub(super) struct Claim<'a> {
    memory: &'a Memory,
    accesses: Vec<Access>,
}

impl Claim<'_> {
    /// Returns the host address of access number `index`. It is valid while the claim lives.
    pub fn pointer(&self, index: usize) -> *mut u8 {
        self.memory.map.as_mut_ptr().wrapping_add(self.accesses[index].range.start)
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.memory.claimed.update(|claimed| {
            for access in &self.accesses {
                if let Some(index) = claimed.iter().position(|held| held == access) {
                    claimed.swap_remove(index);
                }
            }
        });
    }
}
