//! Reads a `--pe` option of `pqcha exec`, which puts built-in PEs on the card.

use std::num::{NonZeroU16, NonZeroU32};
use std::str::FromStr;

use pqcha_runtime::spec::PeSpec;
use pqcha_runtime::{Scheme, builtin_pes};

use super::name::{BadName, builtin_pe};

/// Instances of a built-in PE, or of each PE of a scheme.
///
/// Its text is `NAME[:COUNT][@ID]`. The count is 1 unless it is given, and an id replaces the PE's own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    pub(super) pes: Vec<&'static PeSpec>,
    /// The number of instances of each of `pes`.
    pub(super) count: u16,
    /// The id that the PE gets in place of its own.
    pub(super) id: Option<u32>,
}

impl FromStr for Placement {
    type Err = BadName;

    fn from_str(text: &str) -> Result<Self, BadName> {
        let (name_and_count, id) = split_number::<NonZeroU32>(text, '@')?;
        let (name, count) = split_number::<NonZeroU16>(name_and_count, ':')?;
        let pes = match name.parse::<Scheme>() {
            Ok(_) if id.is_some() => {
                return Err(BadName("an id is for one PE, not for a scheme".into()));
            }
            Ok(scheme) => pes_of(scheme),
            Err(_) => vec![builtin_pe(name)?],
        };
        Ok(Self { pes, count: count.map_or(1, NonZeroU16::get), id: id.map(NonZeroU32::get) })
    }
}

/// Splits `text` at its last `mark`, and reads what follows as a number. Without the mark, there is
/// no number.
fn split_number<N: FromStr>(text: &str, mark: char) -> Result<(&str, Option<N>), BadName> {
    let Some((rest, digits)) = text.rsplit_once(mark) else { return Ok((text, None)) };
    match digits.parse() {
        Ok(number) => Ok((rest, Some(number))),
        Err(_) => Err(BadName(format!("{digits:?} is no count or id; expected NAME[:COUNT][@ID]"))),
    }
}

fn pes_of(scheme: Scheme) -> Vec<&'static PeSpec> {
    builtin_pes().iter().filter(|pe| pe.functions[0].scheme == Some(scheme)).collect()
}
