//! Inputs that follow from a number. Rare paths are sought among them, and a table keeps the numbers.

use pqcha_runtime::Bytes;

/// Returns a seed of `length` bytes: `number` and then zeros.
pub(crate) fn numbered_seed(number: u32, length: usize) -> Bytes {
    let mut seed = Bytes::zeroed(length);
    seed[..4].copy_from_slice(&number.to_le_bytes());
    seed
}

/// Finds the least number for each of `N` rarities. `rarities_of` tells which of them a number has.
#[cfg(test)]
pub(crate) fn first_numbers<const N: usize>(
    rarities_of: impl Fn(u32) -> [bool; N] + Sync + Send,
) -> [u32; N] {
    use rayon::prelude::*;
    const AT_ONCE: u32 = 256;

    let mut found = [None; N];
    let mut start = 0;
    while found.contains(&None) {
        let tried: Vec<_> = (start..start + AT_ONCE).into_par_iter().map(&rarities_of).collect();
        for (number, rarities) in (start..).zip(tried) {
            for (first, is_rare) in found.iter_mut().zip(rarities) {
                if is_rare {
                    first.get_or_insert(number);
                }
            }
        }
        start += AT_ONCE;
    }
    found.map(Option::unwrap)
}
