//! Puts lists into the sentences of a sweep.

/// Joins `items` as in `a, b and c`.
pub(super) fn listed(items: &[String]) -> String {
    match items {
        [earlier @ .., last] if !earlier.is_empty() => format!("{} and {last}", earlier.join(", ")),
        _ => items.concat(),
    }
}
