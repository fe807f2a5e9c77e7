//! An open card as a [`Device`].
//!
//! Memory is allocated and copied explicitly. The library has job parameters that would do this, but
//! they take the caller's buffer as their own, and free it when a start fails.
#![allow(unsafe_code, reason = "calls libtapasco")]

use std::ffi::CString;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, RwLock};
use std::time::Instant;

use super::bounce::{BounceBuffers, MOST_BUFFERS};
use super::handles::CardHandles;
use super::instance::CardInstance;
use crate::sync::{ignore_poison, lock};
use crate::{Device, DeviceInfo, Error, Instance, PeInfo};

/// The address that the library returns when an allocation fails.
const ALLOCATION_FAILED: u64 = u64::MAX;

/// A card that is open through libtapasco. [`Library::open`](super::Library::open) gives one.
///
/// One thread can copy to the card while another copies from it: the library has buffers and an interrupt
/// for each direction. A transfer has no deadline, because the library offers none. Dropping the card clears
/// the library's DMA buffers.
pub struct Card {
    handles: Arc<CardHandles>,
    info: DeviceInfo,
    /// Transfers share this lock. Clearing takes it alone, because a transfer in between would take a
    /// buffer's turn, and might not overwrite all of it.
    bounce_buffers: RwLock<BounceBuffers>,
    /// A transfer has failed. The library drops the buffer of such a transfer, and waits for ever once a
    /// ring has none left. So no zeros are moved after that.
    has_failed_transfer: AtomicBool,
}

impl Card {
    pub(super) fn new(
        handles: CardHandles,
        info: DeviceInfo,
        bounce_buffers: BounceBuffers,
    ) -> Self {
        Self {
            handles: Arc::new(handles),
            info,
            bounce_buffers: RwLock::new(bounce_buffers),
            has_failed_transfer: AtomicBool::new(false),
        }
    }

    /// Returns the id of the PE whose full name is `name`. The error is the library's message.
    fn pe_id(&self, name: &str) -> Result<u32, String> {
        let abi = &self.handles.abi;
        let name = CString::new(name).map_err(|error| error.to_string())?;
        let device = lock(&self.handles.device);
        // SAFETY: the device is live and locked, and the name is a C string in UTF-8.
        let id = unsafe { (abi.device_get_pe_id)(device.handle, name.as_ptr()) };
        u32::try_from(id).map_err(|_| abi.last_error())
    }

    fn write(&self, address: u64, data: &[u8]) -> Result<(), Error> {
        // For an empty transfer, the library can wait for an interrupt that never comes.
        if data.is_empty() {
            return Ok(());
        }
        let CardHandles { abi, memory, .. } = &*self.handles;
        // SAFETY: the memory object is live, and reads `data` only during the call.
        let status =
            unsafe { (abi.memory_copy_to)(memory.handle, data.as_ptr(), address, data.len()) };
        abi.check(status, "copy to the card").inspect_err(|_| self.note_failed_transfer())
    }

    fn read(&self, address: u64, data: &mut [u8]) -> Result<(), Error> {
        let CardHandles { abi, memory, .. } = &*self.handles;
        // SAFETY: the memory object is live, and writes `data` only during the call.
        let status = unsafe {
            (abi.memory_copy_from)(memory.handle, address, data.as_mut_ptr(), data.len())
        };
        abi.check(status, "copy from the card").inspect_err(|_| self.note_failed_transfer())
    }

    fn note_failed_transfer(&self) {
        self.has_failed_transfer.store(true, Ordering::Relaxed);
    }

    /// Moves `bytes_in` zeros through every bounce buffer to `address`, and `bytes_out` zeros through
    /// every one back. Returns the number of transfers.
    fn move_zeros(&self, address: u64, bytes_in: usize, bytes_out: usize) -> Result<u64, Error> {
        let mut transfers = 0;
        if bytes_in > 0 {
            let zeros = vec![0; bytes_in];
            for _ in 0..MOST_BUFFERS {
                self.write(address, &zeros)?;
            }
            transfers += MOST_BUFFERS;
        }
        if bytes_out > 0 {
            let mut zeros = vec![0; bytes_out];
            self.write(address, &zeros)?;
            for _ in 0..MOST_BUFFERS {
                self.read(address, &mut zeros)?;
            }
            transfers += 1 + MOST_BUFFERS;
        }
        Ok(transfers)
    }
}

