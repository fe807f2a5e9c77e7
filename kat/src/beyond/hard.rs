//! Inputs that take a rare path, found by search. A test shows that each still does what it is for.

use pqcha_runtime::{Bytes, Family, Framing, Request, Scheme};

/// What is rare about an input.
#[derive(Clone, Copy, Debug)]
pub(super) enum Rarity {
    /// A KEM's matrix needs a fourth block of SHAKE128, as 1 entry in 120 does; s1 or s2 needs a third
    /// block of SHAKE256 where eta is 4, and at least 146 bytes where it is 2.
    LongSampling,
    /// So many attempts that the mask's counter passes 255. At level 2 that is out of reach: 36.
    ManyAttempts,
    /// An attempt fails only because z is exactly at its bound.
    ZAtBound,
    /// An attempt fails only because r0 is exactly at its bound.
    R0AtBound,
    /// An attempt fails only because it has one hint too many.
    OneHintTooMany,
    /// The signature has as many hints as fit.
    MostHints,
}

/// For each scheme and [`Rarity`], in order, the first number whose input has it.
/// `cargo test -p pqcha-kat --release search -- --ignored --nocapture` prints this table.
const NUMBERS: [(Scheme, &[u32]); 12] = [
    (Scheme::Kyber512, &[1603]),
    (Scheme::Kyber768, &[1321]),
    (Scheme::Kyber1024, &[663]),
    (Scheme::Dilithium2, &[1118, 7007, 78, 79, 72, 0]),
    (Scheme::Dilithium3, &[14857, 13703, 172, 66, 22, 469]),
    (Scheme::Dilithium5, &[840, 5834, 769, 491, 1223, 541]),
    (Scheme::MlKem512, &[498]),
    (Scheme::MlKem768, &[144]),
    (Scheme::MlKem1024, &[0]),
    (Scheme::MlDsa44, &[433, 12240, 351, 10, 85, 251]),
    (Scheme::MlDsa65, &[10063, 15770, 265, 5, 475, 3]),
    (Scheme::MlDsa87, &[443, 6370, 744, 213, 107, 458]),
];

fn number(scheme: Scheme, rarity: Rarity) -> u32 {
    let numbers = NUMBERS.iter().find(|(known, _)| *known == scheme);
    numbers.and_then(|(_, numbers)| numbers.get(rarity as usize)).copied().unwrap_or_default()
}

/// Key generation from `number` and then zeros.
fn keygen(family: Family, number: u32) -> Request {
    let mut seed = Bytes::zeroed(family.seed_bytes());
    seed[..4].copy_from_slice(&number.to_le_bytes());
    Request::Keygen { seed }
}

fn sign(scheme: Scheme, sk: &Bytes, number: u32) -> Request {
    Request::Sign {
        sk: sk.clone(),
        message: (&number.to_le_bytes()).into(),
        framing: Framing::standard(scheme),
        rnd: None,
    }
}

/// The key generation with [`Rarity::LongSampling`].
pub(super) fn long_sampling(scheme: Scheme) -> Request {
    keygen(scheme.family(), number(scheme, Rarity::LongSampling))
}

/// The signing with `rarity`. `sk` comes from [`long_sampling`].
pub(super) fn signing(scheme: Scheme, sk: &Bytes, rarity: Rarity) -> Request {
    sign(scheme, sk, number(scheme, rarity))
}

#[cfg(test)]
mod tests {
    use pqcha_runtime::Backend;
    use pqcha_software::Model;
    use rayon::prelude::*;

    use super::Rarity::*;
    use super::*;

    const ALL: [Rarity; 6] =
        [LongSampling, ManyAttempts, ZAtBound, R0AtBound, OneHintTooMany, MostHints];

    fn has(scheme: Scheme, request: &Request, rarity: Rarity) -> bool {
        let trace = Model::default().trace(scheme, request).unwrap().1;
        // From FIPS 204, Table 1: gamma1 - beta, gamma2 - beta, omega; then our own aims.
        let (z, r0, omega, sampled, attempts) = match (scheme.family(), scheme.level()) {
            (Family::Kem, _) => (0, 0, 0, 3 * 168 + 18, 0),
            (_, 2) => (131_072 - 78, 95_232 - 78, 80, 146, 36),
            (_, 3) => (524_288 - 196, 261_888 - 196, 55, 2 * 136 + 1, 256 / 5 + 1),
            _ => (524_288 - 120, 261_888 - 120, 75, 146, 256 / 7 + 1),
        };
        let last = trace.number("attempts").unwrap_or(0);
        let of = |attempt, name| trace.number(&format!("attempt{attempt}_{name}"));
        match rarity {
            LongSampling => trace.number("longest_sampling_bytes") >= Some(sampled),
            ManyAttempts => last >= attempts,
            ZAtBound => {
                (1..last).any(|n| of(n, "z_norm") == Some(z) && of(n, "r0_norm") < Some(r0))
            }
            R0AtBound => {
                (1..last).any(|n| of(n, "r0_norm") == Some(r0) && of(n, "z_norm") < Some(z))
            }
            OneHintTooMany => (1..last).any(|n| of(n, "hints") == Some(omega + 1)),
            MostHints => of(last, "hints") == Some(omega),
        }
    }

    fn secret_key(scheme: Scheme, keygen: &Request) -> Bytes {
        Model::default().perform(scheme, keygen).unwrap().field("sk").unwrap().into()
    }

    #[test]
    fn every_input_in_the_table_takes_its_rare_path() {
        for &scheme in Scheme::ALL {
            assert!(has(scheme, &long_sampling(scheme), LongSampling), "{scheme}");
            let sk = secret_key(scheme, &long_sampling(scheme));
            for &rarity in ALL[1..].iter().filter(|_| scheme.family() == Family::Dsa) {
                assert!(has(scheme, &signing(scheme, &sk, rarity), rarity), "{scheme} {rarity:?}");
            }
        }
    }

    #[test]
    #[ignore = "makes the table, which takes a minute"]
    fn search() {
        let first = |has: &(dyn Fn(u32) -> bool + Sync)| {
            (0..u32::MAX)
                .into_par_iter()
                .by_uniform_blocks(256)
                .find_first(|&number| has(number))
                .unwrap()
        };
        let mut stale = Vec::new();
        for (scheme, known) in NUMBERS {
            let mut numbers =
                vec![first(&|n| has(scheme, &keygen(scheme.family(), n), LongSampling))];
            let sk = secret_key(scheme, &keygen(scheme.family(), numbers[0]));
            let rest = ALL[1..known.len()].iter();
            numbers
                .extend(rest.map(|&rarity| first(&|n| has(scheme, &sign(scheme, &sk, n), rarity))));
            println!("    (Scheme::{scheme:?}, &{numbers:?}),");
            stale.extend((numbers != known).then_some(scheme));
        }
        assert_eq!(stale, []);
    }
}
