//! Names the parts of an output that differ.

use std::ops::Range;

use pqcha_runtime::Scheme;

use crate::record::first_difference;

/// Where an output differs from the expected one.
pub(super) struct Difference {
    /// The name of the first part that differs.
    pub first_part: String,
    /// A sentence about all of them.
    pub sentence: String,
}

/// One part, as it was expected and as it came.
struct Compared<'a> {
    name: String,
    coefficient_bits: Option<usize>,
    expected: &'a [u8],
    got: &'a [u8],
}

/// Compares two values of the output `field`. It returns `None` if the output has no parts.
pub(super) fn compare(
    scheme: Scheme,
    field: &str,
    expected: &[u8],
    got: &[u8],
) -> Option<Difference> {
    let total = expected.len().max(got.len());
    let compared = |name, bytes: Range<usize>, coefficient_bits| Compared {
        name,
        coefficient_bits,
        expected: within(expected, &bytes),
        got: within(got, &bytes),
    };
    let parts = scheme.shape().parts_of(field);
    let end = parts.last()?.bytes.end;
    let mut all: Vec<_> = parts
        .into_iter()
        .map(|part| compared(part.name, part.bytes, part.coefficient_bits))
        .collect();
    if field == "sm" {
        all.push(compared("the message".into(), end..total, None));
    }

    let (wrong, right): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|part| part.expected != part.got);
    let (first, also_wrong) = wrong.split_first()?;
    let others = if also_wrong.is_empty() {
        "and nowhere else".to_owned()
    } else if right.is_empty() {
        "and in every other part".to_owned()
    } else if also_wrong.len() <= right.len() {
        format!("and in {}", names(also_wrong))
    } else {
        format!("and in all but {}", names(&right))
    };
    let from = match first_wrong_coefficient(first) {
        Some(index) => format!(", from coefficient {index}"),
        None => String::new(),
    };
    let differing = total - expected.iter().zip(got).filter(|(a, b)| a == b).count();
    let name = &first.name;
    let sentence = format!("it differs in {name}{from}, {others} ({differing} of {total} bytes)");
    Some(Difference { first_part: name.clone(), sentence })
}

/// Returns as much of `range` as `bytes` has.
fn within<'a>(bytes: &'a [u8], range: &Range<usize>) -> &'a [u8] {
    let end = range.end.min(bytes.len());
    &bytes[range.start.min(end)..end]
}

fn first_wrong_coefficient(part: &Compared<'_>) -> Option<usize> {
    let byte = first_difference(part.expected, part.got)?;
    let bit = (part.expected.get(byte)? ^ part.got.get(byte)?).trailing_zeros() as usize;
    Some((8 * byte + bit) / part.coefficient_bits?)
}

fn names(parts: &[Compared<'_>]) -> String {
    parts.iter().map(|part| part.name.as_str()).collect::<Vec<_>>().join(", ")
}
