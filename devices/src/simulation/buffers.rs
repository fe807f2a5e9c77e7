//! The memory that one job may reach.
//!
//! A job works on a copy of its buffers, which goes back to device memory at the interrupt. So no beat
//! takes a lock, and the job can be run again from the same start. Only a job whose buffers are
//! unknown works on device memory itself.

use std::ops::Range;
use std::sync::Arc;

use crate::cores::manifest::Manifest;
use pqcha_runtime::{Error, Extent, RegisterWrite};

use crate::card::Memory;

const PAGE: u64 = 4096;

/// That of TaPaSCo's allocator.
const ALIGNMENT: u64 = 64;

/// The origin of scratch memory, which the host never sees.
const NOWHERE: u64 = u64::MAX;

#[derive(Clone)]
struct Buffer {
    name: String,
    register: Option<u32>,
    window: usize,
    /// Where it starts in its window.
    offset: u64,
    readable: u64,
    writable: u64,
    result: u64,
}

/// Bytes of memory. Buffers that overlap share one.
#[derive(Clone)]
struct Window {
    /// Where it lies in device memory, and where the core sees it.
    origin: u64,
    address: u64,
    bytes: Vec<u8>,
}

/// Who wrote which bytes of a window, and when.
#[derive(Clone)]
struct Written {
    window: usize,
    range: Range<u64>,
    port: usize,
    cycle: u64,
}

/// One write beat that has been checked.
pub(super) struct Store {
    pub window: usize,
    /// The address of byte lane 0.
    pub word: u64,
    pub strobes: u64,
    pub data: [u8; 64],
    pub cycle: u64,
}

impl Store {
    /// Writes each run of strobed bytes, and none between them: those may be another job's.
    fn write_to(&self, memory: &Memory) {
        let mut lane = 0;
        while lane < 64 && self.strobes >> lane != 0 {
            lane += (self.strobes >> lane).trailing_zeros() as usize;
            let length = (self.strobes >> lane).trailing_ones() as usize;
            // The beat lies in the memory, so this cannot fail.
            let _ = memory.write(self.word + lane as u64, &self.data[lane..][..length]);
            lane += length;
        }
    }
}

/// What stands for the window of `bytes`, if they lie in `memory`.
fn within(memory: &Memory, bytes: Range<u64>) -> Result<usize, String> {
    let length = (bytes.end - bytes.start) as usize;
    let outside = |_| format!("{length} bytes at {:#x}, beyond device memory", bytes.start);
    memory.access(bytes.start, length, false).map(|_| 0).map_err(outside)
}

/// The first byte in which two runs' results differ.
pub(super) struct Difference {
    pub name: String,
    pub offset: u64,
    /// The master and the cycle that wrote it, if any did.
    pub writer: Option<(usize, u64)>,
}

#[derive(Clone, Default)]
pub(super) struct Buffers {
    buffers: Vec<Buffer>,
    windows: Vec<Window>,
    overread: u64,
    /// What the core reads where there is nothing to read.
    pub filler: u8,
    log: Option<Vec<Written>>,
    /// For a job whose buffers are unknown: all of device memory, in place of the windows.
    open: Option<Arc<Memory>>,
}

impl Buffers {
    /// All of `memory`, in place.
    pub fn open(memory: Arc<Memory>) -> Self {
        Self { open: Some(memory), ..Self::default() }
    }

    pub fn load(mut extents: Vec<Extent>, memory: &Memory) -> Result<Self, Error> {
        let mut all = Self::default();
        extents.sort_by_key(|extent| extent.address);
        for Extent { name, register, address, readable, writable, result, .. } in extents {
            memory.access(address, readable, false)?;
            if all.windows.last().is_none_or(|it| it.origin + it.bytes.len() as u64 <= address) {
                all.windows.push(Window { origin: address, address, bytes: Vec::new() });
            }
            let window = all.windows.len() - 1;
            let Window { origin, bytes, .. } = &mut all.windows[window];
            let offset = address - *origin;
            bytes.resize(bytes.len().max(offset as usize + readable), 0);
            let [readable, writable, result] = [readable, writable, result].map(|it| it as u64);
            all.buffers.push(Buffer { name, register, window, offset, readable, writable, result });
        }
        all.windows.iter_mut().try_for_each(|it| memory.read(it.origin, &mut it.bytes))?;
        Ok(all)
    }

