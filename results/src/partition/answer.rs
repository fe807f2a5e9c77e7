//! Says in one sentence which cut is best on a bus.

use super::{Bus, Cut, Partition};
use crate::bench::NO_VERDICT;
use crate::significant;

/// The cuts that leave some of a call on the host.
const PARTIAL_CUTS: [Cut; 4] = [Cut::Software, Cut::Keccak, Cut::Ring, Cut::Both];

impl Partition {
    /// Tells whether no cut may be named the best on `bus`. Only the model for PCIe takes times from
    /// the host, which may have been disturbed.
    pub fn is_withheld(&self, bus: Bus) -> bool {
        bus == Bus::Pcie && !self.warnings.is_empty()
    }

    /// Finds the cut with the least time for all the calls together. That means nothing if the
    /// verdict [`is_withheld`](Self::is_withheld).
    pub fn best_cut(&self, bus: Bus) -> Cut {
        self.fastest(&Cut::ALL, bus)
    }

    /// Writes the sentence that names the cut with the least time for all the calls together.
    pub fn answer(&self, bus: Bus) -> String {
        let mut text = match bus {
            Bus::Pcie => format!("Over PCIe ({})", self.link),
            Bus::OnChip => format!("On a chip with a {} MHz CPU", self.small_cpu.mhz),
        };
        if self.is_withheld(bus) {
            return format!("{text} the partition {NO_VERDICT}.");
        }
        let best = self.best_cut(bus);
        text += &format!(" the best cut is {}", self.describe(best, bus));

        let best_partial = self.fastest(&PARTIAL_CUTS, bus);
        if best_partial != best {
            text += &format!("; short of that, {}", self.describe(best_partial, bus));
        }
        let library_ns: f64 = self.calls.iter().map(|call| call.software_ns.value).sum();
        let best_ns = self.total_ns(best, bus);
        if bus == Bus::Pcie && library_ns < best_ns {
            let times = significant(best_ns / library_ns);
            text += &format!("; an optimised library is {times} times as fast as the best");
        }
        text + " (modelled, one call at a time)."
    }

    fn total_ns(&self, cut: Cut, bus: Bus) -> f64 {
        let all = self.calls.iter().flat_map(|call| &call.cuts);
        all.filter(|costs| costs.cut == cut).map(|costs| costs.on(bus).total()).sum()
    }

    fn fastest(&self, cuts: &[Cut], bus: Bus) -> Cut {
        let by_time = |a: &Cut, b: &Cut| self.total_ns(*a, bus).total_cmp(&self.total_ns(*b, bus));
        cuts.iter().copied().min_by(by_time).unwrap_or(Cut::Software)
    }

    fn describe(&self, cut: Cut, bus: Bus) -> String {
        let moved = match cut {
            Cut::Software => return "all in software".into(),
            Cut::Keccak => "Keccak",
            Cut::Ring => "ring arithmetic",
            Cut::Both => "Keccak and ring arithmetic",
            Cut::Whole => "the whole call",
        };
        let speed_up = self.total_ns(Cut::Software, bus) / self.total_ns(cut, bus);
        format!("{moved} in hardware (speed-up {})", significant(speed_up))
    }
}
