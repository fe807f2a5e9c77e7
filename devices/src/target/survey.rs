//! Finds out what every device on this machine offers. A card that is in use cannot be looked into.

use std::path::PathBuf;

#[cfg(unix)]
use pqcha_runtime::tapasco::Library;
use pqcha_runtime::{DeviceInfo, Error, Op, Options, PeInfo, Scheme};

use super::handle::Target;
use super::mapping::Mapping;
use super::name::DeviceName;

/// One device that could be opened.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// What the device says of itself. The reference model says nothing.
    pub info: Option<DeviceInfo>,
    /// All PEs of the device, whether pqcha knows them or not.
    pub pes: Vec<PeInfo>,
    /// The NIST calls that the device runs.
    pub calls: Vec<(Scheme, Op)>,
    /// The id of the PE that runs each of `calls`. The reference model has none.
    pub used_ids: Vec<u32>,
    /// The id of each built-in core that has functions other than NIST calls, and their names.
    pub others: Vec<(u32, Vec<String>)>,
}

/// Every device, and the library behind the cards.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Survey {
    /// Each device, with what it offers or why it cannot be opened. If no card is found, `tapasco`
    /// stands here with the reason.
    pub devices: Vec<(DeviceName, Result<Found, Error>)>,
    /// The path and the release of libtapasco, if it was found.
    pub library: Option<(PathBuf, &'static str)>,
}

impl Survey {
    /// Looks at the device `only`, or at every device if that is `None`.
    ///
    /// `mappings` apply to the cards, and to `virtual` or `software` if `only` names it.
    pub fn take(only: Option<DeviceName>, mappings: &[Mapping]) -> Self {
        let is_wanted = |name: DeviceName| only.is_none() || only == Some(name);
        let mut survey = Self { devices: Vec::new(), library: None };
        for name in [DeviceName::Virtual, DeviceName::Software] {
            if is_wanted(name) {
                survey.add_device(name, if only.is_some() { mappings } else { &[] });
            }
        }
        #[cfg(unix)]
        survey.add_cards(only, mappings);
        if is_wanted(DeviceName::Rtl) {
            survey.add_device(DeviceName::Rtl, &[]);
        }
        survey
    }

    fn add_device(&mut self, name: DeviceName, mappings: &[Mapping]) {
        let target = Target::open(name, Options::default());
        self.devices.push((name, target.and_then(|target| look_at(target, mappings))));
    }

    /// Notes where libtapasco is, and adds the cards that `only` asks for.
    #[cfg(unix)]
    fn add_cards(&mut self, only: Option<DeviceName>, mappings: &[Mapping]) {
        let library = self.load_library();
        let indices = match (only, &library) {
            (Some(DeviceName::Tapasco(index)), _) => index..=index,
            (Some(_), _) => return,
            (None, Ok(library)) => 0..=highest_card_index(library),
            (None, Err(_)) => 0..=0,
        };
        for index in indices {
            let found = match &library {
                Ok(library) => look_at_card(library, index, mappings),
                Err(error) => Err(error.clone()),
            };
            self.devices.push((DeviceName::Tapasco(index), found));
        }
    }

    /// Loads libtapasco. If its file is found, that is noted even if it cannot be loaded.
    #[cfg(unix)]
    fn load_library(&mut self) -> Result<Library, Error> {
        let path = Library::locate()?;
        let library = Library::load(&path);
        let release = library.as_ref().map_or("cannot be used", Library::release);
        self.library = Some((path, release));
        library
    }
}

/// Finds the highest number of a card. With no card it is 0, since opening that one gives the reason.
#[cfg(unix)]
fn highest_card_index(library: &Library) -> u32 {
    let cards = library.cards().unwrap_or_default();
    cards.iter().map(|card| card.index).max().unwrap_or(0)
}

#[cfg(unix)]
fn look_at_card(library: &Library, index: u32, mappings: &[Mapping]) -> Result<Found, Error> {
    let card = std::sync::Arc::new(library.open(index)?);
    look_at(Target::new(card, Options::default()), mappings)
}

fn look_at(target: Target, mappings: &[Mapping]) -> Result<Found, Error> {
    let target = target.map_all(mappings)?;
    let mut found = Found {
        info: None,
        pes: Vec::new(),
        calls: Vec::new(),
        used_ids: Vec::new(),
        others: other_functions(&target),
    };
    for (scheme, op) in Scheme::calls() {
        if target.instances(scheme, op)? == 0 {
            continue;
        }
        found.calls.push((scheme, op));
        if let Some(pe) = target.pe_for(scheme, op) {
            found.used_ids.push(pe.id);
        }
    }
    if let Some(executor) = target.executor() {
        found.pes = executor.device().inventory()?;
        found.info = Some(executor.device().info());
    }
    Ok(found)
}

/// Lists the id of each PE that has functions other than NIST calls, with the names of those.
fn other_functions(target: &Target) -> Vec<(u32, Vec<String>)> {
    let mut others = Vec::new();
    for pe in target.pes() {
        let functions = pe.functions.iter().filter(|function| function.scheme.is_none());
        let names: Vec<_> = functions.map(|function| function.name.clone()).collect();
        if !names.is_empty() {
            others.push((pe.id, names));
        }
    }
    others
}
