//! What the readers of CAVP's files share.

use pqcha_runtime::Bytes;

use crate::formats::entry::Entry;
use crate::limits;
use crate::problem::Problem;
use crate::record::Inexpressible;

/// Lists the keys of the lines in `start`, as far as `known` knows them.
pub(super) fn keys(start: &[u8], known: fn(&str) -> Option<&'static str>) -> Vec<&'static str> {
    let start = String::from_utf8_lossy(start);
    let pairs = start.lines().filter_map(|line| line.split_once('='));
    pairs.filter_map(|(key, _)| known(key.trim())).collect()
}

/// Returns the two sides of a line `[name = bits]`.
pub(super) fn setting(line: &str) -> Option<(&str, &str)> {
    let (name, bits) = line.trim().strip_prefix('[')?.strip_suffix(']')?.split_once('=')?;
    Some((name.trim(), bits.trim()))
}

/// Reads the field `key`, which must have `stated_bits` if the file states them.
pub(super) fn value(
    entry: &Entry,
    key: &str,
    stated_bits: Option<usize>,
) -> Result<Bytes, Problem> {
    match stated_bits {
        Some(bits) => entry.of_length(key, bits.div_ceil(8), || format!("{bits} bits are stated")),
        None => entry.up_to(key, limits::MESSAGE),
    }
}

/// Says why a record with a bit-oriented length is skipped.
pub(super) fn partial_byte() -> Inexpressible {
    Inexpressible::new("bit-oriented lengths", "a length is no whole number of bytes")
}
