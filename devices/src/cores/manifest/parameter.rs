//! The values of parameters and defines, and their way into Verilog text.

use toml::Value;

/// A value for a parameter of the top module, which is safe to write into Verilog.
#[derive(Clone, Debug, PartialEq)]
pub struct ParameterValue {
    written: Value,
    verilog: String,
}

impl ParameterValue {
    /// A value as it stands in a manifest. The error goes on from the parameter's name.
    pub fn new(written: Value) -> Result<Self, String> {
        let verilog = match &written {
            Value::String(text) => number_or_string(text)?,
            other => number(other)?,
        };
        Ok(Self { written, verilog })
    }

    /// A value from the command line. It is read as in a manifest, but a string needs no quotes.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        // TOML forbids the leading zeros that a script's counter may have.
        if let Ok(number) = text.parse() {
            return Self::new(Value::Integer(number));
        }
        if is_verilog_number(text) {
            return Self::new(text.into());
        }
        if let Ok(value) = text.parse() {
            return Self::new(value);
        }
        // As a string, a mistyped number would reach the core as the bytes of its text.
        let unsigned = text.trim_start_matches(['+', '-', '.']);
        let is_like_a_number = unsigned.starts_with(|first: char| first.is_ascii_digit());
        let is_like_a_flag = ["true", "false"].iter().any(|flag| text.eq_ignore_ascii_case(flag));
        if text.is_empty() || is_like_a_number || is_like_a_flag {
            return Err(format!(
                "is no value like 16, 0x10, 8'h10 or true; a string needs its quotes here, as in '\"{}\"'",
                text.escape_debug()
            ));
        }
        Self::new(text.into())
    }

    /// As a manifest has it.
    pub(super) fn written(&self) -> &Value {
        &self.written
    }

    pub(super) fn verilog(&self) -> &str {
        &self.verilog
    }
}

/// The text of a macro. A string is Verilog already, and has to stay within its one line.
pub(super) fn macro_text(value: &Value) -> Result<String, String> {
    let Value::String(text) = value else { return number(value) };
    if text.contains(char::is_control) || text.trim_end().ends_with('\\') {
        return Err("must be one line, with no control character and no `\\` at its end".into());
    }
    Ok(text.clone())
}

/// Whether Verilog takes `name` without an escape (IEEE 1800-2017, 5.6).
pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_$".contains(letter))
}

fn number(value: &Value) -> Result<String, String> {
    match value {
        // A plain number has 32 bits in Verilog.
        Value::Integer(number) if i32::try_from(*number).is_ok() => Ok(number.to_string()),
        Value::Integer(number) => Ok(format!("64'sh{number:x}")),
        Value::Boolean(flag) => Ok(u8::from(*flag).to_string()),
        Value::Float(number) if number.is_finite() => Ok(format!("{number:?}")),
        _ => Err("must be a number or a string".into()),
    }
}

/// A number such as `8'hff` stays as it is, and anything else is a string.
fn number_or_string(text: &str) -> Result<String, String> {
    if is_verilog_number(text) {
        return Ok(text.into());
    }
    let begins_like_a_number = text
        .split_once('\'')
        .is_some_and(|(width, _)| width.chars().all(|digit| digit.is_ascii_digit()));
    if begins_like_a_number {
        return Err("is no Verilog number like 8'hff".into());
    }
    // The tools disagree about escapes in a string on their command lines.
    match text.chars().find(|letter| letter.is_control() || "\"\\".contains(*letter)) {
        Some(letter) => Err(format!("is a string, which cannot have the character {letter:?}")),
        None => Ok(format!("\"{text}\"")),
    }
}

/// Whether `text` is a number with a base, or one such as `'1` that fills any width
/// (IEEE 1800-2017, 5.7.1).
fn is_verilog_number(text: &str) -> bool {
    let Some((width, rest)) = text.split_once('\'') else { return false };
    let rest = rest.to_ascii_lowercase();
    if width.is_empty() && ["0", "1", "x", "z"].contains(&rest.as_str()) {
        return true;
    }
    let mut letters = rest.strip_prefix('s').unwrap_or(&rest).chars();
    let radix = match letters.next() {
        Some('b') => 2,
        Some('o') => 8,
        Some('d') => 10,
        Some('h') => 16,
        _ => return false,
    };
    let digits = letters.as_str();
    width.chars().all(|digit| digit.is_ascii_digit())
        && digits.starts_with(|first| first != '_')
        && digits.chars().all(|digit| digit.is_digit(radix) || "xz?_".contains(digit))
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
