//! Writes numbers for people.

use crate::units::NS_PER_US;

/// Writes a time as microseconds: with two decimals below 10, and else with the one that PQC-HA gives.
pub fn microseconds(nanoseconds: f64) -> String {
    let value = nanoseconds / NS_PER_US;
    let decimals = if value < 10.0 { 2 } else { 1 };
    format!("{value:.decimals$}")
}

/// Rounds to three significant digits, and sets the thousands apart with commas.
pub fn significant(value: f64) -> String {
    if !value.is_normal() {
        return value.to_string();
    }
    if value < 0.0 {
        return format!("-{}", significant(-value));
    }
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    with_commas(&rounded.to_string())
}

/// Rounds to two decimals, and sets the thousands apart with commas.
pub(crate) fn grouped(value: f64) -> String {
    let sign = if value < 0.0 { "-" } else { "" };
    let rounded = (value.abs() * 100.0).round() / 100.0;
    format!("{sign}{}", with_commas(&rounded.to_string()))
}

/// Rounds to a whole number, and sets the thousands apart with commas.
pub fn whole(count: f64) -> String {
    grouped(count.round())
}

/// Sets the thousands of a number apart, which `text` has with no sign.
pub(crate) fn with_commas(text: &str) -> String {
    let point = text.find('.').unwrap_or(text.len());
    let (whole, fraction) = text.split_at(point);
    let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",") + fraction
}

/// Writes a number with its noun, such as `1 PE` or `2 PEs`.
pub fn counted(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_digits_are_kept_at_any_size() {
        let values = [0.0, 0.007_812_5, 1.0, 9.996, 123.4, 1234.0, 999_999.0];
        let texts = ["0", "0.00781", "1", "10", "123", "1,230", "1,000,000"];
        assert_eq!(values.map(significant), texts);
        assert_eq!(significant(-1.2345), "-1.23");
    }
}
