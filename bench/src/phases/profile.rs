//! Works out how busy the units of a simulated core are.

use pqcha_devices::cores::manifest::Profile;
use pqcha_results::bench::{BusyCycles, UnitProfile};
use pqcha_results::{Figure, Source};

use super::sample::TimedWay;

/// Takes the mean busy cycles of each unit that `profile` names, and of each of its groups.
pub(super) fn unit_profile(profile: &Profile, timed: &TimedWay) -> UnitProfile {
    let units = profile.units.iter().enumerate();
    let groups = profile.floors.iter();
    UnitProfile {
        units: units.filter_map(|(unit, name)| busy_cycles(name, &[unit], timed)).collect(),
        floors: groups.filter_map(|(name, members)| busy_cycles(name, members, timed)).collect(),
    }
}

/// Takes the mean over those of `units` that were ever busy, since a core's parameters may have left
/// some out. Returns `None` if none was.
fn busy_cycles(name: &str, units: &[usize], timed: &TimedWay) -> Option<BusyCycles> {
    let cycles_by_unit = units.iter().map(|&unit| timed.mean(|sample| sample.busy_cycles[unit]));
    let of_present_units = cycles_by_unit.filter(|&cycles| cycles > 0.0);
    let mean = Figure::of(of_present_units, Source::Simulated)?.mean();
    Some(BusyCycles { name: name.into(), cycles: Figure::single(mean, Source::Simulated) })
}
