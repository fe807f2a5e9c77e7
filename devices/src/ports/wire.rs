//! Some bits of one of a core's ports.

use super::pins::{MAX_BUS_BYTES, Pin, Pins};
use super::port::Word;

/// A range of bits of one pin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wire {
    pub pin: Pin,
    pub lowest_bit: u32,
    pub bits: u32,
    /// Its bits are active low. [`set`](Self::set) and [`get`](Self::get) hide that.
    pub is_inverted: bool,
}

impl Wire {
    pub fn whole(pin: Pin, bits: u32) -> Self {
        Self { pin, lowest_bit: 0, bits, is_inverted: false }
    }

    /// Reads its lowest 64 bits.
    #[inline]
    pub fn get(self, pins: &Pins) -> u64 {
        let bits = self.bits.min(u64::BITS);
        let value = if self.lowest_bit == 0 {
            pins.get(self.pin) & (u64::MAX >> (u64::BITS - bits))
        } else {
            let mut bytes = [0; 8];
            Self { bits, ..self }.read_into(pins, &mut bytes);
            u64::from_le_bytes(bytes)
        };
        value ^ self.inversion()
    }

    #[inline]
    fn inversion(self) -> u64 {
        if self.is_inverted { u64::MAX >> u64::BITS.saturating_sub(self.bits) } else { 0 }
    }

    #[inline]
    pub fn is_high(self, pins: &Pins) -> bool {
        self.get(pins) != 0
    }

    /// Sets its lowest 64 bits, and drops the bits of `value` that it has no room for.
    #[inline]
    pub fn set(self, pins: &mut Pins, value: u64) {
        let value = value ^ self.inversion();
        if self.bits == pins.bits(self.pin) {
            pins.set(self.pin, value);
        } else {
            self.write(pins, &value.to_le_bytes());
        }
    }

    #[inline]
    pub fn drive(self, pins: &mut Pins, level: bool) {
        self.set(pins, level.into());
    }

    /// Copies as many of its bits as `bytes` has room for.
    pub fn read_into(self, pins: &Pins, bytes: &mut [u8]) {
        let count = (self.bits as usize).min(8 * bytes.len());
        copy_bits(pins.bytes(self.pin), self.lowest_bit as usize, bytes, 0, count);
    }

    pub fn read_word(self, pins: &Pins) -> Word {
        let mut word = [0; MAX_BUS_BYTES];
        self.read_into(pins, &mut word);
        word
    }

    /// Sets as many of its bits as `bytes` has.
    pub fn write(self, pins: &mut Pins, bytes: &[u8]) {
        let count = (self.bits as usize).min(8 * bytes.len());
        copy_bits(bytes, 0, pins.bytes_mut(self.pin), self.lowest_bit as usize, count);
    }

    /// Returns the `bits` bits that begin at its byte `lane`.
    pub fn lanes(self, lane: u32, bits: u32) -> Self {
        Self { lowest_bit: self.lowest_bit + 8 * lane, bits, ..self }
    }
}

/// Copies `count` bits. Positions count from the lowest bit of the first byte.
pub(crate) fn copy_bits(from: &[u8], from_bit: usize, to: &mut [u8], to_bit: usize, count: usize) {
    let is_aligned = from_bit.is_multiple_of(8) && to_bit.is_multiple_of(8);
    let whole_bytes = if is_aligned { count / 8 } else { 0 };
    to[to_bit / 8..][..whole_bytes].copy_from_slice(&from[from_bit / 8..][..whole_bytes]);
    for bit in 8 * whole_bytes..count {
        let source = from_bit + bit;
        let target = to_bit + bit;
        let level = (from[source / 8] >> (source % 8)) & 1;
        to[target / 8] = (to[target / 8] & !(1 << (target % 8))) | (level << (target % 8));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn bits_are_copied_as_by_a_shift_and_a_mask(
            from: u128, to: u128, from_bit in 0..64usize, to_bit in 0..64usize, count in 0..=64usize,
        ) {
            let mut bytes = to.to_le_bytes();
            copy_bits(&from.to_le_bytes(), from_bit, &mut bytes, to_bit, count);
            let mask = (1u128 << count) - 1;
            let expected = (to & !(mask << to_bit)) | (((from >> from_bit) & mask) << to_bit);
            prop_assert_eq!(u128::from_le_bytes(bytes), expected);
        }
    }
}
