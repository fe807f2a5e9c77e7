//! Parses and describes the values that several options take.

use pqcha_runtime::Scheme;
use pqcha_software::functions::StandardFunction;

/// Splits `NAME=VALUE` into the name and the value.
pub fn parse_assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok((name.into(), value.into())),
        _ => Err("expected NAME=VALUE"),
    }
}

/// Lists the names of all schemes, for a help text.
pub fn scheme_names() -> String {
    let names: Vec<_> = Scheme::ALL.iter().map(Scheme::to_string).collect();
    names.join(", ")
}

/// Parses the name of a function that belongs to no scheme.
pub fn parse_function(text: &str) -> Result<StandardFunction, String> {
    StandardFunction::named(text).ok_or_else(|| {
        let names: Vec<_> = StandardFunction::all().map(StandardFunction::name).collect();
        format!("expected one of {}", names.join(", "))
    })
}
