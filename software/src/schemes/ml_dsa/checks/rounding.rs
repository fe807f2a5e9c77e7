//! Valid signatures in which a coefficient of w lies beside a threshold of Decompose or UseHint
//! (FIPS 204, Algorithms 36 and 40).
//!
//! An honest signature has a given value there once in some thousands. A signer never shows such a
//! value, since it rejects every attempt whose w is near a threshold.

use pqcha_runtime::{Error, Request};

use super::super::poly::Poly;
use super::super::sets::Q;
use super::open_key::OpenKey;
use crate::algorithm::{Check, CheckCall, Checks};

const DECOMPOSE: &str = "look at how Decompose rounds that value (FIPS 204, Algorithm 36)";
const USE_HINT: &str = "look at the way in which UseHint moves that value (FIPS 204, Algorithm 40)";

pub(super) fn add(key: &OpenKey<'_>, checks: &mut Checks) -> Result<(), Error> {
    let gamma2 = key.params.gamma2;
    let steps = (Q - 1) / (2 * gamma2);
    let mut pack = Vec::new();
    let mut add = |value: u32, has_hint: bool, checks: &mut Checks| -> Result<(), Error> {
        let (hint, suspicion) = if has_hint { ("a", USE_HINT) } else { ("no", DECOMPOSE) };
        let title =
            format!("a valid signature with {} in w, and {hint} hint there", name(value, gamma2));
        let call = CheckCall::accepted(verify_with(key, value, has_hint, checks)?);
        pack.push(Check::single(title, call).suspecting(suspicion));
        Ok(())
    };

    // The high part changes after each odd multiple of gamma2.
    for step in 0..steps {
        let threshold = (2 * step + 1) * gamma2;
        add(threshold, false, checks)?;
        add(threshold + 1, false, checks)?;
    }
    add(Q - 1, false, checks)?;
    add(0, false, checks)?;

    // A hint moves the high part up if the low part is above 0, and down otherwise.
    let is_thorough = checks.is_thorough();
    let is_tried = |step: &u32| is_thorough || [0, 1, steps / 2, steps - 1].contains(step);
    for step in (0..steps).filter(is_tried) {
        let centre = 2 * step * gamma2;
        for value in [centre, centre + 1, centre + gamma2, centre + gamma2 + 1] {
            add(value, true, checks)?;
        }
    }
    add(Q - 1, true, checks)?;
    checks.add_pack(pack);
    Ok(())
}

/// Writes `value` as a multiple of gamma2, which it is or exceeds by 1.
fn name(value: u32, gamma2: u32) -> String {
    let multiple = value / gamma2;
    let rest = if value.is_multiple_of(gamma2) { "" } else { " + 1" };
    format!("{value} = {multiple} gamma2{rest}")
}

/// Makes the verification of a valid signature that has `value` in one coefficient of w.
///
/// A change in the first coefficient of z moves every coefficient of w by some multiple of it. So one
/// change puts a given coefficient at `value`, and for one coefficient in 32 or more it keeps z in range.
fn verify_with(
    key: &OpenKey<'_>,
    value: u32,
    has_hint: bool,
    checks: &mut Checks,
) -> Result<Request, Error> {
    let params = key.params;
    let positions = 256 * params.k;
    let first_try = checks.random.below(positions);
    for position in (first_try..positions).chain(0..first_try) {
        let row = position / 256;
        let degree = position % 256;
        let factor = key.entry(row, 0).0[degree];
        let distance = Poly::minus(value, key.usual.w[row].0[degree]);
        let change = Poly::times(distance, Poly::inverse_of(factor));
        let first_of_z = Poly::plus(key.usual.z[0].0[0], change);
        if factor != 0 && first_of_z.min(Q - first_of_z) < params.z_bound() {
            let response = key.response_with(&[0], first_of_z as i32);
            let mut hint = vec![Poly::ZERO; params.k];
            hint[row].0[degree] = has_hint.into();
            return Ok(key.verify(&response, &hint));
        }
    }
    Err(Error::Unsupported(format!("no z puts {value} into w; try another --seed")))
}
