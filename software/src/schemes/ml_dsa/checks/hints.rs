//! Hints that break a rule of HintBitUnpack (FIPS 204, Algorithm 21), at every position.
//!
//! The challenge of each signature is right for a decoder that checks nothing. So only the rule in
//! question refuses it.

use pqcha_runtime::{Error, Refusal, Request};

use super::super::poly::Poly;
use super::open_key::OpenKey;
use crate::algorithm::{Aim, Check, CheckCall, Checks, Place, Unit};

/// The bytes with which a signature ends.
#[derive(Clone)]
struct Encoding {
    /// There are omega of these. The used ones are the positions of the hints, row after row.
    positions: Vec<u8>,
    /// For each row, the number of hints in it and in all rows before it.
    counts: Vec<u8>,
}

impl Encoding {
    /// Encodes `positions` as the hints of `row`. The other rows have none.
    fn of_row(key: &OpenKey<'_>, row: usize, positions: impl IntoIterator<Item = u8>) -> Self {
        let mut positions: Vec<u8> = positions.into_iter().collect();
        let mut counts = vec![0; key.params.k];
        counts[row..].fill(positions.len() as u8);
        positions.resize(key.params.omega, 0);
        Self { positions, counts }
    }

    /// Fills `row` with as many hints as fit, spread over its positions.
    fn full(key: &OpenKey<'_>, row: usize) -> Self {
        Self::of_row(key, row, (1..=u8::MAX).step_by(3).take(key.params.omega))
    }

    fn empty(key: &OpenKey<'_>) -> Self {
        Self::of_row(key, 0, [])
    }

    /// Makes the verification of a signature with these bytes.
    fn verify(&self, key: &OpenKey<'_>) -> Request {
        let bytes = [&self.positions[..], &self.counts].concat();
        // This is Algorithm 21 without its checks. It may read on into the counts.
        let mut hint = vec![Poly::ZERO; key.params.k];
        let mut index = 0;
        for (row, &count) in hint.iter_mut().zip(&self.counts) {
            while index < bytes.len().min(count.into()) {
                row.0[usize::from(bytes[index])] = 1;
                index += 1;
            }
        }
        key.verify_encoded(&key.usual, &hint, &bytes)
    }

    fn refusal(&self, key: &OpenKey<'_>) -> CheckCall {
        CheckCall::refused(self.verify(key), Refusal::Signature)
    }
}

pub(super) fn add(key: &OpenKey<'_>, checks: &mut Checks) -> Result<(), Error> {
    for row in 0..key.params.k {
        let title = format!("as many hints as fit, all in row {row}");
        checks.accept(title, Encoding::full(key, row).verify(key));
    }
    // The order starts anew in each row, and position 0 looks like an unused byte.
    let mut in_every_row = Encoding::of_row(key, 0, [0, 255].repeat(key.params.k));
    in_every_row.counts = (1..=key.params.k as u8).map(|rows| 2 * rows).collect();
    let valid = in_every_row.verify(key);
    checks.accept("hints at the positions 0 and 255 of every row", valid.clone());

    let mut series = disordered_positions(key);
    series.extend(unused_bytes(key));
    series.extend(wrong_counts(key));
    checks.add_series(series, |checks| key.draw_valid(checks))?;

    let invalid = Encoding::of_row(key, 0, [2, 1]).refusal(key);
    checks.valid_invalid_valid("malformed hints", valid, invalid);
    Ok(())
}

fn at_byte(series: &'static str, index: usize) -> Aim {
    Aim { suspicion: None, place: Some(Place { series, unit: Unit::Byte, index, value: None }) }
}

/// Makes each hint in turn smaller than the one before it, and equal to it.
fn disordered_positions(key: &OpenKey<'_>) -> Vec<Check> {
    let mut series = Vec::new();
    for index in 1..key.params.omega {
        let full = Encoding::full(key, index % key.params.k);

        let mut swapped = full.clone();
        swapped.positions.swap(index - 1, index);
        let title = format!("hints out of order at byte {index} of the hints");
        let aim = at_byte("the check of the hints' order", index);
        series.push(Check::single(title, swapped.refusal(key)).with_aim(aim));

        let mut repeated = full;
        repeated.positions[index] = repeated.positions[index - 1];
        let title = format!("a hint that is repeated at byte {index} of the hints");
        let aim = at_byte("the check for a repeated hint", index);
        series.push(Check::single(title, repeated.refusal(key)).with_aim(aim));
    }
    // Each row is tried at the top of the range too, where a signed comparison goes wrong.
    for row in 0..key.params.k {
        let title = format!("hints out of order in row {row}: 128 and then 127");
        series.push(Check::single(title, Encoding::of_row(key, row, [128, 127]).refusal(key)));
    }
    series
}

/// Sets each byte in turn as the only unused one that is not zero, and then two at once.
fn unused_bytes(key: &OpenKey<'_>) -> Vec<Check> {
    let omega = key.params.omega;
    let mut series = Vec::new();
    for index in 0..omega {
        // The byte is the first that is unused, or else none is used.
        let used = if index % 3 == 0 { index } else { 0 };
        let mut encoding = Encoding::of_row(key, key.params.k - 1, 0..used as u8);
        let value = 1 << ((index + index / 8) % 8);
        encoding.positions[index] = value;
        let title =
            format!("an unused hint that is not zero: {value} at byte {index} of the hints");
        let aim = at_byte("the check of the unused hints", index);
        series.push(Check::single(title, encoding.refusal(key)).with_aim(aim));
    }
    for distance in [1, 8] {
        let mut encoding = Encoding::empty(key);
        encoding.positions[0] = 0x80;
        encoding.positions[distance] = 0x80;
        let title =
            format!("128 as the unused hints 0 and {distance}, which cancel in an XOR or a sum");
        series.push(Check::single(title, encoding.refusal(key)));
    }
    series
}

/// Makes the count of each row in turn go down, and go past omega.
fn wrong_counts(key: &OpenKey<'_>) -> Vec<Check> {
    let omega = key.params.omega as u8;
    let mut series = Vec::new();
    for row in 0..key.params.k {
        if row > 0 {
            // The one hint is at position 0, so it passes for an unused byte once it is not counted.
            let mut falling = Encoding::of_row(key, row - 1, [0]);
            falling.counts[row..].fill(0);
            let title = format!("a count of hints that goes down in row {row}");
            series.push(Check::single(title, falling.refusal(key)));
        }

        // The hint after the last is read from the first count. It must be in order too.
        let mut beyond = Encoding::of_row(key, 0, 0..omega);
        beyond.counts[row..].fill(omega + 1);
        let title = format!("a count of hints one above omega in row {row}");
        series.push(Check::single(title, beyond.refusal(key)));
    }
    for count in [128, 255] {
        let mut encoding = Encoding::empty(key);
        encoding.counts.fill(count);
        series.push(Check::single(format!("counts of hints of {count}"), encoding.refusal(key)));
    }
    series
}
