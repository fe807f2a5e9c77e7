//! The addresses of a burst's beats, and AXI4's rules for a burst (ARM IHI 0022, A3.4).

use std::ops::Range;

use crate::simulation::buffers::PAGE_BYTES;

const MAX_BEATS: u64 = 256;
const MAX_FIXED_BEATS: u64 = 16;
const WRAP_BEATS: [u64; 4] = [2, 4, 8, 16];

/// A burst must start at or below this address, so that no address of a beat can overflow.
const HIGHEST_START: u64 = u64::MAX - (1 << 16);

/// The values of AxBURST.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BurstType {
    Fixed = 0,
    Incr = 1,
    Wrap = 2,
    Reserved = 3,
}

impl BurstType {
    /// Reads the two bits of AxBURST.
    pub fn decode(signal: u64) -> Self {
        match signal & 0b11 {
            0 => Self::Fixed,
            1 => Self::Incr,
            2 => Self::Wrap,
            _ => Self::Reserved,
        }
    }
}

/// What a master asks for in one transfer on AR or AW.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Burst {
    pub id: u64,
    pub address: u64,
    pub beats: u64,
    /// The bytes of one beat, which are a power of two.
    pub beat_bytes: u64,
    pub kind: BurstType,
}

/// Rounds `address` down to a multiple of `bytes`, which is a power of two.
#[inline]
pub(super) fn align_down(address: u64, bytes: u64) -> u64 {
    address & !(bytes - 1)
}

impl Burst {
    /// Returns the addresses of the bytes that beat `index` carries. A beat that starts at the
    /// burst's own address may be unaligned, and then carries fewer bytes.
    #[inline]
    pub fn beat(&self, index: u64) -> Range<u64> {
        let incremented = align_down(self.address, self.beat_bytes) + index * self.beat_bytes;
        let start = match self.kind {
            BurstType::Incr if index > 0 => incremented,
            BurstType::Wrap => self.wrap_boundary() | (incremented & (self.total_bytes() - 1)),
            _ => self.address,
        };
        start..align_down(start, self.beat_bytes) + self.beat_bytes
    }

    /// Returns the bytes of the beat with the lowest address.
    pub fn lowest_beat(&self) -> Range<u64> {
        self.unwrapped().beat(0)
    }

    /// Returns the bytes of the beat with the highest address.
    pub fn highest_beat(&self) -> Range<u64> {
        self.unwrapped().beat(self.beats - 1)
    }

    /// Returns the burst that carries the same bytes in ascending order.
    fn unwrapped(&self) -> Self {
        match self.kind {
            BurstType::Wrap => Self { address: self.wrap_boundary(), ..*self },
            _ => *self,
        }
    }

    /// Returns the address to which a WRAP burst wraps.
    #[inline]
    fn wrap_boundary(&self) -> u64 {
        align_down(self.address, self.total_bytes())
    }

    #[inline]
    fn total_bytes(&self) -> u64 {
        self.beats * self.beat_bytes
    }

    /// Checks the burst for a bus of `bus_bytes` bytes. The error says why AXI4 forbids it, in words
    /// that follow "the burst".
    pub fn check(&self, bus_bytes: u64) -> Result<(), String> {
        if self.beat_bytes > bus_bytes {
            return Err(format!("has beats of {} bytes on a bus of {bus_bytes}", self.beat_bytes));
        }
        self.check_type()?;
        if self.beats > MAX_BEATS {
            return Err(format!("is longer than {MAX_BEATS} beats"));
        }
        if self.address > HIGHEST_START {
            return Err("is at the very end of the address space".into());
        }
        let last_byte = self.highest_beat().end - 1;
        if self.kind == BurstType::Incr && last_byte / PAGE_BYTES != self.address / PAGE_BYTES {
            return Err("crosses a 4 KiB boundary".into());
        }
        Ok(())
    }

    /// Checks the rules that hold for only one type of burst.
    fn check_type(&self) -> Result<(), &'static str> {
        match self.kind {
            BurstType::Fixed if self.beats > MAX_FIXED_BEATS => {
                Err("is FIXED, and longer than 16 beats")
            }
            BurstType::Wrap if !WRAP_BEATS.contains(&self.beats) => {
                Err("is WRAP, and not 2, 4, 8 or 16 beats long")
            }
            BurstType::Wrap if !self.address.is_multiple_of(self.beat_bytes) => {
                Err("is WRAP, and not aligned")
            }
            BurstType::Reserved => Err("has the reserved type 3"),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::BurstType::{Fixed, Incr, Reserved, Wrap};
    use super::*;

    const BUS_BYTES: u64 = 8;

    fn burst(kind: BurstType, address: u64, beats: u64, beat_bytes: u64) -> Burst {
        Burst { id: 0, address, beats, beat_bytes, kind }
    }

    fn all_beats(burst: Burst) -> Vec<Range<u64>> {
        (0..burst.beats).map(|index| burst.beat(index)).collect()
    }

    #[test]
    fn beats_have_the_addresses_of_the_specification() {
        assert_eq!(all_beats(burst(Incr, 7, 3, 4)), [7..8, 8..12, 12..16]);
        assert_eq!(all_beats(burst(Fixed, 5, 2, 4)), [5..8, 5..8]);

        let wrapping = burst(Wrap, 0x24, 4, 4);
        assert_eq!(all_beats(wrapping), [0x24..0x28, 0x28..0x2c, 0x2c..0x30, 0x20..0x24]);
        assert_eq!(wrapping.lowest_beat(), 0x20..0x24);
        assert_eq!(wrapping.highest_beat(), 0x2c..0x30);
    }

    #[test]
    fn a_burst_may_end_at_a_page_and_not_cross_one() {
        for legal in [
            burst(Incr, 0xf00, 32, 8),
            burst(Incr, 0xfff, 1, 8),
            burst(Fixed, 0xff8, 16, 8),
            burst(Wrap, 0xff8, 16, 8),
        ] {
            assert_eq!(legal.check(BUS_BYTES), Ok(()));
        }
        for illegal in [
            burst(Incr, 0xf00, 33, 8),
            burst(Incr, 0xfff, 2, 1),
            burst(Incr, 0, 1, 16),
            burst(Fixed, 0, 17, 8),
            burst(Wrap, 0, 3, 8),
            burst(Wrap, 4, 4, 8),
            burst(Reserved, 0, 1, 8),
            burst(Incr, u64::MAX, 2, 8),
        ] {
            assert!(illegal.check(BUS_BYTES).is_err());
        }
    }
}
