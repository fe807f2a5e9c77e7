//! Names the parts of a field that differ.

use pqcha_runtime::Scheme;
use pqcha_software::anatomy;

use crate::record::first_difference;

/// The name of the first part of the output `field` that differs, and a sentence about all of them.
pub(super) fn compare(
    scheme: Scheme,
    field: &str,
    expected: &[u8],
    got: &[u8],
) -> Option<(String, String)> {
    let parts = anatomy(scheme, field);
    let end = parts.last()?.bytes.end;
    let mut stretches: Vec<_> = parts
        .iter()
        .map(|part| (part.name.as_str(), part.bytes.clone(), part.coefficient_bits))
        .collect();
    stretches
        .extend((field == "sm").then(|| ("the message", end..expected.len().max(got.len()), None)));

    let within = |bytes: &[u8], range: &std::ops::Range<usize>| {
        bytes[range.start.min(bytes.len())..range.end.min(bytes.len())].to_vec()
    };
    let (wrong, right): (Vec<_>, Vec<_>) =
        stretches.iter().partition(|(_, range, _)| within(expected, range) != within(got, range));
    let (first, range, bits) = wrong.first()?;
    let (ours, theirs) = (within(expected, range), within(got, range));
    let coefficient = first_difference(&ours, &theirs).zip(*bits).and_then(|(byte, bits)| {
        let bit = (ours.get(byte)? ^ theirs.get(byte)?).trailing_zeros() as usize;
        Some(format!(", from coefficient {}", (8 * byte + bit) / bits))
    });

    let differing = expected.iter().zip(got).filter(|(a, b)| a != b).count()
        + expected.len().abs_diff(got.len());
    let list = |parts: &[&(&str, _, _)]| {
        parts.iter().map(|(name, ..)| *name).collect::<Vec<_>>().join(", ")
    };
    let others = match (&wrong[1..], &right[..]) {
        ([], _) => "and nowhere else".to_owned(),
        (_, []) => "and in every other part".to_owned(),
        (more, right) if more.len() <= right.len() => format!("and in {}", list(more)),
        (_, right) => format!("and in all but {}", list(right)),
    };
    let (coefficient, total) = (coefficient.unwrap_or_default(), expected.len().max(got.len()));
    Some((
        (*first).to_owned(),
        format!("it differs in {first}{coefficient}, {others} ({differing} of {total} bytes)"),
    ))
}
