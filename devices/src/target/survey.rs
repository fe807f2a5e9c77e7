//! What every device on this machine offers. A card that is in use cannot be looked into.

use std::path::PathBuf;

#[cfg(unix)]
use pqcha_runtime::tapasco::Library;
use pqcha_runtime::{DeviceInfo, Error, Op, Options, PeInfo, Scheme};

use crate::{DeviceName, Mapping, Target};

/// One device that could be opened.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// What it says of itself; nothing for the reference model.
    pub info: Option<DeviceInfo>,
    /// Its PEs, ours or not.
    pub pes: Vec<PeInfo>,
    /// Each NIST call that it gives.
    pub calls: Vec<(Scheme, Op)>,
    /// The ids of the PEs that give them.
    pub used_ids: Vec<u32>,
    /// The id of each of our cores that offers more than NIST calls, and the names of those functions.
    pub others: Vec<(u32, Vec<String>)>,
}

/// Every device, and the library behind the cards.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Survey {
    /// Where no card is found, `tapasco` stands here with the reason.
    pub devices: Vec<(DeviceName, Result<Found, Error>)>,
    /// The path and release of libtapasco, if it was found.
    pub library: Option<(PathBuf, &'static str)>,
}

impl Survey {
    /// Looks at `only`, or at every device. `mappings` apply to the cards, and to a device that is named.
    pub fn take(only: Option<DeviceName>, mappings: &[Mapping]) -> Self {
        let mut survey = Self { devices: Vec::new(), library: None };
        for name in [DeviceName::Virtual, DeviceName::Software]
            .into_iter()
            .filter(|&name| only.is_none_or(|only| only == name))
        {
            let mappings = if only.is_some() { mappings } else { &[] };
            survey.devices.push((
                name,
                Target::open(name, Options::default()).and_then(|target| look_at(target, mappings)),
            ));
        }
        #[cfg(unix)]
        survey.add_cards(only, mappings);
        if only.is_none_or(|only| only == DeviceName::Rtl) {
            let target = Target::open(DeviceName::Rtl, Options::default());
            survey.devices.push((DeviceName::Rtl, target.and_then(|target| look_at(target, &[]))));
        }
        survey
    }

    #[cfg(unix)]
    fn add_cards(&mut self, only: Option<DeviceName>, mappings: &[Mapping]) {
        let path = Library::locate();
        let library = path.clone().and_then(|path| Library::load(&path));
        self.library = path
            .ok()
            .map(|path| (path, library.as_ref().map_or("cannot be used", Library::release)));
        let indices = match only {
            Some(DeviceName::Tapasco(index)) => index..=index,
            Some(_) => return,
            // With no card, opening the first gives the reason.
            None => {
                0..=library
                    .iter()
                    .flat_map(Library::cards)
                    .flatten()
                    .map(|card| card.index)
                    .max()
                    .unwrap_or(0)
            }
        };
        for index in indices {
            let card =
                library.as_ref().map_err(Error::clone).and_then(|library| library.open(index));
            let found = card.and_then(|card| {
                look_at(Target::new(std::sync::Arc::new(card), Options::default()), mappings)
            });
            self.devices.push((DeviceName::Tapasco(index), found));
        }
    }
}

fn look_at(target: Target, mappings: &[Mapping]) -> Result<Found, Error> {
    let target = mappings.iter().try_fold(target, Target::map)?;
    let (mut calls, mut used_ids) = (Vec::new(), Vec::new());
    for (scheme, op) in Scheme::calls() {
        if target.instances(scheme, op)? > 0 {
            calls.push((scheme, op));
            used_ids.extend(
                target.executor().and_then(|executor| Some(executor.find(scheme, op).ok()?.0.id)),
            );
        }
    }
    let device = target.executor().map(|executor| executor.device());
    let pes = device.map_or(Ok(Vec::new()), |device| device.inventory())?;
    let others =
        target.executor().into_iter().flat_map(|executor| executor.pes()).filter_map(|pe| {
            let names: Vec<_> = pe
                .functions
                .iter()
                .filter(|it| it.scheme.is_none())
                .map(|it| it.name.clone())
                .collect();
            (!names.is_empty()).then_some((pe.id, names))
        });
    Ok(Found {
        info: device.map(|device| device.info()),
        pes,
        calls,
        used_ids,
        others: others.collect(),
    })
}
