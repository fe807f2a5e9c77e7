//! Checks the core's reads and writes against the job's buffers, and carries them out.
//!
//! A check returns the index of the window that the access lies in. Its error says where the bytes
//! lie instead, in words that follow "it reads" or "it writes".

use std::ops::Range;

use zeroize::Zeroizing;

use super::difference::LoggedWrite;
use super::{Buffer, Buffers, PAGE_BYTES};
use crate::card::Memory;
use crate::ports::MAX_BUS_BYTES;

/// A stray access is described by the nearest buffer if it is closer to that than this many bytes.
const NEAR_BYTES: u64 = PAGE_BYTES / 2;

/// The bytes of one write beat. They stay in one place while the beat moves through queues, so that no copy
/// escapes the wipe.
pub(in crate::simulation) type BeatData = Box<Zeroizing<[u8; MAX_BUS_BYTES]>>;

/// One write beat that has been checked, and has yet to reach the memory.
pub(in crate::simulation) struct Store {
    /// The index of the window that it lies in.
    pub window: usize,
    /// The address of byte lane 0.
    pub word_address: u64,
    /// One bit for each byte lane that is written. At least one is set.
    pub strobes: u64,
    pub data: BeatData,
    /// The cycle in which the core sent it, counted from power-up.
    pub cycle: u64,
}

impl Store {
    /// Writes each run of strobed bytes. It leaves the bytes between them, which may be another job's.
    fn write_to(&self, memory: &Memory) {
        let mut lane = 0;
        while lane < MAX_BUS_BYTES && self.strobes >> lane != 0 {
            lane += (self.strobes >> lane).trailing_zeros() as usize;
            let length = (self.strobes >> lane).trailing_ones() as usize;
            // The beat has been checked to lie in the memory, so this cannot fail.
            let _ = memory.write(self.word_address + lane as u64, &self.data[lane..][..length]);
            lane += length;
        }
    }
}

/// Returns the byte lanes from the lowest to the highest one that has its strobe set.
#[inline]
pub(in crate::simulation) fn strobed_lanes(strobes: u64) -> Range<usize> {
    strobes.trailing_zeros() as usize..(u64::BITS - strobes.leading_zeros()) as usize
}

/// Checks an access of a job that works on all of `memory`. Such a job has no windows, so the index
/// in the result means nothing.
fn check_in_memory(memory: &Memory, bytes: Range<u64>) -> Result<usize, String> {
    let length = (bytes.end - bytes.start) as usize;
    match memory.range(bytes.start, length) {
        Ok(_) => Ok(0),
        Err(_) => Err(format!("{length} bytes at {:#x}, beyond device memory", bytes.start)),
    }
}

impl Buffers {
    /// Checks a read burst by the bytes of its lowest and its highest beat. Every beat must carry at
    /// least one byte of the same buffer.
    pub fn check_read(&self, lowest: Range<u64>, highest: Range<u64>) -> Result<usize, String> {
        let all_bytes = lowest.start..highest.end;
        if let Some(memory) = &self.whole_memory {
            return check_in_memory(memory, all_bytes);
        }
        // Packed buffers lie so close that the overread of one covers the next. So a buffer that
        // holds the burst without an overread goes first.
        for overread in [0, self.overread] {
            for buffer in &self.buffers {
                let start = self.address_of(buffer);
                let end = start + buffer.readable + overread;
                if lowest.end > start && highest.start < end {
                    return Ok(buffer.window);
                }
            }
        }
        Err(self.describe_stray(all_bytes, |buffer| buffer.readable))
    }

    /// Checks that the core may write all of `bytes`.
    #[inline]
    pub fn check_write(&self, bytes: Range<u64>) -> Result<usize, String> {
        if let Some(memory) = &self.whole_memory {
            return check_in_memory(memory, bytes);
        }
        for buffer in &self.buffers {
            let start = self.address_of(buffer);
            if bytes.start >= start && bytes.end <= start + buffer.writable {
                return Ok(buffer.window);
            }
        }
        Err(self.describe_stray(bytes, |buffer| buffer.writable))
    }

    /// Says where `bytes` lie, seen from the nearest buffer. `allowed_bytes` gives the size of a
    /// buffer for this kind of access.
    #[cold]
    fn describe_stray(&self, bytes: Range<u64>, allowed_bytes: fn(&Buffer) -> u64) -> String {
        let nearest = self.buffers.iter().min_by_key(|buffer| self.distance(buffer, bytes.start));
        let buffer = match nearest {
            Some(buffer) if self.distance(buffer, bytes.start) < NEAR_BYTES => buffer,
            _ => {
                let length = bytes.end - bytes.start;
                let address = bytes.start;
                let meant = self.meant_address(address).unwrap_or_default();
                return format!(
                    "{length} bytes at {address:#x}, far from every buffer of the job{meant}"
                );
            }
        };
        let start = self.address_of(buffer);
        let first = bytes.start.wrapping_sub(start) as i64;
        let last = (bytes.end - 1).wrapping_sub(start) as i64;
        let limit = match allowed_bytes(buffer) {
            0 if buffer.readable > 0 => "is an input".into(),
            size => format!("has {size}"),
        };
        format!("bytes {first} to {last} of `{}`, which {limit}", buffer.name)
    }

