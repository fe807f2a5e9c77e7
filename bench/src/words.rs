//! Numbers for people, and results for scripts.

/// Microseconds, to three significant digits or to the tenth that the paper gives.
pub fn microseconds(nanoseconds: f64) -> String {
    let value = nanoseconds / 1000.0;
    format!("{value:.*}", if value < 10.0 { 2 } else { 1 })
}

/// Three significant digits, with thousands set apart.
pub fn significant(value: f64) -> String {
    if !value.is_normal() {
        return value.to_string();
    } else if value < 0.0 {
        return format!("-{}", significant(-value));
    }
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    let text = rounded.to_string();
    let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
    let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",") + fraction
}

/// `1 PE`, `2 PEs`.
pub fn counted(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

/// Indented, and with a line end.
pub fn to_json(result: &impl serde::Serialize) -> String {
    format!("{:#}\n", serde_json::json!(result))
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
