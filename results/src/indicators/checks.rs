//! What a comparison shows of the tests of a core: `kat`, `mutate` and `leak`.

use super::{Better, Comparable, Indicators};
use crate::kat::{KatResult, ModuleCoverage, Points, Tally};
use crate::leak::LeakResult;
use crate::mutate::MutateResult;
use crate::{Figure, Source, counted};

impl Comparable for KatResult {
    fn indicators(&self) -> Indicators {
        let mut found = Indicators::default();
        found.device(&self.device, self.simulation.as_ref());
        if let Some(way) = &self.way {
            found.condition("way to call", format!("{}, batch {}", way.transfer, way.batch));
        }

        let passed = !self.has_failed();
        found.judge("the whole test", if passed { "passed" } else { "failed" }, passed);
        for (subject, tally) in self.tallies() {
            let Tally { passed, failed, skipped } = tally;
            if failed > 0 {
                let all = passed.saturating_add(failed).saturating_add(skipped);
                found.fail(&subject, format!("{failed} of {all} failed"), failed);
            } else if passed > 0 {
                found.judge(&subject, format!("{passed} passed"), true);
            } else {
                found.state(&subject, "skipped");
            }
        }
        for call in self.cycles.iter().flatten() {
            let median = Figure::single(call.cycles.value, call.cycles.source);
            found.exact(&format!("{} {}", call.scheme, call.op), "cycles", median, Better::Lower);
        }
        add_coverage(&self.coverage, &mut found);
        found
    }
}

impl KatResult {
    /// Adds up the suites of each scheme and kind of record. Their files do not count, since the same
    /// vectors may lie elsewhere in another run.
    fn tallies(&self) -> Vec<(String, Tally)> {
        let mut tallies: Vec<(String, Tally)> = Vec::new();
        for suite in &self.suites {
            let subject = format!("{} {}", suite.scheme, suite.kind);
            match tallies.iter_mut().find(|(known, _)| *known == subject) {
                Some((_, sum)) => sum.add(suite.records),
                None => tallies.push((subject, suite.records)),
            }
        }
        tallies
    }
}

fn add_coverage(modules: &[ModuleCoverage], found: &mut Indicators) {
    let mut add = |quantity, points: Vec<Points>| {
        let reached: f64 = points.iter().map(|points| points.reached as f64).sum();
        let total: f64 = points.iter().map(|points| points.total as f64).sum();
        if total > 0.0 {
            found.exact("coverage", quantity, percent(reached, total), Better::Higher);
        }
    };
    add("lines, %", modules.iter().map(|module| module.lines).collect());
    add("toggles, %", modules.iter().map(|module| module.toggles).collect());
}

fn percent(part: f64, whole: f64) -> Figure {
    Figure::single(100.0 * part / whole, Source::Simulated)
}

impl Comparable for MutateResult {
    fn indicators(&self) -> Indicators {
        let mut found = Indicators::default();
        found.condition("seed", self.seed);
        found.condition("number of mutants", self.mutants);
        found.condition("tested calls", self.tested.join(", "));
        found.condition("version of Yosys", &self.tool);

        let catchable = self.mutants.saturating_sub(self.equivalent);
        if catchable > 0 {
            let caught = percent(self.caught as f64, catchable as f64);
            found.exact("mutants", "caught, %", caught, Better::Higher);
        }
        // Their number grows with the number of mutants, so only the share is judged.
        let survivors = Figure::single(self.survivors.len() as f64, self.source);
        found.exact("mutants", "surviving", survivors, Better::Neither);
        found
    }
}

impl Comparable for LeakResult {
    fn indicators(&self) -> Indicators {
        let mut found = Indicators::default();
        found.condition("simulation", &self.simulation);
        if let Some(test) = self.t_tests.first() {
            found.condition("number of traces", test.traces);
        }

        let tests = [
            ("timing", !self.timing_tests.is_empty(), self.timing.len()),
            ("residue", self.residue_test.is_some(), self.residue.len()),
            ("power", !self.t_tests.is_empty(), self.power.len()),
        ];
        for (name, has_run, findings) in tests {
            if findings > 0 {
                found.fail(name, counted(findings, "finding"), findings as u64);
            } else if has_run {
                found.judge(name, "nothing found", true);
            }
        }
        // A t below the threshold is chance, so the verdict judges it, and not its change.
        for test in &self.t_tests {
            for curve in &test.curves {
                let subject = format!("{}, {}, order {}", test.operation, test.secret, curve.order);
                found.exact(&subject, "greatest |t|", curve.max_t, Better::Neither);
            }
        }
        found
    }
}
