//! Reads a number as Verilog writes it.

/// The value of a number, and its width if it has one.
pub(crate) struct VerilogNumber {
    pub value: u128,
    pub bits: Option<u16>,
}

impl VerilogNumber {
    /// Reads a number like `12` or `8'hff` (IEEE 1800-2017, 5.7.1). One with `x` or `z` has no value.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.replace('_', "").to_ascii_lowercase();
        let Some((width, based)) = text.split_once('\'') else {
            return Some(Self { value: text.parse().ok()?, bits: None });
        };
        let (base, digits) = based.trim_start_matches('s').split_at_checked(1)?;
        let radix = match base {
            "b" => 2,
            "o" => 8,
            "d" => 10,
            "h" => 16,
            _ => return None,
        };
        Some(Self { value: u128::from_str_radix(digits, radix).ok()?, bits: width.parse().ok() })
    }
}
