//! The memory that one simulated job may reach.
//!
//! A job works on a copy of its buffers, which goes back to device memory at the interrupt. So no beat
//! takes a lock, and the job can be run again from the same start. Only a job whose buffers are
//! unknown works on device memory itself. Every copy is overwritten when it is dropped.
//!
//! | Module | Job |
//! |---|---|
//! | this one | Copies the buffers out of device memory, and back |
//! | `layout` | Chooses the addresses at which the core sees them |
//! | `access` | Checks and carries out the core's reads and writes |
//! | `difference` | Compares the results of two runs |
//!
//! It may use the crate's `card`, `cores` and `ports`.

mod access;
mod difference;
mod layout;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use pqcha_runtime::{Error, Extent};
use zeroize::Zeroizing;

use crate::card::Memory;
use crate::cores::manifest::Manifest;
pub(super) use access::{BeatData, Store, strobed_lanes};
pub(super) use difference::Difference;
use difference::LoggedWrite;
pub(super) use layout::Layout;

/// No AXI burst may cross a multiple of this address.
pub(super) const PAGE_BYTES: u64 = 4096;

/// The fingerprint of a job takes this many bytes from the start of each input.
const FINGERPRINT_BYTES: u64 = 32;

/// One buffer of a job.
#[derive(Clone)]
struct Buffer {
    /// The name of its argument.
    name: String,
    /// The register that holds its address, if that is known.
    register: Option<u32>,
    /// The index of the window that holds its bytes.
    window: usize,
    /// Where it starts in its window.
    offset: u64,
    /// How many of its bytes the core may read.
    readable: u64,
    /// How many of its bytes the core may write.
    writable: u64,
    /// How many of its bytes are the job's result.
    result: u64,
}

impl Buffer {
    /// Returns where the buffer's first `length` bytes lie in its window.
    fn first_bytes(&self, length: u64) -> Range<usize> {
        self.offset as usize..(self.offset + length) as usize
    }
}

/// A copy of a contiguous piece of memory. Buffers that overlap share one window.
#[derive(Clone)]
struct Window {
    /// Where it lies in device memory. Scratch memory has no such place: the host never sees it.
    origin: Option<u64>,
    /// Where the core sees it.
    address: u64,
    bytes: Zeroizing<Vec<u8>>,
}

impl Window {
    /// Returns the address at which the core sees the first byte after the window.
    fn end(&self) -> u64 {
        self.address + self.bytes.len() as u64
    }
}

/// All buffers of one job.
#[derive(Clone, Default)]
pub(super) struct Buffers {
    buffers: Vec<Buffer>,
    windows: Vec<Window>,
    /// How many bytes beyond each buffer's end the core may read.
    overread: u64,
    /// The byte that the core reads where there is no buffer.
    pub filler: u8,
    /// Every write of the core, in order, if they are being logged.
    write_log: Option<Vec<LoggedWrite>>,
    /// All of device memory, which takes the place of the windows for a job with unknown buffers.
    whole_memory: Option<Arc<Memory>>,
}

impl Buffers {
    /// Lets a job work on all of `memory`, in place.
    pub fn whole_memory(memory: Arc<Memory>) -> Self {
        Self { whole_memory: Some(memory), ..Self::default() }
    }

    /// Copies the buffers that `extents` describe out of `memory`.
    pub fn load(mut extents: Vec<Extent>, memory: &Memory) -> Result<Self, Error> {
        let mut loaded = Self::default();
        extents.sort_by_key(|extent| extent.address);
        for extent in extents {
            memory.range(extent.address, extent.readable)?;
            loaded.add(extent);
        }
        for window in &mut loaded.windows {
            memory.read(window.address, &mut window.bytes)?;
        }
        Ok(loaded)
    }

