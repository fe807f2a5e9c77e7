//! An output with which a core tells which of its units are busy.

use pqcha_runtime::Cycles;
use pqcha_system::FileError;
use pqcha_system::settings::{Settings, Spanned, suggestion};

use super::keys::ProfileKeys;

#[derive(Clone, Debug)]
pub struct Profile {
    pub(crate) port: Spanned<String>,
    /// One for each bit, the lowest first.
    pub units: Vec<String>,
    /// Groups of units, by their bits.
    pub floors: Vec<(String, Vec<usize>)>,
}

impl Profile {
    pub(super) fn read(text: &Settings, keys: &ProfileKeys) -> Result<Self, FileError> {
        let units: Vec<_> = keys.units.get_ref().iter().map(|it| it.get_ref().clone()).collect();
        if !(1..=Cycles::UNITS).contains(&units.len()) {
            let cause = format!("a profile has 1 to {} units", Cycles::UNITS);
            return Err(text.error(keys.units.span(), cause));
        }
        let bit = |name: &Spanned<String>| {
            units.iter().position(|unit| unit == name.get_ref()).ok_or_else(|| {
                let mut error = text.error(name.span(), format!("`{name}` is none of the units"));
                error.hint = suggestion(name.get_ref(), units.iter().map(String::as_str));
                error
            })
        };
        let floor = |(name, members): (&Spanned<String>, &Vec<_>)| {
            Ok((name.get_ref().clone(), members.iter().map(bit).collect::<Result<_, _>>()?))
        };
        let floors = keys.floors.iter().map(floor).collect::<Result<_, FileError>>()?;
        Ok(Self { port: keys.port.clone(), units, floors })
    }
}
