//! Writes the numbers of the report's sentences.

/// Rounds a count to a whole number, and sets its thousands apart with commas.
pub(crate) fn whole(count: f64) -> String {
    let digits = format!("{:.0}", count.abs().round());
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    let sign = if count.round() < 0.0 { "-" } else { "" };
    format!("{sign}{}", groups.collect::<Vec<_>>().join(","))
}
