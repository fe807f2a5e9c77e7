//! The comparison of the challenge c_tilde (FIPS 204, Algorithm 8, line 13).

use pqcha_runtime::{Bytes, Error, Refusal, Request};

use super::open_key::OpenKey;
use crate::algorithm::{Check, CheckCall, Checks, Comparison};

/// Under the open key, what the verifier computes does not depend on the c_tilde that it is given.
/// So the two differ in the altered bits alone.
pub(super) fn add(key: &OpenKey<'_>, checks: &mut Checks) -> Result<(), Error> {
    let valid = key.verify_without_hints(&key.usual);
    let Request::Verify { pk, sm, framing } = &valid else { return Ok(()) };
    let (c_tilde, rest) = sm.split_at(key.params.c_tilde_bytes);
    let comparison = Comparison {
        name: "the comparison of the challenge",
        value: c_tilde,
        parts: Vec::new(),
        lanes: 64,
        is_thorough: checks.is_thorough(),
    };
    let mut series = Vec::new();
    for alteration in comparison.alterations() {
        let title = format!("a signature whose challenge is wrong {}", alteration.description);
        let sm = Bytes::concat(&[&alteration.value, rest]);
        let verify = Request::Verify { pk: pk.clone(), sm, framing: framing.clone() };
        let call = CheckCall::refused(verify, Refusal::Signature);
        series.push(Check::single(title, call).with_aim(alteration.aim));
    }
    checks.add_series(series, |checks| key.draw_valid(checks))
}