    /// Writes back what the core was allowed to change.
    pub fn store(&self, memory: &Memory) -> Result<(), Error> {
        self.buffers
            .iter()
            .filter(|it| it.writable > 0 && self.windows[it.window].origin != NOWHERE)
            .try_for_each(|it| {
                let window = &self.windows[it.window];
                memory.write(
                    window.origin + it.offset,
                    &window.bytes[it.offset as usize..][..it.writable as usize],
                )
            })
    }

    /// Adds what the manifest allows beyond the buffers.
    pub fn extend(&mut self, manifest: &Manifest) {
        self.overread = manifest.overread.into();
        if let Some(scratch) = manifest.scratch {
            let (window, bytes) = (self.windows.len(), u64::from(scratch.bytes));
            self.windows.push(Window {
                origin: NOWHERE,
                address: scratch.at.into(),
                bytes: vec![0; bytes as usize],
            });
            let name = "scratch".into();
            self.buffers.push(Buffer {
                name,
                register: None,
                window,
                offset: 0,
                readable: bytes,
                writable: bytes,
                result: 0,
            });
        }
    }

    /// Decides where the core sees each buffer: with `straddle` just before the end of a page and that
    /// many bytes higher up, and close together if that is out of the reach of `bits` address bits.
    /// False if they cannot be reached.
    pub fn lay_out(
        &mut self,
        arguments: &mut [RegisterWrite],
        straddle: Option<u64>,
        bits: u32,
    ) -> bool {
        let fits = |windows: &[Window]| {
            windows
                .iter()
                .all(|it| u128::from(it.address) + it.bytes.len() as u128 <= 1 << bits.min(64))
        };
        if self.buffers.iter().any(|it| it.register.is_none()) {
            return fits(&self.windows);
        }
        let place = |windows: &mut [Window], mut free: u64, next: fn(u64) -> u64| {
            for window in windows {
                window.address = next(free);
                free = window.address + window.bytes.len() as u64;
            }
        };
        if let Some((first, lift)) = self.windows.first().map(|it| it.origin).zip(straddle) {
            place(&mut self.windows, first + lift, |free| {
                (free + PAGE).next_multiple_of(PAGE) - ALIGNMENT
            });
        }
        if !fits(&self.windows) {
            place(&mut self.windows, 0, |free| (free + ALIGNMENT).next_multiple_of(ALIGNMENT));
        }
        for write in arguments {
            let buffer = self.buffers.iter().find(|it| it.register == Some(write.register));
            write.value = buffer.map_or(write.value, |it| self.start(it));
        }
        fits(&self.windows)
    }

    /// A number that depends on the inputs, and not on where they lie.
    pub fn fingerprint(&self) -> u64 {
        let of = |buffer: &Buffer| {
            let length = if buffer.result > 0 { 0 } else { buffer.readable.min(32) };
            let bytes =
                &self.windows[buffer.window].bytes[buffer.offset as usize..][..length as usize];
            bytes
                .iter()
                .fold(buffer.readable, |sum, &byte| sum.wrapping_mul(257).wrapping_add(byte.into()))
        };
        self.buffers.iter().map(of).fold(0, u64::wrapping_add)
    }

    /// What `register` points to: the result if the buffer has one, and else what may be read.
    pub fn behind(&mut self, register: u32) -> Option<(&mut [u8], bool)> {
        let it = self.buffers.iter().find(|it| it.register == Some(register))?;
        let (is_result, bytes) = (it.writable > 0, &mut self.windows[it.window].bytes);
        let length = if is_result { it.result } else { it.readable };
        Some((&mut bytes[it.offset as usize..][..length as usize], is_result))
    }

    pub fn keep_log(&mut self) {
        self.log = Some(Vec::new());
    }

    fn start(&self, buffer: &Buffer) -> u64 {
        self.windows[buffer.window].address + buffer.offset
    }

    /// The window of a read, each of whose beats must carry a byte of one buffer.
    pub fn readable(&self, [lowest, highest]: [Range<u64>; 2]) -> Result<usize, String> {
        if let Some(memory) = &self.open {
            return within(memory, lowest.start..highest.end);
        }
        let holding = |overread| {
            self.buffers.iter().find(|it| {
                lowest.end > self.start(it)
                    && highest.start < self.start(it) + it.readable + overread
            })
        };
        // Packed buffers lie so close that one's overread covers the next.
        holding(0)
            .or_else(|| holding(self.overread))
            .map(|it| it.window)
            .ok_or_else(|| self.place(lowest.start..highest.end, |it| it.readable))
    }

