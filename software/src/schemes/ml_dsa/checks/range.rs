//! The check that z is within its range (FIPS 204, Algorithm 8, line 13). Each signature here is
//! right in all else.

use pqcha_runtime::{Error, Refusal};
use rayon::prelude::*;

use super::open_key::{OpenKey, Response};
use crate::algorithm::{Aim, Check, CheckCall, Checks, Place, Unit};

/// The distances between two coefficients that are out of range at once.
const DISTANCES: [usize; 7] = [1, 2, 4, 8, 16, 32, 256];

const CANCELLING: &str = "it refuses each coefficient that is out of range alone, so two seem to \
                          cancel: the check of z must gather them with OR, not with XOR or a sum";

pub(super) fn add(key: &OpenKey<'_>, checks: &mut Checks) -> Result<(), Error> {
    let bound = key.params.z_bound() as i32;
    for (side, value) in [("upper", bound - 1), ("lower", 1 - bound)] {
        let title = format!("a signature with every coefficient of z just within its {side} bound");
        checks.accept(title, key.verify_without_hints(&key.constant_response(value)));
    }

    let refusal = |response: &Response| {
        CheckCall::refused(key.verify_without_hints(response), Refusal::Signature)
    };
    let lone_check = |(index, value): (usize, i32)| {
        let position = format!("coefficient {} of z[{}]", index % 256, index / 256);
        let title = format!("a signature with {value} as {position}, where the bound is {bound}");
        let unit = Unit::Coefficient("z");
        let place = Place { series: "the check of z", unit, index, value: Some(value.into()) };
        let aim = Aim { suspicion: None, place: Some(place) };
        Check::single(title, refusal(&key.response_with(&[index], value))).with_aim(aim)
    };
    let lone = positions_and_values(key, checks.is_thorough());
    let mut series: Vec<_> = lone.into_par_iter().map(lone_check).collect();
    for distance in DISTANCES {
        let title = format!("a signature with the coefficients 0 and {distance} of z at the bound");
        let call = refusal(&key.response_with(&[0, distance], bound));
        series.push(Check::single(title, call).suspecting(CANCELLING));
    }
    let title = "a signature with every coefficient of z at the bound";
    series
        .push(Check::single(title, refusal(&key.constant_response(bound))).suspecting(CANCELLING));
    checks.add_series(series, |checks| key.draw_valid(checks))?;

    let valid = key.verify_without_hints(&key.usual);
    checks.valid_invalid_valid("z out of range", valid, refusal(&key.response_with(&[0], bound)));
    Ok(())
}

/// Pairs every position of z with a value that is out of range. A thorough run has every such value.
fn positions_and_values(key: &OpenKey<'_>, is_thorough: bool) -> Vec<(usize, i32)> {
    let bound = key.params.z_bound() as i32;
    let gamma1 = key.params.gamma1 as i32;
    // z is packed as gamma1 - z, so it lies above -gamma1 and is at most gamma1. The number of kinds
    // is odd, so that going round them puts each into every lane of a datapath.
    let kinds = [bound, -bound, bound + 1, -bound - 1, gamma1 - 1, 1 - gamma1, gamma1];
    let positions = 0..256 * key.params.l;
    let mut all: Vec<_> = positions.clone().zip(kinds.into_iter().cycle()).collect();
    if is_thorough {
        let every_value = (1 - gamma1..=-bound).chain(bound..=gamma1);
        all.extend(positions.rev().zip(every_value.cycle()));
    }
    all
}
