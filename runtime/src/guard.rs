//! Guard bytes: a known pattern around every buffer, and inside every output before the PE runs.

use std::ops::Range;

use crate::Misconduct;

/// Bytes on each side. A multiple of every bus width, so the buffer keeps its alignment.
pub(crate) const WIDTH: usize = 64;

/// A shorter output could equal the pattern by chance.
const SHORTEST_UNWRITTEN: usize = 8;

/// The pattern at `index`. It is never 0x00 or 0xFF, the likeliest stray values, and neighbours differ.
fn pattern(index: usize) -> u8 {
    1 + ((index + 1) * 149 % 251) as u8
}

pub(crate) fn prefill(image: &mut [u8]) {
    image.iter_mut().enumerate().for_each(|(index, byte)| *byte = pattern(index));
}

/// What the PE was allowed to do to a buffer, and what it had to do.
pub(crate) struct Rules<'a> {
    /// The part of the image that is looked at.
    pub around: Range<usize>,
    /// Where the buffer starts in the image.
    pub at: usize,
    /// What an input held; empty for an output.
    pub data: &'a [u8],
    /// It may have changed this many bytes from the buffer's start.
    pub may_write: usize,
    /// It must have written this many.
    pub must_write: usize,
}

/// The first breach of `rules` in `after`, the image as it came back, and its offset in the buffer.
pub(crate) fn inspect(after: &[u8], rules: &Rules<'_>) -> Option<(Misconduct, i64)> {
    let (at, Range { start, end }) = (rules.at, rules.around.clone());
    let changed = |mut range: Range<usize>| range.find(|&index| after[index] != pattern(index));
    let kept = rules.may_write.max(rules.data.len());
    if let Some(index) = changed(at + kept..end).or_else(|| changed(start..at)) {
        return Some((Misconduct::Overrun, index as i64 - at as i64));
    }
    let altered = |&index: &usize| after[at + index] != rules.data[index];
    if let Some(index) = (rules.may_write..rules.data.len()).find(altered) {
        return Some((Misconduct::ChangedInput, index as i64));
    }
    let written = (0..rules.must_write).rfind(|&i| after[at + i] != pattern(at + i));
    let untouched_from = written.map_or(0, |last| last + 1);
    (rules.must_write - untouched_from >= SHORTEST_UNWRITTEN)
        .then_some((Misconduct::Unwritten, untouched_from as i64))
}
