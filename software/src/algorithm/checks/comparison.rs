//! The differences that a comparison of two strings must see.
//!
//! Hardware compares word by word, and gathers the results. So it can skip a word, lack a bit lane,
//! or gather with an XOR or a sum in which two differences cancel. The width of its words is unknown.
//! Bits are numbered from the lowest of the first byte.

use std::collections::BTreeSet;
use std::ops::Range;

use pqcha_runtime::{Bytes, Part};

use super::check::{Aim, Place, Unit};

/// The usual widths of a word, in bits.
const WIDTHS: [usize; 7] = [8, 16, 32, 64, 128, 256, 512];

/// The widest of them.
const WIDEST: usize = 512;

/// Coefficients that are this far apart share a lane of any datapath that takes up to 16 at once.
const COEFFICIENT_LANES: usize = 16;

/// A count of the bytes that differ, kept in a byte, is 0 again after this many.
const BYTES_THAT_OVERFLOW_A_COUNT: usize = 256;

const CANCELLING: &str = "it sees each lone difference, so differences seem to cancel: \
                          a comparison must gather them with OR, not with XOR or a sum";

/// Returns `bytes` with one bit flipped.
pub fn flipped(bytes: &[u8], bit: usize) -> Bytes {
    let mut bytes = Bytes::from(bytes);
    bytes[bit / 8] ^= 1 << (bit % 8);
    bytes
}

/// A string that a PE computes, and compares with one that it is given.
pub struct Comparison<'a> {
    /// What the comparison is called, such as "the comparison of the tag".
    pub name: &'static str,
    /// The right string.
    pub value: &'a [u8],
    /// Its parts, if it has several.
    pub parts: Vec<Part>,
    /// Every bit lane of a word of this width gets a difference. Of wider words, the outermost do.
    pub lanes: usize,
    /// Every byte and every lane of the widest word gets a difference. Otherwise every 32 bits do.
    pub is_thorough: bool,
}

/// One way in which the given string differs from the right one.
pub struct Alteration {
    /// Words that fit after "is wrong", such as "only in bit 3 of byte 7".
    pub description: String,
    /// The string with the difference.
    pub value: Bytes,
    /// What it says about a PE if that does not see the difference.
    pub aim: Aim,
}

