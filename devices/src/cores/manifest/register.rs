//! One line of a function: a register, and what it holds.

use std::num::{NonZeroU8, NonZeroU16};

use pqcha_runtime::spec::{ByteOrder, Size};
use pqcha_system::settings::plain;
use serde::Deserialize;
use toml::Value;

/// The long form. `0x20 = "pk"` stands for `{ name = "pk" }`, and `0x20 = 3` for `{ constant = 3 }`.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    pub name: Option<String>,
    pub input: Option<String>,
    pub output: Option<String>,
    pub inout: Option<String>,
    pub constant: Option<i64>,
    pub bytes: Option<Value>,
    pub room: Option<Value>,
    pub bits: Option<u32>,
    pub byte_order: Option<String>,
    pub secret: Option<bool>,
    pub port: Option<bool>,
    pub align: Option<NonZeroU16>,
}

impl Entry {
    pub fn parse(value: &Value) -> Result<Self, String> {
        let entry = match value {
            Value::String(name) => Self { name: Some(name.clone()), ..Self::default() },
            Value::Integer(constant) => Self { constant: Some(*constant), ..Self::default() },
            Value::Table(_) => {
                value.clone().try_into().map_err(|it: toml::de::Error| plain(it.message()))?
            }
            _ => return Err("a register holds a \"name\", a whole number or a table in { }".into()),
        };
        let names = [&entry.name, &entry.input, &entry.output, &entry.inout].into_iter().flatten();
        let is_plain = |name: &String| !name.is_empty() && name.chars().all(is_of_name);
        if let Some(name) = names.clone().find(|name| !is_plain(name)) {
            return Err(format!("`{name}` is no name of letters, digits and `_`"));
        }
        if names.count() + entry.constant.iter().count() != 1 {
            return Err(
                "a register has just one of `name`, `input`, `output`, `inout` and `constant`"
                    .into(),
            );
        }
        if entry.align.is_some() && entry.name.as_deref() != Some("count") {
            return Err("`align` belongs to the register that holds \"count\"".into());
        }
        match entry.bits {
            None | Some(32 | 64) => Ok(entry),
            Some(bits) => Err(format!("a register has 32 or 64 bits, not {bits}")),
        }
    }

    /// It says something that only a buffer can have.
    pub fn describes_a_buffer(&self) -> bool {
        self.bytes.is_some()
            || self.room.is_some()
            || self.byte_order.is_some()
            || self.secret.is_some()
            || self.port.is_some()
    }
}

fn is_of_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub(super) fn offset(key: &str) -> Result<u32, String> {
    let number = match key.to_ascii_lowercase().strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => key.parse().ok(),
    };
    match number.filter(|&offset| offset < 1 << 30) {
        None => {
            Err(format!("`{key}` is no register like 0x20; the register stands left of the `=`"))
        }
        Some(offset @ ..0x10) => {
            Err(format!("{offset:#x} is one of the control registers, which end at 0xf"))
        }
        Some(offset) if offset % 4 != 0 => Err(format!("{offset:#x} is no multiple of 4")),
        Some(offset) => Ok(offset),
    }
}

pub(super) fn byte_order(text: &str) -> Result<ByteOrder, String> {
    let bits = text.strip_prefix("big").and_then(|bits| bits.parse::<u16>().ok());
    let word = bits.filter(|bits| bits.is_power_of_two() && (16..=512).contains(bits));
    match (text, word.and_then(|bits| NonZeroU8::new((bits / 8) as u8))) {
        ("little", _) => Ok(ByteOrder::Little),
        ("reversed", _) => Ok(ByteOrder::Reversed),
        (_, Some(word)) => Ok(ByteOrder::Big(word)),
        _ => Err(format!(
            "`{text}` is none of \"little\", \"reversed\", and \"big16\" to \"big512\""
        )),
    }
}

/// A number, or a sum like `"4 * n + 16"` with at most one name in it.
pub(super) fn size(value: &Value) -> Result<Size, String> {
    let text = match value {
        Value::Integer(bytes @ 0..) => return Ok(Size::fixed(*bytes as usize)),
        Value::String(text) if text == "?" => {
            return Err("replace the \"?\" with the buffer's size".into());
        }
        Value::String(text) => Some(text),
        _ => None,
    };
    text.and_then(|text| sum(text))
        .ok_or_else(|| "a size is bytes, like 32 or \"4 * n + 16\"".into())
}

fn sum(text: &str) -> Option<Size> {
    let (text, mut scalar, mut constant) = (text.replace('-', "+-"), None, 0);
    for term in text.split('+').map(str::trim) {
        let (sign, term) = term.strip_prefix('-').map_or((1, term), |term| (-1, term));
        let (mut factor, mut name) = (1u32, None);
        for part in term.split('*').map(str::trim) {
            let is_name =
                part.starts_with(|c: char| !c.is_ascii_digit()) && part.chars().all(is_of_name);
            match part.parse() {
                Ok(number) => factor = factor.checked_mul(number)?,
                Err(_) if is_name && name.is_none() => name = Some(part),
                Err(_) => return None,
            }
        }
        match name {
            Some(name) if sign > 0 && scalar.is_none() => scalar = Some((factor, name)),
            Some(_) => return None,
            None => constant += sign * i64::from(factor),
        }
    }
    match scalar {
        Some((factor, name)) => Some(Size::times(factor, name, constant)),
        None => usize::try_from(constant).ok().map(Size::fixed),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_is_a_multiple_of_one_name_plus_a_constant() {
        let bytes = |text| sum(text)?.resolve(|name| (name == "n").then_some(10));
        let good = ["n", "4 * n", "n*4*2 + 16", "2420 + n", "n - 3", "4 * 256"].map(bytes);
        assert_eq!(good, [10, 40, 96, 2430, 7, 1024].map(Some));
        for text in ["", "n * n", "n + n", "4 - n", "n / 2", "4 n", "1 - 2", "n +", "99999 * 99999"]
        {
            assert_eq!(sum(text), None, "{text}");
        }
    }
}
