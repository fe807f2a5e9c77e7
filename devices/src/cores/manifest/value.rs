//! The values of parameters and macros, and their way into Verilog text.
//!
//! An error here is the end of a sentence that begins with the name of the parameter or the macro.

use toml::Value;

use crate::cores::declared::is_word_letter;

/// A value for a parameter of the top module, which is safe to write into Verilog.
#[derive(Clone, Debug, PartialEq)]
pub struct ParameterValue {
    written: Value,
    verilog: String,
}

impl ParameterValue {
    /// Takes a value as it stands in a manifest. The error is the end of a sentence that begins with
    /// the parameter's name.
    pub fn new(written: Value) -> Result<Self, String> {
        let verilog = match &written {
            Value::String(text) => verilog_number_or_string(text)?,
            other => verilog_number(other)?,
        };
        Ok(Self { written, verilog })
    }

    /// Reads a value from the command line. It is read as in a manifest, but a string needs no quotes.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        // TOML forbids the leading zeros that a script's counter may have.
        if let Ok(number) = text.parse::<i64>() {
            return Self::new(Value::Integer(number));
        }
        if is_verilog_number(text) {
            return Self::new(Value::String(text.into()));
        }
        if let Ok(value) = text.parse::<Value>() {
            return Self::new(value);
        }
        // As a string, a mistyped number would reach the core as the bytes of its text.
        if text.is_empty() || looks_like_number_or_flag(text) {
            return Err(format!(
                "is no value like 16, 0x10, 8'h10 or true; \
                 a string needs its quotes here, as in '\"{}\"'",
                text.escape_debug()
            ));
        }
        Self::new(Value::String(text.into()))
    }

    /// Returns the value as a manifest would have it.
    pub(super) fn written(&self) -> &Value {
        &self.written
    }

    /// Returns the value as Verilog text.
    pub(super) fn verilog(&self) -> &str {
        &self.verilog
    }
}

/// Returns the Verilog text of a parameter's value in a manifest.
pub(super) fn parameter_text(value: &Value) -> Result<String, String> {
    Ok(ParameterValue::new(value.clone())?.verilog)
}

/// Returns the Verilog text of a macro. A string is Verilog already, and has to stay within its line.
pub(super) fn macro_text(value: &Value) -> Result<String, String> {
    let Value::String(text) = value else { return verilog_number(value) };
    if text.contains(char::is_control) || text.trim_end().ends_with('\\') {
        return Err("must be one line, with no control character and no `\\` at its end".into());
    }
    Ok(text.clone())
}

/// Tells whether Verilog takes `name` without an escape (IEEE 1800-2017, 5.6).
pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.chars().all(is_word_letter)
}

fn looks_like_number_or_flag(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['+', '-', '.']);
    unsigned.starts_with(|first: char| first.is_ascii_digit())
        || text.eq_ignore_ascii_case("true")
        || text.eq_ignore_ascii_case("false")
}

/// Writes a number or a flag of TOML as Verilog.
fn verilog_number(value: &Value) -> Result<String, String> {
    match value {
        // A number without a width has 32 bits in Verilog.
        Value::Integer(number) if i32::try_from(*number).is_ok() => Ok(number.to_string()),
        Value::Integer(number) => Ok(format!("64'sh{number:x}")),
        Value::Boolean(flag) => Ok(u8::from(*flag).to_string()),
        Value::Float(number) if number.is_finite() => Ok(format!("{number:?}")),
        _ => Err("must be a number or a string".into()),
    }
}

/// Writes a string of TOML as Verilog. A number such as `8'hff` stays as it is, and anything else
/// gets quotes.
fn verilog_number_or_string(text: &str) -> Result<String, String> {
    if is_verilog_number(text) {
        return Ok(text.into());
    }
    if text.split_once('\'').is_some_and(|(width, _)| is_width(width)) {
        return Err("is no Verilog number like 8'hff".into());
    }
    // The tools disagree about escapes in a string on their command lines.
    let needs_escape = |letter: &char| letter.is_control() || ['"', '\\'].contains(letter);
    match text.chars().find(needs_escape) {
        Some(letter) => Err(format!("is a string, which cannot have the character {letter:?}")),
        None => Ok(format!("\"{text}\"")),
    }
}

/// Tells whether `text` is a number with a base, or one such as `'1` that fills any width
/// (IEEE 1800-2017, 5.7.1).
fn is_verilog_number(text: &str) -> bool {
    let Some((width, after_width)) = text.split_once('\'') else { return false };
    let after_width = after_width.to_ascii_lowercase();
    if width.is_empty() && ["0", "1", "x", "z"].contains(&after_width.as_str()) {
        return true;
    }
    let base_and_digits = after_width.strip_prefix('s').unwrap_or(&after_width);
    let Some((base, digits)) = base_and_digits.split_at_checked(1) else { return false };
    let radix = match base {
        "b" => 2,
        "o" => 8,
        "d" => 10,
        "h" => 16,
        _ => return false,
    };
    is_width(width)
        && !digits.is_empty()
        && !digits.starts_with('_')
        && digits.chars().all(|digit| digit.is_digit(radix) || "xz?_".contains(digit))
}

/// Tells whether `text` can stand before the `'` of a number. It may be empty.
fn is_width(text: &str) -> bool {
    text.chars().all(|digit| digit.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verilog(text: &str) -> Option<String> {
        ParameterValue::parse(text).ok().map(|value| value.verilog)
    }

    #[test]
    fn the_command_line_has_the_values_of_a_manifest() {
        for (text, expected) in [
            ("false", "0"),
            ("true", "1"),
            ("0x10", "16"),
            ("0b101", "5"),
            ("1_000", "1000"),
            ("007", "7"),
            ("-3", "-3"),
            ("2.5", "2.5"),
            ("4294967296", "64'sh100000000"),
            ("8'hff", "8'hff"),
            ("'1", "'1"),
            ("\"8'hff\"", "8'hff"),
            ("\"16\"", "\"16\""),
            ("'TRUE'", "\"TRUE\""),
            ("roms/a b.hex", "\"roms/a b.hex\""),
            ("it's", "\"it's\""),
        ] {
            assert_eq!(verilog(text).as_deref(), Some(expected), "{text}");
        }
    }

    #[test]
    fn a_mistyped_number_or_text_that_would_leave_its_quotes_is_refused() {
        let mistyped = ["", "0X10", "16k", "1,5", "False", "8'hfg", "0x10000000000000000", "nan"];
        let unsafe_text = ["a\"b", "a\\", "a\nb", "8'hff), .Q(1", "[1]"];
        for text in mistyped.into_iter().chain(unsafe_text) {
            assert_eq!(verilog(text), None, "{text}");
        }
    }
}
