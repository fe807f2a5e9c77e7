//! Messages whose signing takes a rare path. They were found by search, and stand in `sets.rs`.

use pqcha_runtime::{Bytes, Error};

use super::super::sets::Published;
use super::{SEED_BYTES, Signer};
use crate::algorithm::{Checks, numbered_seed};

const RARE_MESSAGES: usize = 16;

/// What is rare about each signing.
///
/// An attempt at a bound fails for that reason alone. The last five are the thresholds of MakeHint,
/// where a = w0 - c s2 + c t0 gets a hint if it is above gamma2 or at most -gamma2. But where w1 is 0,
/// -gamma2 itself gets none, since Decompose takes 1 off the low part there.
const RARITIES: [&str; RARE_MESSAGES] = [
    // The mask's counter passes 255. That is out of reach in the smallest set, where it takes 36 attempts.
    "a message that needs many signing rounds",
    "an attempt whose z is exactly at its upper bound",
    "an attempt whose z is exactly at its lower bound",
    "a signature whose z is just within its upper bound",
    "a signature whose z is just within its lower bound",
    "an attempt whose r0 is exactly at its upper bound",
    "an attempt whose r0 is exactly at its lower bound",
    "a signature whose r0 is just within its upper bound",
    "a signature whose r0 is just within its lower bound",
    "an attempt with one hint too many",
    "a signature with as many hints as fit",
    "a signature with w0 - c s2 + c t0 = gamma2, which gets no hint",
    "a signature with w0 - c s2 + c t0 = gamma2 + 1, which gets a hint",
    "a signature with w0 - c s2 + c t0 = -gamma2 + 1, which gets no hint",
    "a signature with w0 - c s2 + c t0 = -gamma2 where w1 is not 0, which gets a hint",
    "a signature with w0 - c s2 + c t0 = -gamma2 where w1 is 0, which gets no hint",
];

fn numbered_message(number: u32) -> Bytes {
    (&number.to_le_bytes()).into()
}

impl Signer<'_> {
    pub(super) fn add_rare_signings(
        &self,
        checks: &mut Checks,
        published: &Published,
    ) -> Result<(), Error> {
        let signer = self.with_seed(numbered_seed(published.rare_seeds[0], SEED_BYTES))?;
        for (title, number) in RARITIES.into_iter().zip(published.rare_messages) {
            checks.accept(title, signer.sign(numbered_message(number)));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use pqcha_runtime::{Framing, Request};

    use super::super::super::sets::SETS;
    use super::*;
    use crate::algorithm::{Trace, first_numbers};
    use crate::schemes::algorithm;

    const Q: i64 = 8_380_417;

    /// What counts as rare in one set. The first four are from FIPS 204, Table 1.
    struct Bounds {
        gamma1: i64,
        gamma2: i64,
        beta: i64,
        omega: u64,
        attempts: u64,
    }

    const BOUNDS: [Bounds; 3] = [
        Bounds { gamma1: 131_072, gamma2: 95_232, beta: 78, omega: 80, attempts: 36 },
        Bounds { gamma1: 524_288, gamma2: 261_888, beta: 196, omega: 55, attempts: 52 },
        Bounds { gamma1: 524_288, gamma2: 261_888, beta: 120, omega: 75, attempts: 37 },
    ];

    struct Case {
        published: &'static Published,
        bounds: &'static Bounds,
        sk: Bytes,
    }

    fn cases() -> impl Iterator<Item = Case> {
        SETS.iter().zip(&BOUNDS).flat_map(|(set, bounds)| {
            [&set.standard, &set.round_3].map(|published| {
                let seed = numbered_seed(published.rare_seeds[0], 32);
                let sk = algorithm(published.scheme).generate_keys(seed).unwrap().sk;
                Case { published, bounds, sk }
            })
        })
    }

    /// Returns the coefficients of a value of one attempt, between -q/2 and q/2.
    fn signed(trace: &Trace, attempt: u64, name: &str) -> Vec<i64> {
        let centre = |&value: &u32| (i64::from(value) + Q / 2) % Q - Q / 2;
        trace.coefficients(&format!("attempt{attempt}_{name}")).iter().map(centre).collect()
    }

    impl Case {
        fn rarities(&self, number: u32) -> [bool; RARE_MESSAGES] {
            let scheme = self.published.scheme;
            let message = numbered_message(number);
            let framing = Framing::standard(scheme);
            let sign = Request::Sign { sk: self.sk.clone(), message, framing, rnd: None };
            let trace = &algorithm(scheme).trace(&sign).unwrap().1;

            let &Bounds { gamma1, gamma2, beta, omega, attempts } = self.bounds;
            let z_bound = gamma1 - beta;
            let r0_bound = gamma2 - beta;
            let last = trace.number("attempts").unwrap();
            let of = |attempt, name| trace.number(&format!("attempt{attempt}_{name}"));
            // Only `value` is out of range, and the attempt would be a signature without that.
            let fails_only_for = |name: &str, value: i64, other: &str, other_bound: i64| {
                (1..last).any(|attempt| {
                    let norm = |name: &str| trace.number(&format!("attempt{attempt}_{name}_norm"));
                    norm(name) == Some(value.unsigned_abs())
                        && norm(other) < Some(other_bound as u64)
                        && !signed(trace, attempt, name).contains(&-value)
                })
            };
            let [z, r0, ct0, w1] = ["z", "r0", "ct0", "w1"].map(|name| signed(trace, last, name));
            let w1_at = |a: i64| (0..w1.len()).find(|&i| r0[i] + ct0[i] == a).map(|i| w1[i]);
            [
                last >= attempts,
                fails_only_for("z", z_bound, "r0", r0_bound),
                fails_only_for("z", -z_bound, "r0", r0_bound),
                z.contains(&(z_bound - 1)),
                z.contains(&(1 - z_bound)),
                fails_only_for("r0", r0_bound, "z", z_bound),
                fails_only_for("r0", -r0_bound, "z", z_bound),
                r0.contains(&(r0_bound - 1)),
                r0.contains(&(1 - r0_bound)),
                (1..last).any(|attempt| of(attempt, "hints") == Some(omega + 1)),
                of(last, "hints") == Some(omega),
                w1_at(gamma2).is_some(),
                w1_at(gamma2 + 1).is_some(),
                w1_at(1 - gamma2).is_some(),
                w1_at(-gamma2).is_some_and(|w1| w1 != 0),
                w1_at(-gamma2) == Some(0),
            ]
        }
    }

    #[test]
    fn every_message_in_the_table_takes_its_rare_path() {
        for case in cases() {
            for (index, number) in case.published.rare_messages.into_iter().enumerate() {
                assert!(case.rarities(number)[index], "{} {index}", case.published.scheme);
            }
        }
    }

    #[test]
    #[ignore = "finds the numbers of the table again, which takes some minutes"]
    fn search() {
        let found: Vec<_> =
            cases().map(|case| first_numbers(|number| case.rarities(number))).collect();
        let table: Vec<_> = cases().map(|case| case.published.rare_messages).collect();
        assert_eq!(found, table);
    }
}
