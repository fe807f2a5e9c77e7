//! The fuzz target for every reader of vector files. `fuzz/run.sh` builds it with libFuzzer.
//!
//! As an ordinary example it replays the files that it is given.
#![cfg_attr(fuzzing, no_main)]

use pqcha_kat::{Plan, decode_all};
use pqcha_runtime::Scheme;

/// Splits an input into two files, so that prompts meet their results.
const BETWEEN_FILES: u8 = 0x1C;

fn check(input: &[u8]) {
    let mut plan = Plan::default();
    // Request files need a scheme.
    plan.schemes = vec![Scheme::MlKem512, Scheme::MlDsa44];
    let files: Vec<_> = input.splitn(2, |&byte| byte == BETWEEN_FILES).collect();
    if let Err(error) = decode_all(&files, &plan) {
        assert!(
            !error.to_string().replacen("\n  ", "", 1).chars().any(char::is_control),
            "{error:?}"
        );
    }
}

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|input: &[u8]| check(input));

#[cfg(not(fuzzing))]
fn main() -> std::io::Result<()> {
    std::env::args_os().skip(1).try_for_each(|file| std::fs::read(file).map(|input| check(&input)))
}