    /// Adds a buffer that starts at or above every buffer so far. If it overlaps the last window,
    /// that window grows to hold it.
    fn add(&mut self, extent: Extent) {
        let address = extent.address;
        let overlaps_last = self.windows.last().is_some_and(|window| address < window.end());
        if !overlaps_last {
            self.windows.push(Window {
                origin: Some(address),
                address,
                bytes: Zeroizing::default(),
            });
        }
        let index = self.windows.len() - 1;
        let window = &mut self.windows[index];
        let offset = address - window.address;
        let length = window.bytes.len().max(offset as usize + extent.readable);
        window.bytes.resize(length, 0);
        self.buffers.push(Buffer {
            name: extent.name,
            register: extent.register,
            window: index,
            offset,
            readable: extent.readable as u64,
            writable: extent.writable as u64,
            result: extent.result as u64,
        });
    }

    /// Copies the bytes that the core was allowed to change back to `memory`.
    pub fn write_back(&self, memory: &Memory) -> Result<(), Error> {
        for buffer in &self.buffers {
            let window = &self.windows[buffer.window];
            if buffer.writable > 0
                && let Some(origin) = window.origin
            {
                let bytes = &window.bytes[buffer.first_bytes(buffer.writable)];
                memory.write(origin + buffer.offset, bytes)?;
            }
        }
        Ok(())
    }

    /// Adds what the manifest allows the core beyond its buffers: overreads, and scratch memory.
    pub fn add_allowances(&mut self, manifest: &Manifest) {
        self.overread = manifest.overread.into();
        let Some(scratch) = manifest.scratch else { return };
        let bytes = u64::from(scratch.bytes);
        self.buffers.push(Buffer {
            name: "scratch".into(),
            register: None,
            window: self.windows.len(),
            offset: 0,
            readable: bytes,
            writable: bytes,
            result: 0,
        });
        self.windows.push(Window {
            origin: None,
            address: scratch.at.into(),
            bytes: vec![0; bytes as usize].into(),
        });
    }

    /// Computes a number that depends on the job's inputs, and not on where they lie.
    pub fn fingerprint(&self) -> u64 {
        let mut fingerprint = 0u64;
        for buffer in &self.buffers {
            let is_output = buffer.result > 0;
            let length = if is_output { 0 } else { buffer.readable.min(FINGERPRINT_BYTES) };
            let mut hash = buffer.readable;
            for &byte in &self.windows[buffer.window].bytes[buffer.first_bytes(length)] {
                hash = hash.wrapping_mul(257).wrapping_add(byte.into());
            }
            fingerprint = fingerprint.wrapping_add(hash);
        }
        fingerprint
    }

    /// Returns the bytes of the buffer that belongs to `register`, if it is an input.
    pub fn input_of(&self, register: u32) -> Option<&[u8]> {
        let buffer = self.buffer_of(register).filter(|buffer| buffer.writable == 0)?;
        Some(&self.windows[buffer.window].bytes[buffer.first_bytes(buffer.readable)])
    }

    /// Returns the result bytes of the buffer that belongs to `register`, if it is an output.
    pub fn output_of(&mut self, register: u32) -> Option<&mut [u8]> {
        let buffer = self.buffer_of(register).filter(|buffer| buffer.writable > 0)?;
        let window = buffer.window;
        let result = buffer.first_bytes(buffer.result);
        Some(&mut self.windows[window].bytes[result])
    }

    /// Returns all bytes of the buffer that belongs to `register`.
    pub fn bytes(&self, register: u32) -> Option<&[u8]> {
        let buffer = self.buffer_of(register)?;
        Some(&self.windows[buffer.window].bytes[buffer.first_bytes(buffer.readable)])
    }

    pub fn bytes_mut(&mut self, register: u32) -> Option<&mut [u8]> {
        let buffer = self.buffer_of(register)?;
        let window = buffer.window;
        let all = buffer.first_bytes(buffer.readable);
        Some(&mut self.windows[window].bytes[all])
    }

    /// Tells whether one of `registers` holds the address of a buffer.
    pub fn has_register_among(&self, registers: &BTreeSet<u32>) -> bool {
        registers.iter().any(|&register| self.buffer_of(register).is_some())
    }

    fn buffer_of(&self, register: u32) -> Option<&Buffer> {
        self.buffers.iter().find(|buffer| buffer.register == Some(register))
    }

    /// Returns the address at which the core sees `buffer`.
    fn address_of(&self, buffer: &Buffer) -> u64 {
        self.windows[buffer.window].address + buffer.offset
    }
}
