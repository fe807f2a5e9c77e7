//! Device memory, which the host's transfers and the PEs' threads share.
#![allow(unsafe_code, reason = "C kernels work on this memory through raw pointers")]

use std::ops::Range;
use std::ptr::{self, NonNull};

use pqcha_runtime::Error;

use crate::sync::Watched;

/// A range that somebody is reading, or writing.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Access {
    range: Range<usize>,
    writes: bool,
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
    /// Words, so that an address that is a multiple of 8 is aligned on the host too.
    words: NonNull<[u64]>,
    active: Watched<Vec<Access>>,
}

// SAFETY: `Memory` owns the allocation, and every access to it is made under a `Claim`.
unsafe impl Send for Memory {}
// SAFETY: as above; claims on overlapping ranges exclude each other unless both only read.
unsafe impl Sync for Memory {}

impl Memory {
    pub(crate) fn new(bytes: usize) -> Self {
        let words = NonNull::from(Box::leak(vec![0; bytes.div_ceil(8)].into_boxed_slice()));
        Self { words, active: Watched::default() }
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
        match start.checked_add(bytes).filter(|&end| end <= 8 * self.words.len()) {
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

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: `words` came from `Box::leak`, and no claim outlives the memory.
        drop(unsafe { Box::from_raw(self.words.as_ptr()) });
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
        self.memory.words.as_ptr().cast::<u8>().wrapping_add(self.accesses[index].range.start)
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
