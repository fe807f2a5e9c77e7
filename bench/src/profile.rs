//! How busy the units of a simulated core are.

use pqcha_devices::cores::manifest::Profile;
use pqcha_results::bench::{BusyCycles, UnitProfile};
use pqcha_results::{Figure, Source};

use crate::sample::Sample;

pub(crate) fn of(profile: &Profile, samples: &[Sample]) -> UnitProfile {
    let mean =
        |unit: usize| samples.iter().map(|it| it.busy[unit]).sum::<f64>() / samples.len() as f64;
    // A unit that the parameters have left out is never busy.
    let busy = |name: &String, units: &[usize]| {
        let present = units.iter().map(|&unit| mean(unit)).filter(|&cycles| cycles > 0.0);
        let cycles = Figure::of(present, Source::Simulated)?.mean();
        Some(BusyCycles { name: name.clone(), cycles: Figure::single(cycles, Source::Simulated) })
    };
    UnitProfile {
        units: profile
            .units
            .iter()
            .enumerate()
            .filter_map(|(at, name)| busy(name, &[at]))
            .collect(),
        floors: profile.floors.iter().filter_map(|(name, units)| busy(name, units)).collect(),
    }
}
