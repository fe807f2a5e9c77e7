//! Memory that the card shares with a host program: register space, or a DMA buffer.
#![allow(unsafe_code, reason = "another process reads and writes this memory")]

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::FileExt;
use std::sync::atomic::AtomicU32;

use memmap2::MmapRaw;
use rustix::fs::{FallocateFlags, MemfdFlags, SealFlags, fallocate, fcntl_add_seals, memfd_create};
use rustix::io::retry_on_intr;

pub(super) struct Region {
    file: File,
    map: MmapRaw,
}

impl Region {
    /// Zeros. The size is sealed, so the program cannot pull the memory from under the card.
    ///
    /// The pages are taken now, since a page that cannot be had at its first use raises SIGBUS.
    pub fn new(bytes: usize) -> io::Result<Self> {
        let file =
            File::from(memfd_create("pqcha", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?);
        retry_on_intr(|| fallocate(&file, FallocateFlags::empty(), 0, bytes as u64))?;
        fcntl_add_seals(&file, SealFlags::SHRINK | SealFlags::GROW | SealFlags::SEAL)?;
        Ok(Self { map: MmapRaw::map_raw(&file)?, file })
    }

    pub fn len(&self) -> usize {
        self.map.len()
    }

    pub fn fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }

    /// The 32-bit register at `offset`.
    pub fn word(&self, offset: usize) -> &AtomicU32 {
        assert!(
            offset.is_multiple_of(4) && offset + 4 <= self.len(),
            "register {offset:#x} lies outside its region"
        );
        // SAFETY: the word is aligned and inside the mapping, which lives as long as `self`. This
        // process reaches the mapping in no other way.
        unsafe { AtomicU32::from_ptr(self.map.as_mut_ptr().add(offset).cast()) }
    }

    /// The 64-bit register at `offset`. The program may have written it in halves.
    pub fn long(&self, offset: usize) -> u64 {
        let half = |offset| u64::from(self.word(offset).load(std::sync::atomic::Ordering::Acquire));
        half(offset) | half(offset + 4) << 32
    }

    pub fn read(&self, offset: u64, data: &mut [u8]) -> io::Result<()> {
        self.file.read_exact_at(data, offset)
    }

    pub fn write(&self, offset: u64, data: &[u8]) -> io::Result<()> {
        self.file.write_all_at(data, offset)
    }
}
