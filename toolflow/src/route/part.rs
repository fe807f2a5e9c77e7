//! The parts of the ECP5 family that a core can be routed on.

use std::fmt;
use std::str::FromStr;

/// The sizes, in thousands of LUTs. The 12F is left out: nextpnr takes it for a 25F, and so would let
/// a core fit that is twice too large.
const SIZES: [u8; 3] = [25, 45, 85];

/// The speed grades. The highest is the fastest.
const SPEEDS: [u8; 3] = [6, 7, 8];

/// An LFE5U of one size and speed grade. It prints as `LFE5U-85F-8`, which is the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub(super) size: u8,
    pub(super) speed: u8,
}

impl Default for Part {
    fn default() -> Self {
        Self { size: 85, speed: 8 }
    }
}

impl Part {
    /// Returns the largest part of the same speed grade, unless that is this one.
    pub(super) fn largest(self) -> Option<Self> {
        let size = SIZES.into_iter().max().filter(|&size| size > self.size)?;
        Some(Self { size, ..self })
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "LFE5U-{}F-{}", self.size, self.speed)
    }
}

impl FromStr for Part {
    type Err = String;

    /// Reads `LFE5U-45F-7`, `ECP5-45F-7` or `45F-7`, in either case. Without a grade it is the fastest.
    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.to_ascii_uppercase();
        let name = name.strip_prefix("LFE5U-").or(name.strip_prefix("ECP5-")).unwrap_or(&name);
        let (size, speed) = name.split_once('-').unwrap_or((name, "8"));
        let size = SIZES.into_iter().find(|known| format!("{known}F") == size);
        let speed = SPEEDS.into_iter().find(|known| known.to_string() == speed);
        match size.zip(speed) {
            Some((size, speed)) => Ok(Self { size, speed }),
            None => {
                Err("expected an ECP5's size, 25F, 45F or 85F, and perhaps its speed grade, 6, 7 \
                         or 8, as in 45F-7"
                    .into())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_may_be_named_in_short_and_prints_in_full() {
        let in_full = |text: &str| text.parse::<Part>().map(|part| part.to_string()).ok();
        for text in ["LFE5U-45F-7", "ecp5-45f-7", "45F-7"] {
            assert_eq!(in_full(text).as_deref(), Some("LFE5U-45F-7"));
        }
        assert_eq!(in_full("25f").as_deref(), Some("LFE5U-25F-8"));
        for text in ["", "12F", "85F-9", "85F-", "85", "vc709", "xc7vx690t-2"] {
            assert_eq!(in_full(text), None, "{text}");
        }
    }
}
