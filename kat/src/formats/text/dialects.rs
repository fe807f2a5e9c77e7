//! The table of the layouts that a text record can have, and which of them a record has.

use std::cmp::Reverse;

use super::layout::Layout;
use super::{botan, explicit, nist};
use crate::formats::entry::Entry;

/// Where a record has the fields of several layouts, the earlier one wins.
const LAYOUTS: [&Layout; 7] = [
    &explicit::KEM,
    &explicit::KEM_WITH_M,
    &explicit::DSA,
    &botan::KEM,
    &botan::DSA,
    &nist::KEM,
    &nist::DSA,
];

/// A `pk` of more hex digits than this is a key, and not the digest of one.
const LONGEST_DIGEST_DIGITS: usize = 200;

/// Returns `key` in lower case, if some layout has it.
pub(super) fn known_key(key: &str) -> Option<&'static str> {
    let mut keys = LAYOUTS.iter().flat_map(|layout| layout.keys());
    keys.find(|known| known.eq_ignore_ascii_case(key))
}

/// Returns the key of `line`, if it is a known one and has a number or hex as its value.
pub(crate) fn key_of_value(line: &str) -> Option<&str> {
    let (key, value) = line.split_once(['=', ':'])?;
    let starts_with_digit = value.trim().starts_with(|first: char| first.is_ascii_hexdigit());
    known_key(key.trim()).filter(|_| starts_with_digit)
}

/// Returns the first layout whose required fields `entry` has. If there is none, it returns the one
/// that comes closest, so that an error names the field that is really missing.
pub(super) fn layout_of(entry: &Entry) -> &'static Layout {
    let distance = |layout: &&Layout| {
        let missing = layout.required.iter().filter(|key| !entry.has(key)).count();
        let present = layout.keys().filter(|key| entry.has(key)).count();
        (missing, Reverse(if missing == 0 { 0 } else { present }))
    };
    // Botan's files have the fields of other dialects, but their `pk` is a short digest.
    let has_whole_key = entry.text("pk").is_some_and(|pk| pk.len() > LONGEST_DIGEST_DIGITS);
    let is_possible = |layout: &&Layout| !(has_whole_key && layout.name == botan::KEM.name);
    LAYOUTS.into_iter().filter(is_possible).min_by_key(distance).unwrap_or(&nist::KEM)
}
