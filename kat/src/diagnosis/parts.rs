//! Names the parts of an output that differ.

use std::ops::Range;

use pqcha_runtime::Scheme;
use pqcha_software::schemes::algorithm;

/// This many wrong coefficients are shown. Of a secret key, which has no place in a log, only one is.
const COEFFICIENTS_SHOWN: usize = 4;

/// Where an output differs from the expected one.
pub(super) struct Difference {
    /// The name of the first part that differs.
    pub first_part: String,
    /// A sentence about all of them, and one about the coefficients of the first if it has some.
    pub sentences: Vec<String>,
}

/// One part, as it was expected and as it came.
struct Compared<'a> {
    name: String,
    /// Where it begins in the output.
    start: usize,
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
        start: bytes.start,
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
    let wrong_coefficients = wrong_coefficients(first);
    let from = match wrong_coefficients.first() {
        Some(first) => format!(", from coefficient {}", first.index),
        None => String::new(),
    };
    let differing = total - expected.iter().zip(got).filter(|(a, b)| a == b).count();
    let name = &first.name;
    let sentence = format!("it differs in {name}{from}, {others} ({differing} of {total} bytes)");
    let shown = if field == "sk" { 1 } else { COEFFICIENTS_SHOWN };
    let coefficients = list_coefficients(scheme, name, &wrong_coefficients, shown);
    let sentences = [sentence].into_iter().chain(coefficients).collect();
    Some(Difference { first_part: name.clone(), sentences })
}

/// Returns as much of `range` as `bytes` has.
fn within<'a>(bytes: &'a [u8], range: &Range<usize>) -> &'a [u8] {
    let end = range.end.min(bytes.len());
    &bytes[range.start.min(end)..end]
}

/// One coefficient that differs, as it is packed.
struct WrongCoefficient {
    index: usize,
    /// The byte of the output in which it begins.
    byte: usize,
    expected: u32,
    got: u32,
}

fn wrong_coefficients(part: &Compared<'_>) -> Vec<WrongCoefficient> {
    let Some(width) = part.coefficient_bits else { return Vec::new() };
    let coefficient = |bytes: &[u8], index: usize| -> u32 {
        let bit = |position: usize| u32::from(bytes[position / 8] >> (position % 8) & 1);
        (0..width).map(|lane| bit(index * width + lane) << lane).sum()
    };
    let count = 8 * part.expected.len().min(part.got.len()) / width;
    let both = (0..count).map(|index| WrongCoefficient {
        index,
        byte: part.start + index * width / 8,
        expected: coefficient(part.expected, index),
        got: coefficient(part.got, index),
    });
    both.filter(|coefficient| coefficient.expected != coefficient.got).collect()
}

/// Lists the first `shown` of the `wrong` coefficients of the polynomial `name`, if there are any.
fn list_coefficients(
    scheme: Scheme,
    name: &str,
    wrong: &[WrongCoefficient],
    shown: usize,
) -> Option<String> {
    let value = |packed| algorithm(scheme).unpacked_coefficient(name, packed);
    let describe = |&WrongCoefficient { index, byte, expected, got }: &WrongCoefficient| {
        format!("{index} (byte {byte}) expected {}, got {}", value(expected), value(got))
    };
    let listed: Vec<_> = wrong.iter().take(shown).map(describe).collect();
    let count = wrong.len();
    let more = if count > shown { format!("; and {} more", count - shown) } else { String::new() };
    (count > 0).then(|| format!("in {name}, coefficient {}{more}", listed.join("; ")))
}

fn names(parts: &[Compared<'_>]) -> String {
    parts.iter().map(|part| part.name.as_str()).collect::<Vec<_>>().join(", ")
}
