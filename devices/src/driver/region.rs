//! Memory that the card shares with a host program: a space of registers, or a DMA buffer.
#![allow(unsafe_code, reason = "another process reads and writes this memory")]

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicU32, Ordering};

use memmap2::MmapRaw;
use rustix::fs::{FallocateFlags, MemfdFlags, SealFlags, fallocate, fcntl_add_seals, memfd_create};
use rustix::io::retry_on_intr;

const REGISTER_BYTES: usize = size_of::<u32>();

/// A file in memory, which both this process and the program map.
pub(super) struct Region {
    file: File,
    map: MmapRaw,
}

impl Region {
    /// Makes a region of `bytes` zeros.
    pub fn new(bytes: usize) -> io::Result<Self> {
        let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
        let file = File::from(memfd_create("pqcha", flags)?);
        // The pages are taken at once, since a page that cannot be had at its first use raises SIGBUS.
        retry_on_intr(|| fallocate(&file, FallocateFlags::empty(), 0, bytes as u64))?;
        // The size is sealed, so that the program cannot pull the memory from under the card.
        fcntl_add_seals(&file, SealFlags::SHRINK | SealFlags::GROW | SealFlags::SEAL)?;
        let map = MmapRaw::map_raw(&file)?;
        Ok(Self { file, map })
    }

    pub fn len(&self) -> usize {
        self.map.len()
    }

    /// Returns the descriptor with which a program maps the region.
    pub fn fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }

    /// Returns the 32-bit register at `offset`.
    ///
    /// # Panics
    /// If it is not aligned, or does not lie in the region.
    pub fn register(&self, offset: usize) -> &AtomicU32 {
        // Nothing is added to `offset` here, so no overflow can slip past the check.
        let is_inside = offset / REGISTER_BYTES < self.len() / REGISTER_BYTES;
        assert!(
            is_inside && offset.is_multiple_of(REGISTER_BYTES),
            "register {offset:#x} lies outside its region"
        );
        // SAFETY: the register is aligned and inside the mapping, which lives as long as `self` and
        // cannot shrink. This process uses the mapping only through such atomics.
        unsafe { AtomicU32::from_ptr(self.map.as_mut_ptr().add(offset).cast()) }
    }

    /// Reads the 64-bit register at `offset` in halves, since the program may have written it so.
    pub fn load_u64(&self, offset: usize) -> u64 {
        let low = self.register(offset).load(Ordering::Acquire);
        let high = self.register(offset + REGISTER_BYTES).load(Ordering::Acquire);
        (u64::from(high) << 32) | u64::from(low)
    }

    /// Writes the 64-bit register at `offset` in halves.
    pub fn store_u64(&self, offset: usize, value: u64) {
        self.register(offset).store(value as u32, Ordering::Release);
        self.register(offset + REGISTER_BYTES).store((value >> 32) as u32, Ordering::Release);
    }

    /// Fills `data` with the bytes at `offset`.
    pub fn read(&self, offset: u64, data: &mut [u8]) -> io::Result<()> {
        self.file.read_exact_at(data, offset)
    }

    /// Writes `data` to `offset`.
    pub fn write(&self, offset: u64, data: &[u8]) -> io::Result<()> {
        self.file.write_all_at(data, offset)
    }
}

#[cfg(test)]
mod tests {
    use std::panic::catch_unwind;

    use super::*;

    #[test]
    fn a_register_must_be_aligned_and_lie_wholly_in_its_region() {
        let region = Region::new(10).unwrap();
        region.write(4, &7u32.to_ne_bytes()).unwrap();
        assert_eq!(region.register(4).load(Ordering::Relaxed), 7);
        for offset in [2, 8, 12, usize::MAX - 3] {
            let panic = catch_unwind(|| region.register(offset)).unwrap_err();
            let message = panic.downcast_ref::<String>().unwrap();
            assert!(message.ends_with("lies outside its region"), "{message}");
        }
    }
}
