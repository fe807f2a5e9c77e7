//! Keys whose generation takes a rare path. Their seeds were found by search, and stand in `sets.rs`.

use pqcha_runtime::{Error, Request};

use super::super::sets::Published;
use super::{SEED_BYTES, Signer};
use crate::algorithm::{Checks, numbered_seed};

const RARE_SEEDS: usize = 10;

/// Where a rare path lies.
#[derive(Clone, Copy, PartialEq)]
enum Path {
    /// In the sampling of the matrix, which signing and verification do too.
    Matrix,
    KeyGeneration,
}

/// What is rare about each key, in words that fit after "a key whose".
const RARITIES: [(Path, &str); RARE_SEEDS] = [
    (Path::KeyGeneration, "s1 or s2 needs an unusually long sampling"),
    (Path::KeyGeneration, "s1 or s2 rejects unusually many candidates in a row"),
    (Path::Matrix, "matrix rejects two candidates in a row"),
    (Path::Matrix, "matrix rejects the last candidate of a block, and elsewhere the first"),
    (Path::Matrix, "matrix rejects the candidate q"),
    (Path::Matrix, "matrix accepts the candidate q - 1"),
    (Path::KeyGeneration, "t has values on both sides of a threshold of Power2Round"),
    (Path::KeyGeneration, "t has the value q - 1"),
    (Path::KeyGeneration, "A s1 + s2 is below 0 before it is reduced"),
    (Path::KeyGeneration, "A s1 + s2 is exactly q before it is reduced"),
];

impl Signer<'_> {
    pub(super) fn add_rare_keys(
        &self,
        checks: &mut Checks,
        published: &Published,
    ) -> Result<(), Error> {
        for ((path, rarity), number) in RARITIES.into_iter().zip(published.rare_seeds) {
            let title = format!("a key whose {rarity}");
            let seed = numbered_seed(number, SEED_BYTES);
            checks.accept(&title, Request::Keygen { seed: seed.clone() });
            if path == Path::Matrix {
                let signer = self.with_seed(seed)?;
                let sign = signer.sign(checks.message(33));
                signer.add_both(checks, &title, sign)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::super::sets::{SETS, Set};
    use super::*;
    use crate::algorithm::first_numbers;
    use crate::primitives::keccak::{shake128, shake256};
    use crate::schemes::algorithm;

    const Q: u32 = 8_380_417;

    /// The candidates for the matrix in a block of SHAKE128.
    const BLOCK: usize = 56;

    /// Lists the candidates that each entry of the matrix takes.
    fn matrix_candidates(set: &Set, rho: &[u8]) -> Vec<Vec<u32>> {
        let of_entry = |entry: usize| {
            let mut xof = shake128(&[rho, &[(entry % set.l) as u8, (entry / set.l) as u8]]);
            let mut candidates = Vec::new();
            let mut accepted = 0;
            while accepted < 256 {
                let [low, middle, high] = xof.array();
                let candidate = u32::from_le_bytes([low, middle, high & 0x7F, 0]);
                accepted += usize::from(candidate < Q);
                candidates.push(candidate);
            }
            candidates
        };
        (0..set.k * set.l).map(of_entry).collect()
    }

    /// Tells whether s1 or s2 rejects five candidates in a row where eta is 2, or 18 where it is 4.
    /// Each polynomial takes at least the 128 bytes that are looked at.
    fn has_long_run(set: &Set, rho_prime: &[u8]) -> bool {
        let (first_rejected, run) = if set.eta == 2 { (15, 5) } else { (9, 18) };
        (0..(set.k + set.l) as u16).any(|index| {
            let bytes = shake256(&[rho_prime, &index.to_le_bytes()]).bytes(128);
            let candidates: Vec<u8> =
                bytes.iter().flat_map(|byte| [byte & 15, byte >> 4]).collect();
            candidates.windows(run).any(|run| run.iter().all(|&half| half >= first_rejected))
        })
    }

    fn rarities(set: &Set, published: &Published, number: u32) -> [bool; RARE_SEEDS] {
        let keygen = Request::Keygen { seed: numbered_seed(number, 32) };
        let (_, trace) = algorithm(published.scheme).trace(&keygen).unwrap();
        let matrix = matrix_candidates(set, trace.byte_string("rho").unwrap());
        let rejects_at = |place: usize| {
            let places = matrix.iter().flat_map(|entry| entry.iter().skip(place).step_by(BLOCK));
            places.into_iter().any(|&candidate| candidate >= Q)
        };
        let t = trace.coefficients("t");
        let has_low_bits = |low_bits| t.iter().any(|t| t % 8192 == low_bits);
        // A s1 lies in [0, q), and s2 is small. So their sum has left that range if t and s2 say so.
        let with_s2 = || t.iter().zip(trace.coefficients("s2"));
        // Where eta is 4, this is a third block of SHAKE256.
        let long_sampling = if set.eta == 2 { 146 } else { 273 };
        [
            trace.number("longest_sampling_bytes") >= Some(long_sampling),
            has_long_run(set, trace.byte_string("rho_prime").unwrap()),
            matrix.iter().any(|entry| entry.windows(2).any(|pair| pair[0] >= Q && pair[1] >= Q)),
            rejects_at(BLOCK - 1) && rejects_at(0),
            matrix.iter().any(|entry| entry.contains(&Q)),
            matrix.iter().any(|entry| entry.contains(&(Q - 1))),
            has_low_bits(4096) && has_low_bits(4097),
            t.contains(&(Q - 1)),
            with_s2().any(|(&t, &s2)| s2 > Q / 2 && t >= s2),
            with_s2().any(|(&t, &s2)| t == 0 && (1..Q / 2).contains(&s2)),
        ]
    }

    fn cases() -> impl Iterator<Item = (&'static Set, &'static Published)> {
        SETS.iter().flat_map(|set| [(set, &set.standard), (set, &set.round_3)])
    }

    #[test]
    fn every_seed_in_the_table_takes_its_rare_path() {
        for (set, published) in cases() {
            for (index, number) in published.rare_seeds.into_iter().enumerate() {
                assert!(rarities(set, published, number)[index], "{} {index}", published.scheme);
            }
        }
    }

    #[test]
    #[ignore = "finds the numbers of the table again, which takes a minute"]
    fn search() {
        let search = |(set, published)| first_numbers(|number| rarities(set, published, number));
        let found: Vec<_> = cases().map(search).collect();
        let table: Vec<_> = cases().map(|(_, published)| published.rare_seeds).collect();
        assert_eq!(found, table);
    }
}