impl Drop for Card {
    fn drop(&mut self) {
        // A caller who wants to hear of an error calls `clear_transfer_buffers` first.
        let _ = self.clear_transfer_buffers();
    }
}

impl Device for Card {
    fn info(&self) -> DeviceInfo {
        self.info.clone()
    }

    fn inventory(&self) -> Result<Vec<PeInfo>, Error> {
        // The C interface cannot list the PEs, but its message for an unknown name quotes all their names.
        let message = self.pe_id("").err().unwrap_or_default();
        let quoted_names = message.split('"').skip(1).step_by(2);
        let mut pes = Vec::new();
        for name in quoted_names {
            if let Ok(id) = self.pe_id(name) {
                pes.push(PeInfo::new(name, id, self.instances(id)?));
            }
        }
        pes.sort_by_key(|pe| pe.id);
        Ok(pes)
    }

    fn instances(&self, id: u32) -> Result<usize, Error> {
        let abi = &self.handles.abi;
        let device = lock(&self.handles.device);
        // SAFETY: the device is live and locked.
        let count = unsafe { (abi.device_num_pes)(device.handle, id as usize) };
        abi.check(count, "count PEs")?;
        Ok(count.unsigned_abs())
    }

    fn allocate(&self, bytes: usize) -> Result<u64, Error> {
        // The library rounds sizes up without checking for an overflow.
        if isize::try_from(bytes).is_err() {
            return Err(Error::OutOfMemory { requested: bytes });
        }
        let CardHandles { abi, memory, .. } = &*self.handles;
        // SAFETY: the memory object is live, and locks its allocator itself.
        let address = unsafe { (abi.memory_allocate)(memory.handle, bytes) };
        if address != ALLOCATION_FAILED {
            return Ok(address);
        }
        match abi.failure("allocate device memory") {
            Error::Device(cause) if cause.contains("No memory of size") => {
                Err(Error::OutOfMemory { requested: bytes })
            }
            error => Err(error),
        }
    }

    fn free(&self, address: u64) -> Result<(), Error> {
        let CardHandles { abi, memory, .. } = &*self.handles;
        // SAFETY: the memory object is live, and locks its allocator itself.
        let status = unsafe { (abi.memory_free)(memory.handle, address) };
        abi.check(status, "free device memory")
    }

    fn copy_in(&self, address: u64, data: &[u8]) -> Result<(), Error> {
        let buffers = ignore_poison(self.bounce_buffers.read());
        buffers.to_card.note_transfer(data.len());
        self.write(address, data)
    }

    fn copy_out(&self, address: u64, data: &mut [u8]) -> Result<(), Error> {
        let buffers = ignore_poison(self.bounce_buffers.read());
        buffers.from_card.note_transfer(data.len());
        self.read(address, data)
    }

    fn clear_transfer_buffers(&self) -> Result<u64, Error> {
        let mut buffers = ignore_poison(self.bounce_buffers.write());
        let bytes_in = buffers.to_card.used_bytes();
        let bytes_out = buffers.from_card.used_bytes();
        let is_clean = bytes_in == 0 && bytes_out == 0;
        if is_clean || self.has_failed_transfer.load(Ordering::Relaxed) {
            return Ok(0);
        }
        let address = self.allocate(bytes_in.max(bytes_out))?;
        let moved = self.move_zeros(address, bytes_in, bytes_out);
        let freed = self.free(address);
        let transfers = moved?;
        buffers.to_card.note_cleared();
        buffers.from_card.note_cleared();
        freed.map(|()| transfers)
    }

    fn acquire(&self, id: u32, deadline: Instant) -> Result<Option<Box<dyn Instance>>, Error> {
        let Some(job) = self.handles.take_job(id, deadline)? else {
            return Ok(None);
        };
        let instance = CardInstance::new(Arc::clone(&self.handles), id, job);
        Ok(Some(Box::new(instance)))
    }
}
