//! The size of a buffer: a number of bytes, or a sum like `"4 * n + 16"` with at most one name in it.

use pqcha_runtime::spec::Size;
use toml::Value;

use super::entry::is_argument_name;

/// Reads the value of `bytes` or `room`.
pub(crate) fn parse_size(value: &Value) -> Result<Size, String> {
    let size = match value {
        // `pqcha core init` writes this for a size that it cannot know.
        Value::String(text) if text == "?" => {
            return Err("replace the \"?\" with the buffer's size".into());
        }
        Value::String(text) => parse_sum(text),
        Value::Integer(bytes @ 0..) => Some(Size::fixed(*bytes as usize)),
        _ => None,
    };
    size.ok_or_else(|| "a size is bytes, like 32 or \"4 * n + 16\"".into())
}

/// Writes `size` as [`parse_size`] reads it.
pub(crate) fn written_size(size: &Size) -> Value {
    match size.terms() {
        (None, bytes) => bytes.into(),
        (Some((factor, name)), bytes @ 0..) => format!("{factor} * {name} + {bytes}").into(),
        (Some((factor, name)), bytes) => format!("{factor} * {name} - {}", -bytes).into(),
    }
}

/// Reads terms joined by `+` and `-`. At most one has a name, and that one is not subtracted.
fn parse_sum(text: &str) -> Option<Size> {
    let mut constant = 0;
    let mut multiple_of_name = None;
    // With a `+` before each `-`, every term begins at a `+` and keeps its own sign.
    let text = text.replace('-', "+-");
    for term in text.split('+').map(str::trim) {
        let is_subtracted = term.starts_with('-');
        let Product { factor, name } = Product::parse(term.strip_prefix('-').unwrap_or(term))?;
        match name {
            None if is_subtracted => constant -= i64::from(factor),
            None => constant += i64::from(factor),
            Some(_) if is_subtracted || multiple_of_name.is_some() => return None,
            Some(name) => multiple_of_name = Some((factor, name)),
        }
    }
    match multiple_of_name {
        Some((factor, name)) => Some(Size::times(factor, name, constant)),
        None => usize::try_from(constant).ok().map(Size::fixed),
    }
}

/// One term of a sum: numbers and at most one name, joined by `*`.
struct Product<'a> {
    /// The product of the numbers.
    factor: u32,
    name: Option<&'a str>,
}

impl<'a> Product<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let mut product = Self { factor: 1, name: None };
        for part in text.split('*').map(str::trim) {
            if part.starts_with(|first: char| first.is_ascii_digit()) {
                product.factor = product.factor.checked_mul(part.parse().ok()?)?;
            } else if is_argument_name(part) && product.name.is_none() {
                product.name = Some(part);
            } else {
                return None;
            }
        }
        Some(product)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_is_a_multiple_of_one_name_plus_a_constant() {
        let value_of = |name: &str| if name == "n" { Some(10) } else { None };
        for (text, bytes) in [
            ("n", 10),
            ("4 * n", 40),
            ("n*4*2 + 16", 96),
            ("2420 + n", 2430),
            ("n - 3", 7),
            ("4 * 256", 1024),
        ] {
            assert_eq!(parse_sum(text).unwrap().resolve(value_of), Some(bytes), "{text}");
        }
        for text in ["", "n * n", "n + n", "4 - n", "n / 2", "4 n", "1 - 2", "n +", "99999 * 99999"]
        {
            assert_eq!(parse_sum(text), None, "{text}");
        }
    }
}
