//! Guard bytes: a known pattern that lies around every buffer, and inside every output, before the
//! PE starts. What is left of the pattern afterwards shows where the PE has written.
//!
//! A *block* is a stretch of device memory with one or more buffers in it, as `batch` lays them out.
//! An *image* is the host's copy of that memory.

use std::ops::Range;

use crate::Misconduct;

/// The number of guard bytes on each side of a block. It is a multiple of every bus width, so the
/// block keeps its alignment.
pub(super) const GUARD_BYTES: usize = 64;

/// An output counts as unwritten if it ends in this many bytes of the pattern. Fewer bytes could
/// equal the pattern by chance.
const MIN_UNWRITTEN_BYTES: usize = 8;

/// The pattern repeats after this many bytes. It is a prime, and below 255.
const PATTERN_PERIOD: usize = 251;

/// The difference between neighbouring bytes of the pattern, modulo the period.
const PATTERN_STEP: usize = 149;

/// Returns the pattern's byte at `index`. It differs from its neighbours, and is never 0x00 or 0xFF,
/// which are the likeliest stray values.
fn pattern(index: usize) -> u8 {
    1 + ((index + 1) * PATTERN_STEP % PATTERN_PERIOD) as u8
}

/// Fills all of `image` with the pattern.
pub(super) fn prefill(image: &mut [u8]) {
    for (index, byte) in image.iter_mut().enumerate() {
        *byte = pattern(index);
    }
}

/// What the PE was allowed to do to one buffer, and what it had to do.
pub(super) struct Rules<'a> {
    /// The part of the image that is checked.
    pub checked: Range<usize>,
    /// Where the buffer starts in the image.
    pub buffer_start: usize,
    /// What the buffer held before the start. It is empty for an output.
    pub input: &'a [u8],
    /// How many bytes from the buffer's start the PE may have changed.
    pub may_write: usize,
    /// How many bytes from the buffer's start the PE must have written.
    pub must_write: usize,
}

/// A rule that the PE has broken.
pub(super) struct Violation {
    pub misconduct: Misconduct,
    /// The wrong byte that was found, counted from the buffer's start. It is negative before the buffer.
    pub offset: i64,
}

/// Returns the first violation of `rules` in an `image` that has come back from the card.
pub(super) fn find_violation(image: &[u8], rules: &Rules<'_>) -> Option<Violation> {
    let start = rules.buffer_start;
    let is_overwritten = |&index: &usize| image[index] != pattern(index);

    let end = start + rules.may_write.max(rules.input.len());
    let after_buffer = end..rules.checked.end;
    let before_buffer = rules.checked.start..start;
    // A write past the end is the usual fault, so that side is named if both have been written.
    if let Some(index) = after_buffer.chain(before_buffer).find(is_overwritten) {
        let offset = index as i64 - start as i64;
        return Some(Violation { misconduct: Misconduct::Overrun, offset });
    }

    for offset in rules.may_write..rules.input.len() {
        if image[start + offset] != rules.input[offset] {
            return Some(Violation { misconduct: Misconduct::ChangedInput, offset: offset as i64 });
        }
    }

    let written_bytes = match (start..start + rules.must_write).rfind(is_overwritten) {
        Some(last_written) => last_written + 1 - start,
        None => 0,
    };
    if rules.must_write - written_bytes >= MIN_UNWRITTEN_BYTES {
        return Some(Violation { misconduct: Misconduct::Unwritten, offset: written_bytes as i64 });
    }
    None
}
