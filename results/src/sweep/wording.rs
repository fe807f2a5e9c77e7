//! Puts numbers and lists into the sentences of a sweep.

/// Writes every digit of a count, and sets the thousands apart. A count that is just over a budget
/// must not be rounded onto it.
pub(super) fn with_separators(count: f64) -> String {
    let mut text = count.to_string();
    let mut end_of_group = text.find('.').unwrap_or(text.len());
    while end_of_group > 3 {
        end_of_group -= 3;
        text.insert(end_of_group, ',');
    }
    text
}

/// Joins `items` as in `a, b and c`.
pub(super) fn listed(items: &[String]) -> String {
    match items {
        [earlier @ .., last] if !earlier.is_empty() => format!("{} and {last}", earlier.join(", ")),
        _ => items.concat(),
    }
}
