//! The hex of one field of a vector file: in one piece, in groups, or as a list of numbers with `0x`.
//!
//! A space may split a byte here, since the length of the field is checked afterwards. The files of
//! a single call have no such check, so `operand` reads hex by stricter rules.

use std::fmt;

/// Why a text is not read as hex. It prints as the rest of a sentence about the value.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum HexError {
    Character {
        byte: usize,
        found: char,
    },
    OddDigits(usize),
    /// In `1 2 ff`, the `1` could be a byte or half of one.
    SingleDigits,
    /// In `0x1 0xdeadbeef`, nothing says how many zeros were left out.
    UnevenNumbers,
}

impl fmt::Display for HexError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Character { byte, found } => write!(f, "is not hex: byte {byte} has {found:?}"),
            Self::OddDigits(digits) => write!(f, "has an odd number of hex digits ({digits})"),
            Self::SingleDigits => write!(
                f,
                "has single digits between spaces; write each byte with two digits, or with `0x`"
            ),
            Self::UnevenNumbers => write!(
                f,
                "has `0x` numbers of different widths; write each with all its leading zeros"
            ),
        }
    }
}

/// Returns the bytes of `text`. Where each word has its own `0x`, each is a number, so `0x1 0x2 0xff` is
/// three bytes. Otherwise spaces mean nothing.
pub(crate) fn decode(text: &str) -> Result<Vec<u8>, HexError> {
    if let Ok(bytes) = hex::decode(text) {
        return Ok(bytes);
    }
    let words = text.split_whitespace();
    if words.clone().all(|word| without_prefix(word).is_some()) {
        decode_numbers(words.filter_map(without_prefix))
    } else {
        let text = text.trim_start();
        decode_groups(without_prefix(text).unwrap_or(text).split_whitespace())
    }
}

/// Tells whether `text` ends in a number such as `0xf`, although all its other numbers have two digits.
pub(crate) fn ends_in_half_a_byte(text: &str) -> bool {
    let is_single_digit = |word: &str| without_prefix(word).is_some_and(|digits| digits.len() == 1);
    let mut words = text.split_whitespace();
    words.next_back().is_some_and(is_single_digit) && !words.any(is_single_digit)
}

fn without_prefix(word: &str) -> Option<&str> {
    word.strip_prefix("0x").or(word.strip_prefix("0X"))
}

/// Decodes numbers that each had a `0x`. Either every one must be a byte, or all must have one width.
fn decode_numbers<'a>(numbers: impl Iterator<Item = &'a str> + Clone) -> Result<Vec<u8>, HexError> {
    let are_bytes = numbers.clone().all(|number| matches!(number.len(), 1 | 2));
    let first_width = numbers.clone().next().map_or(0, str::len);
    let mut digits = String::new();
    for number in numbers.clone() {
        if are_bytes && number.len() == 1 {
            digits.push('0');
        }
        digits.push_str(number);
    }
    let bytes = decode_digits(&digits)?;
    let has_whole_width =
        |number: &str| number.len() == first_width && first_width.is_multiple_of(2);
    if are_bytes || numbers.into_iter().all(has_whole_width) {
        Ok(bytes)
    } else {
        Err(HexError::UnevenNumbers)
    }
}

/// Decodes digits that spaces have split into groups.
fn decode_groups<'a>(groups: impl Iterator<Item = &'a str> + Clone) -> Result<Vec<u8>, HexError> {
    let bytes = decode_digits(&groups.clone().collect::<String>())?;
    let widths = groups.map(str::len);
    if widths.clone().all(|width| width <= 2) && widths.min() == Some(1) {
        return Err(HexError::SingleDigits);
    }
    Ok(bytes)
}

fn decode_digits(digits: &str) -> Result<Vec<u8>, HexError> {
    match digits.chars().enumerate().find(|(_, digit)| !digit.is_ascii_hexdigit()) {
        Some((index, found)) => Err(HexError::Character { byte: index / 2, found }),
        None => hex::decode(digits).map_err(|_| HexError::OddDigits(digits.len())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_print_three_bytes_gives_those_bytes() {
        for text in ["0102ff", "0X0102FF", "01 02 ff", "0x01 02ff", "010 2ff", "0x1 0x2 0xff"] {
            assert_eq!(decode(text), Ok(vec![1, 2, 255]), "{text}");
        }
        assert_eq!(decode("0x0001 0x02ff"), Ok(vec![0, 1, 2, 255]));
    }

    #[test]
    fn text_with_two_readings_is_refused() {
        assert_eq!(decode("1 2 ff"), Err(HexError::SingleDigits));
        assert_eq!(decode("0x1 2 ff"), Err(HexError::SingleDigits));
        assert_eq!(decode("0x12 0xdeadbeef"), Err(HexError::UnevenNumbers));
        assert_eq!(decode("0x123 0x456"), Err(HexError::UnevenNumbers));
        assert_eq!(decode("0x01 0x"), Err(HexError::UnevenNumbers));
    }
}
