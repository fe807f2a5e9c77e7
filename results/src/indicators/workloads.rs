//! What a comparison shows of the hybrid workload, of a partition, and of a single call or its trace.

use super::{Better, Comparable, Indicators, Repeatability, in_microseconds};
use crate::Figure;
use crate::core_run::CoreRun;
use crate::hybrid::Hybrid;
use crate::partition::{Cut, Partition};
use crate::trace::Trace;

const BYTES_PER_MB: f64 = 1e6;

impl Comparable for Hybrid {
    fn indicators(&self) -> Indicators {
        let mut found = Indicators { host_cpu: Some(self.host.cpu.clone()), ..Default::default() };
        found.device(&self.device, None);
        found.condition("KEM", &self.scheme);
        found.condition("way to call", &self.calling);
        for transmission in &self.transmissions {
            let input = &transmission.input;
            if let Some(cycles) = transmission.cycles_per_byte {
                found.exact(input, "cycles/byte", cycles, Better::Lower);
                continue;
            }
            let yardstick_ns = Some(transmission.software.set_up_ns.value);
            let noisy = if self.warnings.is_empty() {
                Repeatability::Noisy { yardstick_ns }
            } else {
                Repeatability::Disturbed
            };
            let speed = &transmission.pes;
            found.add(input, "set-up, us", in_microseconds(speed.set_up_ns), Better::Lower, noisy);
            let rate = speed.bytes_per_s.divided_by(BYTES_PER_MB);
            found.add(input, "MB/s", rate, Better::Higher, noisy);
        }
        found
    }
}

impl Comparable for Partition {
    fn indicators(&self) -> Indicators {
        let mut found = Indicators { host_cpu: Some(self.host.cpu.clone()), ..Default::default() };
        found.condition("number of records", self.records);
        found.condition("link", format!("{} at {} MHz", self.link, self.mhz));
        for product in &self.products {
            let cycles = Figure::single(product.bursts.total(), product.bursts.computing.source);
            found.exact(
                &format!("inner product, k = {}", product.k),
                "cycles",
                cycles,
                Better::Lower,
            );
        }
        for call in &self.calls {
            for costs in call.cuts.iter().filter(|costs| costs.cut != Cut::Software) {
                let subject = format!("{} {}, {}", call.scheme, call.op, costs.cut.name());
                let cycles = Figure::single(costs.cycles.total(), costs.cycles.computing.source);
                found.exact(&subject, "cycles", cycles, Better::Lower);
                found.exact(&subject, "speed-up on a chip", costs.on_chip.speed_up, Better::Higher);
                // The model for PCIe takes the host's share from its clock.
                let noisy = if self.warnings.is_empty() {
                    Repeatability::Noisy { yardstick_ns: Some(call.software_ns.value) }
                } else {
                    Repeatability::Disturbed
                };
                let speed_up = costs.pcie.speed_up;
                found.add(&subject, "speed-up over PCIe", speed_up, Better::Higher, noisy);
            }
        }
        found
    }
}

impl Comparable for CoreRun {
    fn indicators(&self) -> Indicators {
        let mut found = Indicators::default();
        found.device(&self.device, self.simulation.as_ref());
        let function = &self.function;
        if let Some(cycles) = self.cycles {
            let cycles = Figure::single(cycles.value as f64, cycles.source);
            found.exact(function, "cycles", cycles, Better::Lower);
        }
        if let Some(value) = self.return_value {
            found.state(&format!("{function}, return value"), (value as i64).to_string());
        }
        for (name, hex) in &self.outputs {
            found.state_privately(&format!("{function}, {name}"), hex.clone());
        }
        found
    }
}

impl Comparable for Trace {
    fn indicators(&self) -> Indicators {
        let mut found = Indicators::default();
        found.condition("record", self.record);
        for call in &self.calls {
            let title = format!("{} {}", self.scheme, call.op);
            found.state(&title, if call.refused { "refused" } else { "accepted" });
            for (name, value) in &call.values {
                found.state_privately(&format!("{title}, {name}"), value.to_string());
            }
        }
        found
    }
}
