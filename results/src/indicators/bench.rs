//! What a comparison shows of a benchmark.

use pqcha_runtime::Transfer;

use super::{Better, Comparable, Indicators, Repeatability, in_microseconds, is_judged_by_mean};
use crate::bench::{Benchmark, Measurement};
use crate::{Figure, Source};

impl Comparable for Benchmark {
    fn indicators(&self) -> Indicators {
        let mut found = Indicators { host_cpu: Some(self.host.cpu.clone()), ..Default::default() };
        found.device(&self.device, self.simulation.as_ref());
        found.condition("seed", self.settings.seed);
        if let Some(first) = self.results.first() {
            found.condition("number of timed calls", first.calls);
            found.condition("link", &self.link.name);
            found.condition("clock of the projections", format!("{} MHz", self.projected_mhz));
        }

        if let Some(mhz) = self.clock_mhz {
            let source = self.results.first().map_or(Source::Measured, |way| way.total_ns.source);
            found.exact("", "clock, MHz", Figure::single(mhz, source), Better::Higher);
        }
        for way in &self.results {
            self.add_way(way, &mut found);
        }
        for case in self.cases().filter(|case| self.is_judged(&case[0])) {
            self.add_verdict(case, &mut found);
        }
        for timing in &self.functions {
            let name = &timing.function;
            if let Some(cycles) = timing.cycles {
                found.exact(name, "cycles", cycles, Better::Lower);
            } else {
                let noisy = Repeatability::Noisy { yardstick_ns: None };
                found.add(name, "time, us", in_microseconds(timing.total_ns), Better::Lower, noisy);
            }
        }
        found
    }
}

impl Benchmark {
    fn add_way(&self, way: &Measurement, found: &mut Indicators) {
        // The cycles depend neither on the transfers nor on the number of PEs.
        let call = self.name_of_call(way);
        let mut whole_way = call.clone();
        if way.transfer != Transfer::default().to_string() {
            whole_way += &format!(", {}", way.transfer);
        }
        if way.pes > 1 {
            whole_way += &format!(", {} PEs", way.pes);
        }

        match way.cycles {
            Some(cycles) if is_judged_by_mean(&way.op) => {
                let mean = Figure::single(cycles.mean(), cycles.source);
                found.exact(&call, "mean cycles", mean, Better::Lower);
            }
            Some(cycles) => found.exact(&call, "cycles", cycles, Better::Lower),
            // The host's times count only without cycles. With them, they are the simulator's speed.
            None => {
                let noisy = if self.has_sound_baseline(way) {
                    Repeatability::Noisy { yardstick_ns: Some(way.software_ns.value) }
                } else {
                    Repeatability::Disturbed
                };
                let time = in_microseconds(way.total_ns);
                if is_judged_by_mean(&way.op) {
                    // The spread of signing comes from its messages, and is no noise.
                    let mean = Figure::single(time.mean(), time.source);
                    found.add(&whole_way, "mean time, us", mean, Better::Lower, noisy);
                } else {
                    found.add(&whole_way, "time, us", time, Better::Lower, noisy);
                }
                if let Some(rate) = way.ops_per_s {
                    found.add(&whole_way, "calls/s", rate, Better::Higher, noisy);
                }
                // The time is judged already, and a busy host would take the speed-up away.
                if let Some(speedup) = self.speedup_of(way) {
                    found.add(&whole_way, "speed-up", speedup, Better::Neither, noisy);
                }
            }
        }
        if let Some(rate) = way.projected.ops_per_s {
            found.projected_rate(&whole_way, rate);
        }
    }

    /// States from where the card beats one core of the host. That moves with the host's speed, so it is
    /// no pass and no failure.
    fn add_verdict(&self, case: &[Measurement], found: &mut Indicators) {
        let first = &case[0];
        let subject = format!("{} {} beats a core", first.scheme, first.op);
        if self.is_withheld(first) {
            found.state(&subject, "withheld: busy host");
        } else if let Some(wins) = self.wins(case) {
            found.state(&subject, wins.one_core.unwrap_or("never".into()));
        }
    }

    /// Tells whether the PE's own speed is known for warm calls. Otherwise there is only the link's ceiling.
    fn is_judged(&self, way: &Measurement) -> bool {
        let is_on_a_card = way.total_ns.source == Source::Measured;
        !self.settings.cold && (is_on_a_card || way.projected.ops_per_s.is_some())
    }

    /// Names the call with all that makes it other work than the plain one, so that only like is set
    /// beside like.
    fn name_of_call(&self, way: &Measurement) -> String {
        let mut name = format!("{} {}", way.scheme, way.op);
        if way.batch > 1 {
            name += &format!(", batch {}", way.batch);
        }
        if self.settings.cold {
            name += ", cold";
        }
        if self.settings.same_key {
            name += ", one key";
        }
        name
    }
}
