//! The functions of FIPS 202, as a manifest names them. Each has the arguments `m`, `mlen`, `out` and,
//! if its output has no fixed length, `outlen`.

use crate::cores::name::plain;

/// Each name, and the bytes of its output if they are fixed.
pub const HASHES: [(&str, Option<usize>); 6] = [
    ("sha3-224", Some(28)),
    ("sha3-256", Some(32)),
    ("sha3-384", Some(48)),
    ("sha3-512", Some(64)),
    ("shake128", None),
    ("shake256", None),
];

/// The entry for `name`, whatever its case, `-` and `_`.
pub fn hash_named(name: &str) -> Option<(&'static str, Option<usize>)> {
    HASHES.into_iter().find(|(known, _)| plain(known) == plain(name))
}