    /// The window of a write.
    #[inline]
    pub fn writable(&self, bytes: Range<u64>) -> Result<usize, String> {
        if let Some(memory) = &self.open {
            return within(memory, bytes);
        }
        let holds = |it: &&Buffer| {
            bytes.start >= self.start(it) && bytes.end <= self.start(it) + it.writable
        };
        self.buffers
            .iter()
            .find(holds)
            .map(|it| it.window)
            .ok_or_else(|| self.place(bytes, |it| it.writable))
    }

    /// Where `bytes` lie, seen from the nearest buffer.
    #[cold]
    fn place(&self, bytes: Range<u64>, allowed: fn(&Buffer) -> u64) -> String {
        let distance = |it: &&Buffer| {
            self.start(it)
                .saturating_sub(bytes.start)
                .max(bytes.start.saturating_sub(self.start(it) + it.readable))
        };
        let Some(near) =
            self.buffers.iter().min_by_key(distance).filter(|it| distance(it) < PAGE / 2)
        else {
            return format!(
                "{} bytes at {:#x}, far from every buffer of the job",
                bytes.end - bytes.start,
                bytes.start
            );
        };
        let [first, last] =
            [bytes.start, bytes.end - 1].map(|it| it as i64 - self.start(near) as i64);
        let what = match allowed(near) {
            0 if near.readable > 0 => "is an input".into(),
            bytes => format!("has {bytes}"),
        };
        format!("bytes {first} to {last} of `{}`, which {what}", near.name)
    }

    /// Gives `take` the `length` bytes at `word`.
    #[inline]
    pub fn read(&self, window: usize, word: u64, length: usize, take: impl FnOnce(&[u8])) {
        if let Some(memory) = &self.open {
            let mut bytes = [self.filler; 64];
            // The burst lies in the memory, so this cannot fail.
            let _ = memory.read(word, &mut bytes[..length]);
            return take(&bytes);
        }
        let (address, bytes) =
            self.windows.get(window).map_or((0, &[][..]), |it| (it.address, &it.bytes));
        let offset = word.wrapping_sub(address) as usize;
        match bytes.get(offset..).and_then(|rest| rest.get(..length)) {
            Some(whole) => take(whole),
            None => {
                let byte =
                    |lane| bytes.get(offset.wrapping_add(lane)).copied().unwrap_or(self.filler);
                take(&std::array::from_fn::<_, 64, _>(byte));
            }
        }
    }

    #[inline]
    pub fn write(&mut self, store: &Store, port: usize) {
        if let Some(memory) = &self.open {
            return store.write_to(memory);
        }
        let Window { address, bytes, .. } = &mut self.windows[store.window];
        let (low, high) =
            (store.strobes.trailing_zeros() as usize, 64 - store.strobes.leading_zeros() as usize);
        let start = store.word + low as u64 - *address;
        let target = &mut bytes[start as usize..][..high - low];
        if store.strobes.count_ones() as usize == high - low {
            target.copy_from_slice(&store.data[low..high]);
        } else {
            (low..high)
                .filter(|lane| store.strobes >> lane & 1 == 1)
                .for_each(|lane| target[lane - low] = store.data[lane]);
        }
        if let Some(log) = &mut self.log {
            log.push(Written {
                window: store.window,
                range: start..start + (high - low) as u64,
                port,
                cycle: store.cycle,
            });
        }
    }

    /// `other` is another run of the same job.
    pub fn difference(&self, other: &Self) -> Option<Difference> {
        self.buffers.iter().find_map(|buffer| {
            let [ours, theirs] = [self, other].map(|it| &it.windows[buffer.window].bytes);
            let mut places = buffer.offset..buffer.offset + buffer.result;
            let at = places.find(|&at| ours[at as usize] != theirs[at as usize])?;
            let is_there = |it: &&Written| it.window == buffer.window && it.range.contains(&at);
            let writer = self.log.iter().flatten().rfind(is_there).map(|it| (it.port, it.cycle));
            Some(Difference { name: buffer.name.clone(), offset: at - buffer.offset, writer })
        })
    }
}
