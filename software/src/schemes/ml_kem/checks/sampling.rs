//! Keys whose matrix takes a rare path through SampleNTT (FIPS 203, Algorithm 7). Their seeds were
//! found by search, and stand in `sets.rs`.

use pqcha_runtime::{Error, Request};

use super::super::sets::Published;
use super::{SEED_BYTES, decaps, encaps};
use crate::algorithm::{Algorithm, Check, CheckCall, Checks, numbered_seed};

/// The number of rare paths.
const RARE_SEEDS: usize = 6;

/// What one entry of the matrix does on each path. A block of SHAKE128 has 112 candidates.
const RARITIES: [&str; RARE_SEEDS] = [
    "needs an unusually long sampling",
    "is complete with the last candidate of the third block",
    "is complete with the first candidate of the fourth block",
    "rejects ten candidates in a row",
    "rejects the last three candidates of a block and the first three of the next",
    "rejects its first four candidates",
];

pub(super) fn add(
    model: &dyn Algorithm,
    published: &Published,
    checks: &mut Checks,
) -> Result<(), Error> {
    let mut generations = Vec::new();
    let mut encapsulations = Vec::new();
    let mut decapsulations = Vec::new();
    for (rarity, number) in RARITIES.into_iter().zip(published.rare_seeds) {
        let title = format!("a key whose matrix has an entry that {rarity}");
        let check = |request| Check::single(&title, CheckCall::accepted(request));
        let seed = numbered_seed(number, model.shape().seed.bytes());
        let keys = model.generate_keys(seed.clone())?;
        let encapsulation = encaps(&keys.pk, &checks.bytes(SEED_BYTES));
        let ct = model.output(&encapsulation, "ct")?;
        generations.push(check(Request::Keygen { seed }));
        encapsulations.push(check(encapsulation));
        decapsulations.push(check(decaps(&keys.sk, &ct)));
    }
    for pack in [generations, encapsulations, decapsulations] {
        checks.add_pack(pack);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use sha3::{Digest, Sha3_512};

    use super::super::super::sets::SETS;
    use super::*;
    use crate::algorithm::first_numbers;
    use crate::primitives::keccak::shake128;

    const BLOCK: usize = 112;

    /// Tells of each candidate that an entry takes whether it is rejected.
    fn rejections(rho: &[u8], row: u8, column: u8) -> Vec<bool> {
        let mut xof = shake128(&[rho, &[column, row]]);
        let mut rejections = Vec::new();
        let mut accepted = 0;
        while accepted < 256 {
            let [low, middle, high] = xof.array();
            let both = u32::from_le_bytes([low, middle, high, 0]);
            for candidate in [both & 0xFFF, both >> 12] {
                if accepted < 256 {
                    rejections.push(candidate >= 3329);
                    accepted += usize::from(candidate < 3329);
                }
            }
        }
        rejections
    }

    /// Tells which of the rarities the key of the seed `number` has. It does not use the model.
    fn rarities(k: usize, is_standard: bool, number: u32) -> [bool; RARE_SEEDS] {
        let d = numbered_seed(number, 32);
        let suffix: &[u8] = if is_standard { &[k as u8] } else { &[] };
        let digest = Sha3_512::digest([&d[..], suffix].concat());
        let all = |rejections: &[bool]| rejections.iter().all(|&is_rejected| is_rejected);
        let mut found = [false; RARE_SEEDS];
        for entry in 0..k * k {
            let taken = rejections(&digest[..32], (entry / k) as u8, (entry % k) as u8);
            let of_entry = [
                taken.len() > 3 * BLOCK + 10,
                taken.len() == 3 * BLOCK,
                taken.len() == 3 * BLOCK + 1,
                taken.windows(10).any(all),
                [BLOCK, 2 * BLOCK].iter().any(|&end| all(&taken[end - 3..end + 3])),
                all(&taken[..4]),
            ];
            found = std::array::from_fn(|index| found[index] || of_entry[index]);
        }
        found
    }

    fn cases() -> impl Iterator<Item = (usize, bool, &'static Published)> {
        SETS.iter().flat_map(|set| [(set.k, true, &set.standard), (set.k, false, &set.round_3)])
    }

    #[test]
    fn every_seed_in_the_table_takes_its_rare_path() {
        for (k, is_standard, published) in cases() {
            for (index, number) in published.rare_seeds.into_iter().enumerate() {
                assert!(rarities(k, is_standard, number)[index], "{} {index}", published.scheme);
            }
        }
    }

    #[test]
    #[ignore = "finds the numbers of the table again"]
    fn search() {
        let search = |(k, is_standard, _)| first_numbers(|number| rarities(k, is_standard, number));
        let found: Vec<_> = cases().map(search).collect();
        let table: Vec<_> = cases().map(|(_, _, published)| published.rare_seeds).collect();
        assert_eq!(found, table);
    }
}
