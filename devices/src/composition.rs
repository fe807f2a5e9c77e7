//! The PEs of a virtual card that stands in for a bitstream.

use std::collections::BTreeMap;
use std::str::FromStr;

use pqcha_card::{Card, Driver, Ending, HostedKernel, Memory};
use pqcha_runtime::spec::PeSpec;
use pqcha_runtime::{Error, Scheme, builtin_pes};

use crate::name::{BadName, builtin};

/// `NAME[:COUNT][@ID]`: instances of a built-in PE, or of each PE of a scheme. An id replaces the PE's own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    pes: Vec<&'static PeSpec>,
    count: u16,
    id: Option<u32>,
}

impl FromStr for Placement {
    type Err = BadName;

    fn from_str(text: &str) -> Result<Self, BadName> {
        fn split<T: FromStr + PartialOrd + Default>(
            text: &str,
            mark: char,
        ) -> Result<(&str, Option<T>), BadName> {
            let Some((rest, number)) = text.rsplit_once(mark) else { return Ok((text, None)) };
            let bad =
                || BadName(format!("{number:?} is no count or id; expected NAME[:COUNT][@ID]"));
            Ok((
                rest,
                Some(number.parse().ok().filter(|number| *number > T::default()).ok_or_else(bad)?),
            ))
        }
        let (rest, id) = split(text, '@')?;
        let (name, count) = split(rest, ':')?;
        let pes = match name.parse::<Scheme>() {
            Ok(_) if id.is_some() => {
                return Err(BadName("an id is for one PE, not for a scheme".into()));
            }
            Ok(scheme) => {
                builtin_pes().iter().filter(|pe| pe.functions[0].scheme == Some(scheme)).collect()
            }
            Err(_) => vec![builtin(name)?],
        };
        Ok(Self { pes, count: count.unwrap_or(1), id })
    }
}

/// What the card holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Composition {
    /// With none, two instances of each built-in PE.
    pub placements: Vec<Placement>,
    /// Names of PEs that never interrupt, to try a program's deadlines.
    pub hanging: Vec<String>,
}

impl Composition {
    /// Serves the card behind TaPaSCo's driver calls. `report` hears of faults.
    pub fn serve(&self, report: fn(&str)) -> Result<Driver, Error> {
        let all = [Placement { pes: builtin_pes().iter().collect(), count: 2, id: None }];
        let mut by_id = BTreeMap::new();
        for placement in if self.placements.is_empty() { &all } else { &self.placements[..] } {
            for &pe in &placement.pes {
                let id = placement.id.unwrap_or(pe.id);
                let (first, count) = by_id.entry(id).or_insert((pe, 0));
                if *first != pe {
                    return Err(Error::InvalidCall(format!(
                        "`{}` and `{}` both have the id {id}",
                        first.name, pe.name
                    )));
                }
                *count += usize::from(placement.count);
            }
        }
        let is = |name: &String, pe: &PeSpec| name.eq_ignore_ascii_case(&pe.name);
        if let Some(name) =
            self.hanging.iter().find(|name| !by_id.values().any(|(pe, _)| is(name, pe)))
        {
            return Err(Error::InvalidCall(format!(
                "{name:?} cannot hang: the card has no such PE"
            )));
        }
        let card = by_id.into_iter().fold(Card::builder(), |card, (id, (pe, count))| {
            match HostedKernel::new(pe.id).filter(|_| !self.hanging.iter().any(|name| is(name, pe)))
            {
                Some(kernel) => card.pe(id, &pe.name, vec![kernel; count]),
                None => {
                    card.pe(id, &pe.name, vec![|_: &[u64], _: &Memory| Ok(Ending::Hang); count])
                }
            }
        });
        Driver::start(card, report)
    }
}