impl Comparison<'_> {
    /// Lists the lone differences, and then those that can cancel.
    pub fn alterations(&self) -> Vec<Alteration> {
        let lone = self.lone_bits().into_iter().map(|bit| self.lone_alteration(bit));
        lone.chain(self.cancelling_alterations()).collect()
    }

    fn bits(&self) -> usize {
        8 * self.value.len()
    }

    fn lone_bits(&self) -> BTreeSet<usize> {
        let mut bits = self.bits_in_every_word_and_lane();
        // A loop that is one step short misses an end, and a range that is one bit short a corner.
        for part in &self.parts {
            bits.extend([8 * part.bytes.start, 8 * part.bytes.end - 1]);
        }
        bits.extend(corners(0..self.bits()));
        for width in WIDTHS.into_iter().filter(|&width| width <= self.bits()) {
            for lane in corners(0..width) {
                cover_lane(&mut bits, 0..self.bits(), width, lane);
            }
        }
        for part in &self.parts {
            let Some(width) = part.coefficient_bits else { continue };
            for lane in 0..width {
                cover_lane(&mut bits, 8 * part.bytes.start..8 * part.bytes.end, width, lane);
            }
        }
        bits
    }

    /// Picks few bits that between them lie in every word and in every lane.
    ///
    /// Think of the string as rows of `lanes` bits, and of each row as a few words. Going down a
    /// column of words, each word gives the bit after that of the word above it.
    fn bits_in_every_word_and_lane(&self) -> BTreeSet<usize> {
        let (word_bits, lanes) = if self.is_thorough { (8, WIDEST) } else { (32, self.lanes) };
        let mut bits = BTreeSet::new();
        for (column, first_word) in (0..lanes.min(self.bits())).step_by(word_bits).enumerate() {
            let words: Vec<usize> = (first_word..self.bits()).step_by(lanes).collect();
            for row in 0..words.len().max(word_bits) {
                // Each column starts at another bit, so that one lane is not one stretch of words.
                bits.insert(words[row % words.len()] + (row + 5 * column) % word_bits);
            }
        }
        bits
    }

    fn lone_alteration(&self, bit: usize) -> Alteration {
        let place = Place { series: self.name, unit: Unit::Bit, index: bit, value: None };
        Alteration {
            description: format!("only in {}", self.describe(bit)),
            value: flipped(self.value, bit),
            aim: Aim { suspicion: None, place: Some(place) },
        }
    }

    /// Names `bit` by its byte, by its 64-bit word, and by its coefficient if it is in one.
    fn describe(&self, bit: usize) -> String {
        let in_word = format!("bit {} of 64-bit word {}", bit % 64, bit / 64);
        let mut words = format!("{}, which is {in_word}", in_byte(bit));
        if let Some(part) = self.parts.iter().find(|part| part.bytes.contains(&(bit / 8)))
            && let Some(width) = part.coefficient_bits
        {
            let offset = bit - 8 * part.bytes.start;
            let (coefficient, lane) = (offset / width, offset % width);
            words += &format!(" and bit {lane} of coefficient {coefficient} of {}", part.name);
        }
        words
    }

    fn cancelling_alterations(&self) -> Vec<Alteration> {
        let mut alterations = Vec::new();
        let mut add = |description: String, bits: &mut dyn Iterator<Item = usize>| {
            let mut value = Bytes::from(self.value);
            bits.for_each(|bit| value[bit / 8] ^= 1 << (bit % 8));
            let aim = Aim { suspicion: Some(CANCELLING), place: None };
            alterations.push(Alteration { description, value, aim });
        };
        for pair @ [first, second] in self.cancelling_pairs() {
            let description = format!("only in {} and {}", in_byte(first), in_byte(second));
            add(description, &mut pair.into_iter());
        }
        add("in every bit".into(), &mut (0..self.bits()));
        if self.value.len() >= BYTES_THAT_OVERFLOW_A_COUNT {
            let mut bits = (0..BYTES_THAT_OVERFLOW_A_COUNT).map(|byte| 8 * byte);
            add(format!("in {BYTES_THAT_OVERFLOW_A_COUNT} bytes"), &mut bits);
        }
        alterations
    }

    fn cancelling_pairs(&self) -> Vec<[usize; 2]> {
        let widths: Vec<_> = WIDTHS.into_iter().filter(|width| 2 * width <= self.bits()).collect();
        let mut pairs = Vec::new();
        for &distance in [1].iter().chain(&widths) {
            pairs.push(self.opposite_pair(0..self.bits(), distance));
        }
        // The top bits of two words add up to 0, and the top lane of the widest word is that of all.
        // In a big-endian word, it lies in the first byte.
        if let Some(&widest) = widths.last() {
            pairs.push([widest - 1, 2 * widest - 1]);
            pairs.push([7, widest + 7]);
        }
        let mut seen_widths = BTreeSet::new();
        for part in &self.parts {
            let Some(width) = part.coefficient_bits.filter(|&width| seen_widths.insert(width))
            else {
                continue;
            };
            let bits = 8 * part.bytes.start..8 * part.bytes.end;
            let top_bit = bits.start + width - 1;
            pairs.push(self.opposite_pair(bits.clone(), width));
            pairs.push(self.opposite_pair(bits, COEFFICIENT_LANES * width));
            pairs.push([top_bit, top_bit + COEFFICIENT_LANES * width]);
        }
        pairs
    }

    /// Finds two bits of `range` in the same lane of the two halves of a word of 2 `distance` bits.
    /// One is set and the other is clear, so flipping both keeps the halves' XOR and their sum. If
    /// there are no such two, it returns the first two in one lane.
    fn opposite_pair(&self, range: Range<usize>, distance: usize) -> [usize; 2] {
        let is_set = |bit: usize| self.value[bit / 8] >> (bit % 8) & 1 == 1;
        let is_in_lower_half = |bit: usize| ((bit - range.start) / distance).is_multiple_of(2);
        let mut candidates = range.start..range.end - distance;
        let first = candidates
            .find(|&bit| is_in_lower_half(bit) && is_set(bit) != is_set(bit + distance))
            .unwrap_or(range.start);
        [first, first + distance]
    }
}

