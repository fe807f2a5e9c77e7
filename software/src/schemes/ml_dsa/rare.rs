//! Messages whose signing takes a rare path. They were found by search, and stand in `sets.rs`.

use pqcha_runtime::{Bytes, Framing, Request};

use super::sets::Published;

/// What is rare about a signing.
#[derive(Clone, Copy, Debug)]
pub(super) enum Rarity {
    /// It takes so many attempts that the mask's counter passes 255. That is out of reach in the
    /// smallest set, where it takes 36.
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

/// Makes the signing with `rarity`. `sk` must be the key of the scheme's slow seed.
pub(super) fn signing(published: &Published, sk: &Bytes, rarity: Rarity) -> Request {
    sign_number(published, sk, published.rare_messages[rarity as usize])
}

fn sign_number(published: &Published, sk: &Bytes, number: u32) -> Request {
    Request::Sign {
        sk: sk.clone(),
        message: (&number.to_le_bytes()).into(),
        framing: Framing::standard(published.scheme),
        rnd: None,
    }
}

#[cfg(test)]
mod tests {
    use super::super::sets::SETS;
    use super::Rarity::*;
    use super::*;
    use crate::algorithm::{Trace, first_number, numbered_seed};
    use crate::schemes::algorithm;

    const RARITIES: [Rarity; 5] = [ManyAttempts, ZAtBound, R0AtBound, OneHintTooMany, MostHints];

    /// What counts as rare in one set. The first three are from FIPS 204, Table 1.
    struct Bounds {
        /// gamma1 - beta.
        z: u64,
        /// gamma2 - beta.
        r0: u64,
        omega: u64,
        /// Where eta is 4, this is a third block of SHAKE256.
        sampled_bytes: u64,
        attempts: u64,
    }

    const BOUNDS: [Bounds; 3] = [
        Bounds { z: 131_072 - 78, r0: 95_232 - 78, omega: 80, sampled_bytes: 146, attempts: 36 },
        Bounds { z: 524_288 - 196, r0: 261_888 - 196, omega: 55, sampled_bytes: 273, attempts: 52 },
        Bounds { z: 524_288 - 120, r0: 261_888 - 120, omega: 75, sampled_bytes: 146, attempts: 37 },
    ];

    struct Case {
        published: &'static Published,
        bounds: &'static Bounds,
    }

    fn cases() -> impl Iterator<Item = Case> {
        SETS.iter().zip(&BOUNDS).flat_map(|(set, bounds)| {
            [&set.standard, &set.round_3].map(|published| Case { published, bounds })
        })
    }

    impl Case {
        fn trace(&self, request: &Request) -> Trace {
            let (_, trace) = algorithm(self.published.scheme).trace(request).unwrap();
            trace
        }

        fn is_slow_seed(&self, number: u32) -> bool {
            let trace = self.trace(&Request::Keygen { seed: numbered_seed(number, 32) });
            trace.number("longest_sampling_bytes") >= Some(self.bounds.sampled_bytes)
        }

        fn secret_key(&self) -> Bytes {
            let seed = numbered_seed(self.published.slow_seed, 32);
            algorithm(self.published.scheme).generate_keys(seed).unwrap().sk
        }

        fn has(&self, sign: &Request, rarity: Rarity) -> bool {
            let trace = self.trace(sign);
            let &Bounds { z, r0, omega, attempts, .. } = self.bounds;
            let last = trace.number("attempts").unwrap();
            let of = |attempt, name| trace.number(&format!("attempt{attempt}_{name}"));
            let mut rejected = 1..last;
            match rarity {
                ManyAttempts => last >= attempts,
                ZAtBound => {
                    rejected.any(|n| of(n, "z_norm") == Some(z) && of(n, "r0_norm") < Some(r0))
                }
                R0AtBound => {
                    rejected.any(|n| of(n, "r0_norm") == Some(r0) && of(n, "z_norm") < Some(z))
                }
                OneHintTooMany => rejected.any(|n| of(n, "hints") == Some(omega + 1)),
                MostHints => of(last, "hints") == Some(omega),
            }
        }
    }

    #[test]
    fn every_input_in_the_table_takes_its_rare_path() {
        for case in cases() {
            let scheme = case.published.scheme;
            assert!(case.is_slow_seed(case.published.slow_seed), "{scheme}");
            let sk = case.secret_key();
            for rarity in RARITIES {
                let sign = signing(case.published, &sk, rarity);
                assert!(case.has(&sign, rarity), "{scheme} {rarity:?}");
            }
        }
    }

    #[test]
    #[ignore = "finds the numbers of the table again, which takes a minute"]
    fn search() {
        for case in cases() {
            let scheme = case.published.scheme;
            let slow_seed = first_number(|number| case.is_slow_seed(number));
            assert_eq!(slow_seed, case.published.slow_seed, "{scheme}");
            let sk = case.secret_key();
            let found = RARITIES.map(|rarity| {
                first_number(|number| case.has(&sign_number(case.published, &sk, number), rarity))
            });
            assert_eq!(found, case.published.rare_messages, "{scheme}");
        }
    }
}
