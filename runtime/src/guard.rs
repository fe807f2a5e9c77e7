//! Guard bytes: a known pattern around every buffer, and inside every output before the PE runs.

use std::ops::Range;

use crate::{Bytes, Misconduct};

/// Bytes on each side. A multiple of every bus width, so the buffer keeps its alignment.
pub(crate) const WIDTH: usize = 64;

/// A shorter output could equal the pattern by chance.
const SHORTEST_UNWRITTEN: usize = 8;

/// The pattern at `index`. It is never 0x00 or 0xFF, the likeliest stray values, and neighbours differ.
fn pattern(index: usize) -> u8 {
    1 + ((index + 1) * 149 % 251) as u8
}

/// What is copied in: guard, `data`, the pattern up to `room`, guard.
pub(crate) fn image(data: &[u8], room: usize) -> Bytes {
    let mut image = Bytes::from((0..room + 2 * WIDTH).map(pattern).collect::<Vec<_>>());
    image[WIDTH..WIDTH + data.len()].copy_from_slice(data);
    image
}

/// What the PE was allowed to do to a buffer, and what it had to do.
pub(crate) struct Rules<'a> {
    /// What an input held; empty for an output.
    pub data: &'a [u8],
    /// It may have changed this many bytes from the buffer's start.
    pub may_write: usize,
    /// It must have written this many.
    pub must_write: usize,
}

/// The first breach of `rules` in `after`, the image as it came back, and its offset in the buffer.
pub(crate) fn inspect(after: &[u8], rules: &Rules<'_>) -> Option<(Misconduct, i64)> {
    let changed = |mut range: Range<usize>| range.find(|&index| after[index] != pattern(index));
    let kept = rules.may_write.max(rules.data.len());
    if let Some(index) = changed(WIDTH + kept..after.len()).or_else(|| changed(0..WIDTH)) {
        return Some((Misconduct::Overrun, index as i64 - WIDTH as i64));
    }
    let altered = |&index: &usize| after[WIDTH + index] != rules.data[index];
    if let Some(index) = (rules.may_write..rules.data.len()).find(altered) {
        return Some((Misconduct::ChangedInput, index as i64));
    }
    let written = (0..rules.must_write).rfind(|&i| after[WIDTH + i] != pattern(WIDTH + i));
    let untouched_from = written.map_or(0, |last| last + 1);
    (rules.must_write - untouched_from >= SHORTEST_UNWRITTEN)
        .then_some((Misconduct::Unwritten, untouched_from as i64))
}
