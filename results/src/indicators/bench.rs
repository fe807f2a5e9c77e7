//! What a comparison shows of a benchmark.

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
        let subject = self.subject_of(way);
        match way.cycles {
            Some(cycles) if is_judged_by_mean(&way.op) => {
                let mean = Figure::single(cycles.mean(), cycles.source);
                found.exact(&subject, "mean cycles", mean, Better::Lower);
            }
            Some(cycles) => found.exact(&subject, "cycles", cycles, Better::Lower),
            // The host's times count only without cycles. With them, they are the simulator's speed.
            None => {
                let noisy = Repeatability::Noisy { yardstick_ns: Some(way.software_ns.value) };
                let time = in_microseconds(way.total_ns);
                found.add(&subject, "time, us", time, Better::Lower, noisy);
                if let Some(rate) = way.ops_per_s {
                    found.add(&subject, "calls/s", rate, Better::Higher, noisy);
                }
            }
        }
        if let Some(rate) = way.projected.ops_per_s {
            found.exact(&subject, "calls/s on a card", rate, Better::Higher);
        }
    }

    /// Names the call with all that makes it another call than the plain one, so that only like is set
    /// beside like.
    fn subject_of(&self, way: &Measurement) -> String {
        let mut parts = vec![format!("{} {}", way.scheme, way.op)];
        if way.batch > 1 {
            parts.push(format!("batch {}", way.batch));
        } else if way.transfer != "separate" {
            parts.push(way.transfer.clone());
        }
        if way.pes > 1 {
            parts.push(format!("{} PEs", way.pes));
        }
        if self.settings.cold {
            parts.push("cold".into());
        }
        if self.settings.same_key {
            parts.push("one key".into());
        }
        parts.join(", ")
    }
}
