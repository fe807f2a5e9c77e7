//! How busy the units of a simulated core are.

use pqcha_devices::cores::manifest::Profile;
use serde::{Deserialize, Serialize};

use crate::sample::Sample;
use crate::{Figure, Source};

/// The mean cycles of one operation, by unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Usage {
    /// Every unit that was ever busy.
    pub units: Vec<Busy>,
    /// What each group of units would take, with its work spread evenly and no waiting.
    pub floors: Vec<Busy>,
}

/// A unit, or a group of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Busy {
    /// As in the manifest.
    pub name: String,
    /// For one operation.
    pub cycles: Figure,
}

impl Usage {
    pub(crate) fn of(profile: &Profile, samples: &[Sample]) -> Self {
        let mean = |unit: usize| {
            samples.iter().map(|it| it.busy[unit]).sum::<f64>() / samples.len() as f64
        };
        // A unit that the parameters have left out is never busy.
        let busy = |name: &String, units: &[usize]| {
            let present = units.iter().map(|&unit| mean(unit)).filter(|&cycles| cycles > 0.0);
            let cycles = Figure::of(present, Source::Simulated)?.mean();
            Some(Busy { name: name.clone(), cycles: Figure::single(cycles, Source::Simulated) })
        };
        Self {
            units: profile
                .units
                .iter()
                .enumerate()
                .filter_map(|(at, name)| busy(name, &[at]))
                .collect(),
            floors: profile.floors.iter().filter_map(|(name, units)| busy(name, units)).collect(),
        }
    }
}
