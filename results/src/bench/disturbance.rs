//! Tells whether the host's times can be trusted, and withholds the comparisons that rest on them.

use std::fmt;

use super::{Benchmark, BreakEven, Measurement, ScalingPoint};
use crate::{Figure, Source};

/// No host runs more than this much faster on each of all its cores than on one alone.
const MOST_GAIN_OF_A_CORE: f64 = 1.3;

/// A reason not to trust times that were taken on the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Disturbance {
    /// Other programs used the host's cores.
    BusyHost,
    /// The threads that ran a library on all cores were not always on a core.
    Preempted,
    /// Most processes ran the library far more slowly than the fastest process did.
    Scattered,
    /// The rate on all cores is below the rate on one.
    AllCoresSlower,
    /// The rate on all cores is far above the rate on one, times their number.
    OneCoreTooSlow,
}

impl Disturbance {
    /// Checks the calls a second on one core against those on all `cores`.
    ///
    /// Any gain from 1 to the number of cores is plausible, since cores may be hardware threads of one
    /// another, or be of different sizes.
    pub fn of_rates(one_core: f64, all_cores: f64, cores: usize) -> Option<Self> {
        if cores < 2 {
            None
        } else if all_cores < one_core {
            Some(Self::AllCoresSlower)
        } else if all_cores > MOST_GAIN_OF_A_CORE * cores as f64 * one_core {
            Some(Self::OneCoreTooSlow)
        } else {
            None
        }
    }
}

impl fmt::Display for Disturbance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::BusyHost => "other programs kept the host busy during the measurement",
            Self::Preempted => "the software did not have the host's cores to itself",
            Self::Scattered => "the software's time changed much from process to process",
            Self::AllCoresSlower => "the software was slower on all cores together than on one",
            Self::OneCoreTooSlow => "the software was much slower on one core than on each of all",
        })
    }
}

impl Benchmark {
    /// Tells whether the card may be compared with software in the case of `measurement`.
    ///
    /// It may not if the run has found the host disturbed, or if the software's figures contradict each
    /// other. The speed-up, the break-even points and the cores saved must then not be shown.
    pub fn has_sound_baseline(&self, measurement: &Measurement) -> bool {
        let mut case = self.results.iter().filter(|way| way.is_same_call(measurement));
        case.all(|way| !way.disturbed && self.contradiction_in(way).is_none())
    }

    /// Returns the break-even points of the case of `measurement`, if its baseline is sound.
    pub fn break_even_of(&self, measurement: &Measurement) -> Option<&BreakEven> {
        let break_even = self.scaling_of(measurement)?.break_even.as_ref();
        break_even.filter(|_| self.has_sound_baseline(measurement))
    }

    /// Returns the speed-up of `measurement` over software, if its baseline is sound.
    pub fn speedup_of(&self, measurement: &Measurement) -> Option<Figure> {
        measurement.speedup.filter(|_| self.has_sound_baseline(measurement))
    }

    /// Returns the CPU cores that `measurement` is projected to save, if its baseline is sound.
    pub fn cores_saved_by(&self, measurement: &Measurement) -> Option<Figure> {
        measurement.projected.cpu_cores_saved.filter(|_| self.has_sound_baseline(measurement))
    }

    /// Lists the stored warnings, and those about figures that contradict each other unnoticed.
    pub fn all_warnings(&self) -> Vec<String> {
        let unmarked = |way: &Measurement| self.contradiction_in(way).filter(|_| !way.disturbed);
        let found: Vec<_> = self.cases().map(|case| case.iter().find_map(unmarked)).collect();
        [self.warnings.clone(), self.warnings_about(&found)].concat()
    }

    /// Marks each case that has a disturbance, removes its comparisons, and adds the warnings.
    /// `disturbances` has an entry for each of the [`cases`](Self::cases).
    ///
    /// Scripts may rely on `projected.cores` and on a point in `break_even.one_core`, so those stay
    /// beside their marks.
    pub fn withhold(&mut self, disturbances: &[Option<Disturbance>]) {
        self.warnings.extend(self.warnings_about(disturbances));
        let cases = self.results.chunk_by_mut(Measurement::is_same_call).zip(disturbances);
        for (case, _) in cases.filter(|(_, disturbance)| disturbance.is_some()) {
            for way in case.iter_mut() {
                way.disturbed = true;
                way.speedup = None;
            }
            let Some(scaling) = self.scaling.iter_mut().find(|scaling| scaling.is_of(&case[0]))
            else {
                continue;
            };
            scaling.best_saving = None;
            remove_savings(&mut scaling.points);
            if let Some(break_even) = &mut scaling.break_even {
                break_even.disturbed = true;
                break_even.all_cores.clear();
                remove_savings(&mut break_even.one_core);
            }
        }
    }

    fn contradiction_in(&self, way: &Measurement) -> Option<Disturbance> {
        let all_cores = way.software_all_cores_ops_per_s?.value;
        Disturbance::of_rates(way.one_core_ops_per_s(), all_cores, self.host.cores)
    }

    /// Writes one warning for each kind among `disturbances`, which has an entry for each case.
    ///
    /// A case without a software equal loses nothing, unless its times are those of a physical card.
    fn warnings_about(&self, disturbances: &[Option<Disturbance>]) -> Vec<String> {
        let matters =
            |way: &Measurement| !way.no_software_equal || way.total_ns.source == Source::Measured;
        let disturbances: Vec<Option<Disturbance>> = self
            .cases()
            .zip(disturbances)
            .map(|(case, found)| found.filter(|_| matters(&case[0])))
            .collect();
        let mut kinds: Vec<Disturbance> = disturbances.iter().flatten().copied().collect();
        kinds.sort();
        kinds.dedup();
        let warning = |kind: Disturbance| {
            let hit = self.cases().zip(&disturbances).filter(|(_, found)| **found == Some(kind));
            let calls: Vec<String> = hit.map(|(case, _)| case[0].call()).collect();
            let is_every_call = calls.len() > 1 && calls.len() == disturbances.len();
            let named = if is_every_call { "every operation".into() } else { calls.join(", ") };
            format!("{kind}, so the comparison with software is withheld for {named}")
        };
        kinds.into_iter().map(warning).collect()
    }
}

fn remove_savings(points: &mut [ScalingPoint]) {
    for point in points {
        point.cpu_cores_saved = None;
    }
}
