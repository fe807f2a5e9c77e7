//! Times the hybrid workload in optimised libraries, on one core.

use std::collections::BTreeSet;
use std::time::Instant;

use pqcha_results::{Figure, Source};
use pqcha_runtime::Scheme;
use pqcha_software::baselines::Cipher;

use super::channel::Sent;
use crate::error::BenchError;
use crate::software::one_core::fastest_here;

/// How often a chunk is opened and sealed under one clock reading.
const ROUNDS: u32 = 20;

/// The clock readings of which the median counts, so that a preempted one does not.
const PASSES: usize = 11;

/// A key exchange in software, with the fastest library for each of its calls.
pub(super) struct SetUp {
    /// The names of those libraries, in words.
    pub libraries: String,
    /// The time of all calls together.
    pub ns: Figure,
}

pub(super) fn time_set_up(scheme: Scheme) -> Result<SetUp, BenchError> {
    let mut libraries = BTreeSet::new();
    let mut total_ns = 0.0;
    for op in scheme.ops() {
        let fastest = fastest_here(scheme, op)?;
        libraries.insert(fastest.name());
        total_ns += fastest.ns.value;
    }
    Ok(SetUp {
        libraries: Vec::from_iter(libraries).join(" or "),
        ns: Figure::single(total_ns, Source::Measured),
    })
}

/// Returns the bytes that AWS-LC seals and opens in a second, timed on the first chunk of `sent`.
///
/// Fails unless the PE has sealed that chunk as the library does under `secret`. A round trip alone
/// would not show a PE that encrypts nothing.
pub(super) fn time_cipher(secret: &[u8], sent: &Sent) -> Result<f64, BenchError> {
    let wrong = || {
        BenchError::Disagreement("chunk 0 is not what AWS-LC seals under the shared secret".into())
    };
    let plain = sent.first_plain.as_ref().ok_or_else(wrong)?;
    let sealed = sent.first_sealed.as_ref().ok_or_else(wrong)?;
    let tag = sealed.tag.as_ref().ok_or_else(wrong)?;

    let cipher = Cipher::new(secret)?;
    let mut buffer = plain.text.to_vec();
    cipher.seal(&plain.nonce, &plain.aad, &mut buffer)?;
    if buffer != [&sealed.text[..], tag].concat() {
        return Err(wrong());
    }

    let mut rates = Vec::new();
    for _ in 0..PASSES {
        let began = Instant::now();
        for _ in 0..ROUNDS {
            cipher.open(&plain.nonce, &plain.aad, &mut buffer)?;
            cipher.seal(&plain.nonce, &plain.aad, &mut buffer)?;
        }
        let each_round = began.elapsed() / ROUNDS;
        rates.push(plain.text.len() as f64 / each_round.as_secs_f64());
    }
    rates.sort_by(f64::total_cmp);
    Ok(rates[PASSES / 2])
}
