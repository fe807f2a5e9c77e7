//! An output with which a core tells which of its units are busy.

use pqcha_runtime::Cycles;
use pqcha_system::FileError;
use pqcha_system::settings::{Settings, Spanned, suggestion};

use super::keys::ProfileKeys;

/// An output of the top module with one bit for each unit, which is high while the unit works.
#[derive(Clone, Debug)]
pub struct Profile {
    /// The name of the output.
    pub(crate) port: Spanned<String>,
    /// The name of the unit for each bit, the lowest bit first.
    pub units: Vec<String>,
    /// The name of each group of units, and the bits of its members. A group's floor is the mean of
    /// its members' cycles: what it would take if the work were spread evenly.
    pub floors: Vec<(String, Vec<usize>)>,
}

impl Profile {
    /// Checks the table `[profile]`.
    pub(super) fn read(text: &Settings, keys: &ProfileKeys) -> Result<Self, FileError> {
        let units: Vec<_> =
            keys.units.get_ref().iter().map(|unit| unit.get_ref().clone()).collect();
        if !(1..=Cycles::UNITS).contains(&units.len()) {
            let cause = format!("a profile has 1 to {} units", Cycles::UNITS);
            return Err(text.error(keys.units.span(), cause));
        }
        let mut floors = Vec::new();
        for (name, members) in &keys.floors {
            let mut bits = Vec::new();
            for member in members {
                bits.push(bit_of(member, &units, text)?);
            }
            floors.push((name.get_ref().clone(), bits));
        }
        Ok(Self { port: keys.port.clone(), units, floors })
    }
}

/// Finds the bit of the unit called `name`.
fn bit_of(name: &Spanned<String>, units: &[String], text: &Settings) -> Result<usize, FileError> {
    if let Some(bit) = units.iter().position(|unit| unit == name.get_ref()) {
        return Ok(bit);
    }
    let mut error = text.error(name.span(), format!("`{name}` is none of the units"));
    error.hint = suggestion(name.get_ref(), units.iter().map(String::as_str));
    Err(error)
}