    /// Looks for the byte of a buffer that `address` would be, but for upper bits that are lost or one
    /// stretch of bits that is wrong. The words go on from "far from every buffer".
    fn meant_address(&self, address: u64) -> Option<String> {
        for right_bits in (PAGE_BYTES.ilog2()..u64::BITS).rev() {
            for buffer in &self.buffers {
                let offset = address.wrapping_sub(self.address_of(buffer)) % (1 << right_bits);
                if offset >= buffer.readable {
                    continue;
                }
                let meant = self.address_of(buffer) + offset;
                let wrong = meant ^ address;
                let lowest = wrong.trailing_zeros();
                let highest = wrong.checked_ilog2()?;
                let how = if address >> right_bits == 0 {
                    format!("cut to its low {lowest} bits")
                } else if lowest == highest {
                    format!("with bit {lowest} wrong")
                } else if wrong.count_ones() == highest - lowest + 1 {
                    format!("with bits {lowest} to {highest} wrong")
                } else {
                    continue;
                };
                let name = &buffer.name;
                return Some(format!(
                    ": that is {meant:#x}, the address of byte {offset} of `{name}`, {how}"
                ));
            }
        }
        None
    }

    /// Counts the bytes between `address` and the nearer end of `buffer`. Inside it, that is 0.
    fn distance(&self, buffer: &Buffer, address: u64) -> u64 {
        let start = self.address_of(buffer);
        let below = start.saturating_sub(address);
        let above = address.saturating_sub(start + buffer.readable);
        below.max(above)
    }

    /// Passes the `length` bytes at `word_address` to `deliver`. Bytes outside `window` read as the
    /// filler, and so do all bytes if there is no window.
    #[inline]
    pub fn read(
        &self,
        window: Option<usize>,
        word_address: u64,
        length: usize,
        deliver: impl FnOnce(&[u8]),
    ) {
        if let Some(window) = window.and_then(|index| self.windows.get(index)) {
            let offset = word_address.wrapping_sub(window.address) as usize;
            if let Some(bytes) = window.bytes.get(offset..offset.saturating_add(length)) {
                return deliver(bytes);
            }
        }
        deliver(&self.assemble_word(window, word_address, length));
    }

    /// Reads a word that no window holds completely.
    fn assemble_word(
        &self,
        window: Option<usize>,
        word_address: u64,
        length: usize,
    ) -> [u8; MAX_BUS_BYTES] {
        let mut word = [self.filler; MAX_BUS_BYTES];
        if let Some(memory) = &self.whole_memory {
            // The burst has been checked to lie in the memory, so this cannot fail.
            let _ = memory.read(word_address, &mut word[..length]);
        } else if let Some(window) = window.and_then(|index| self.windows.get(index)) {
            // The word may begin below the window, so the offset may wrap.
            let offset = word_address.wrapping_sub(window.address) as usize;
            for (lane, byte) in word[..length].iter_mut().enumerate() {
                if let Some(&stored) = window.bytes.get(offset.wrapping_add(lane)) {
                    *byte = stored;
                }
            }
        }
        word
    }

    /// Carries out `store`. `writer` is the index of its master among those that write.
    #[inline]
    pub fn write(&mut self, store: &Store, writer: usize) {
        if let Some(memory) = &self.whole_memory {
            return store.write_to(memory);
        }
        let window = &mut self.windows[store.window];
        let lanes = strobed_lanes(store.strobes);
        let offset = (store.word_address + lanes.start as u64 - window.address) as usize;
        let range = offset..offset + lanes.len();

        let target = &mut window.bytes[range.clone()];
        let has_no_gaps = store.strobes.count_ones() as usize == lanes.len();
        if has_no_gaps {
            target.copy_from_slice(&store.data[lanes]);
        } else {
            for (byte, lane) in target.iter_mut().zip(lanes) {
                if store.strobes >> lane & 1 == 1 {
                    *byte = store.data[lane];
                }
            }
        }
        if let Some(log) = &mut self.write_log {
            log.push(LoggedWrite { window: store.window, range, writer, cycle: store.cycle });
        }
    }
}
