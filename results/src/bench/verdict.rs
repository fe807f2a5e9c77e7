//! Says in one sentence whether the card beats the CPU, over all operations of a run.

use super::answer::NO_VERDICT;
use super::{Benchmark, Measurement};
use crate::counted;

impl Benchmark {
    /// Writes the verdict of the whole run. With one case, that is its [`answer`](Self::answer). A run
    /// of hashes and lone blocks has none.
    pub fn verdict(&self) -> Option<String> {
        let cases: Vec<&[Measurement]> = self.cases().collect();
        if let [only] = cases[..] {
            return Some(self.answer(only));
        }
        let first = self.results.first()?;
        let count = |holds: &dyn Fn(&Measurement) -> bool| {
            cases.iter().filter(|case| holds(&case[0])).count()
        };
        let withheld = count(&|way| self.is_withheld(way));
        let without_equal = count(&|way| way.no_software_equal);
        let is_compared =
            |case: &&[Measurement]| !case[0].no_software_equal && !self.is_withheld(&case[0]);
        let compared: Vec<&[Measurement]> = cases.iter().copied().filter(is_compared).collect();
        if compared.is_empty() && withheld > 0 {
            return Some(format!("The card {NO_VERDICT}."));
        }
        if compared.is_empty() {
            let cause =
                "Under one key the PE expands it once for a batch, which has no software equal.";
            return Some(cause.into());
        }

        let mut verdict = if self.settings.cold {
            self.cold_tally(&compared)
        } else {
            self.warm_tally(&compared)
        };
        if without_equal > 0 {
            verdict += &format!("; software has no equal for {without_equal} more under one key");
        }
        if withheld > 0 {
            verdict += &format!("; the verdict on {withheld} more is withheld");
        }
        Some(format!("{verdict} ({}).", self.grounds(first)))
    }

    /// Counts the `cases` in which a cold call beats cold software.
    fn cold_tally(&self, cases: &[&[Measurement]]) -> String {
        let is_faster = |way: &Measurement| {
            if self.is_judged_by_measurement(way) {
                return way.speedup.is_some_and(|speedup| speedup.value > 1.0);
            }
            let least = way.projected.latency_ns.unwrap_or(way.projected.overhead_ns);
            least.value < way.software_ns.value
        };
        let wins = cases.iter().filter(|case| case.iter().any(is_faster)).count();
        let first = &cases[0][0];
        let subject = if self.is_judged_by_measurement(first) || self.cycles_of(first).is_some() {
            "A cold call of the card"
        } else {
            "There is no cycle count, but a cold call of a PE that takes no time"
        };
        format!(
            "{subject} beats cold software on {} in {}",
            self.host.cpu,
            share(wins, cases.len())
        )
    }

    /// Counts the `cases` in which warm calls beat one core, beat all cores, and save cores.
    fn warm_tally(&self, cases: &[&[Measurement]]) -> String {
        let wins: Vec<_> = cases.iter().filter_map(|case| self.wins(case)).collect();
        let over_one = wins.iter().filter(|wins| wins.one_core.is_some()).count();
        let over_all = wins.iter().filter(|wins| wins.all_cores.is_some()).count();
        let first = &cases[0][0];
        let subject = if self.is_judged_by_measurement(first) {
            "In its fastest timed way, the card"
        } else if self.cycles_of(first).is_some() {
            "With enough PEs and a large enough batch, the card"
        } else {
            "There is no cycle count, but the ceiling of link, host and memory"
        };
        let cpu = &self.host.cpu;
        let mut tally =
            format!("{subject} beats one core of {cpu} in {}", share(over_one, cases.len()));
        if self.host.cores > 1 && over_one > 0 {
            tally += &format!(", and all {} in {over_all}", counted(self.host.cores, "core"));
        }
        if !self.is_judged_by_measurement(first)
            && over_one > 0
            && let Some(saving) = self.count_savings(cases)
        {
            tally += &format!("; net of the cores that call it, it saves cores in {saving}");
        }
        tally
    }

    /// Counts the `cases` in which the card can save more cores than calling it takes. Returns `None`
    /// if no saving is projected, as without cycles.
    fn count_savings(&self, cases: &[&[Measurement]]) -> Option<usize> {
        let best_saving = |case: &&[Measurement]| {
            self.scaling_of(&case[0])?.best_saving.as_ref()?.cpu_cores_saved
        };
        let savings: Vec<_> = cases.iter().filter_map(best_saving).collect();
        let gains = savings.iter().filter(|saved| saved.value > 0.0).count();
        (!savings.is_empty()).then_some(gains)
    }

    /// Names the source of the verdict.
    fn grounds(&self, first: &Measurement) -> String {
        if self.is_judged_by_measurement(first) {
            format!("measured on {}", self.device)
        } else {
            format!("modelled: {}", self.assumptions())
        }
    }
}

fn share(wins: usize, operations: usize) -> String {
    format!("{wins} of {}", counted(operations, "operation"))
}