/// Returns the lowest and the highest bit of a word, for both orders of its bytes.
fn corners(word: Range<usize>) -> [usize; 4] {
    [word.start, word.start + 7, word.end - 8, word.end - 1]
}

/// Adds a bit in `lane` of the words of `width` bits that fill `range`, unless `bits` has one.
fn cover_lane(bits: &mut BTreeSet<usize>, range: Range<usize>, width: usize, lane: usize) {
    let start = range.start;
    if !bits.range(range).any(|bit| (bit - start) % width == lane) {
        bits.insert(start + lane);
    }
}

fn in_byte(bit: usize) -> String {
    format!("bit {} of byte {}", bit % 8, bit / 8)
}

#[cfg(test)]
mod tests {
    use pqcha_runtime::Scheme;

    use super::*;
    use crate::Seeded;

    fn ciphertext(scheme: Scheme) -> Vec<u8> {
        Seeded::new(1, "ciphertext").bytes(scheme.output_bytes())
    }

    fn alterations(scheme: Scheme, is_thorough: bool) -> Vec<Alteration> {
        let parts = scheme.shape().output.list();
        Comparison { name: "", value: &ciphertext(scheme), parts, lanes: 256, is_thorough }
            .alterations()
    }

    /// Lists the differences of one bit, by looking at the altered values.
    fn lone_bits(scheme: Scheme, is_thorough: bool) -> Vec<usize> {
        let right = ciphertext(scheme);
        let differing = |altered: &[u8]| -> Vec<usize> {
            let differs = |bit: &usize| (right[bit / 8] ^ altered[bit / 8]) >> (bit % 8) & 1 == 1;
            (0..8 * right.len()).filter(differs).collect()
        };
        let all = alterations(scheme, is_thorough);
        all.iter()
            .map(|altered| differing(&altered.value))
            .filter(|bits| bits.len() == 1)
            .flatten()
            .collect()
    }

    #[test]
    fn a_lone_difference_lies_in_every_word_and_every_lane() {
        for scheme in [Scheme::MlKem512, Scheme::MlKem768, Scheme::MlKem1024] {
            for (is_thorough, word_bits, lanes) in [(false, 32, 256), (true, 8, 512)] {
                let bits = lone_bits(scheme, is_thorough);
                let words: BTreeSet<_> = bits.iter().map(|bit| bit / word_bits).collect();
                assert_eq!(words.len(), 8 * scheme.output_bytes() / word_bits, "{scheme}");
                let seen_lanes: BTreeSet<_> = bits.iter().map(|bit| bit % lanes).collect();
                assert_eq!(seen_lanes.len(), lanes, "{scheme}");
            }
        }
    }

    #[test]
    fn some_difference_cancels_in_the_xor_and_in_the_sums_of_words_of_every_width() {
        let right = ciphertext(Scheme::MlKem768);
        let all = alterations(Scheme::MlKem768, false);
        for bytes in [1, 2, 4, 8, 16] {
            for is_big_endian in [false, true] {
                let number = |word: &[u8]| {
                    let push = |number: u128, byte: &u8| number << 8 | u128::from(*byte);
                    if is_big_endian {
                        word.iter().fold(0, push)
                    } else {
                        word.iter().rfold(0, push)
                    }
                };
                let gatherings: [fn(u128, u128, u128) -> u128; 3] = [
                    |so_far, ours, theirs| so_far ^ ours ^ theirs,
                    |so_far, ours, theirs| so_far.wrapping_add(ours ^ theirs),
                    |so_far, ours, theirs| so_far.wrapping_add(ours.wrapping_sub(theirs)),
                ];
                for gather in gatherings {
                    let is_fooled = |altered: &Alteration| {
                        let words = right.chunks(bytes).zip(altered.value.chunks(bytes));
                        let gathered = words.fold(0, |so_far, (ours, theirs)| {
                            gather(so_far, number(ours), number(theirs))
                        });
                        *altered.value != *right && gathered << (128 - 8 * bytes) == 0
                    };
                    assert!(all.iter().any(is_fooled), "words of {bytes} bytes");
                }
            }
        }
    }
}
