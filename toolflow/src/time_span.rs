//! Reads the time limits that users write, in a sweep file or on the command line.

use std::time::Duration;

/// Reads a length of time of at least a second, such as `90m`.
pub fn parse_time_span(text: &str) -> Result<Duration, String> {
    // `M` is a month to the parser, and a minute to most people.
    let is_ambiguous = text.contains('M');
    match humantime::parse_duration(text) {
        Ok(length) if length.as_secs() > 0 && !is_ambiguous => Ok(length),
        _ => Err(format!("`{text}` is no length of time like \"90m\", \"12h\" or \"2d\"")),
    }
}
