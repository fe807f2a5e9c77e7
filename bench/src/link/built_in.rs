//! The links of the VC709 and the U280.
//!
//! The figures are from `vc709.benchmark` of TaPaSCo (github.com/esa-tu-darmstadt/tapasco), May 2020.
//! It has no such file for the U280.

use super::{Curve, Link, Term, Ways, fit};
use crate::Source;
use crate::memory::MemoryPath;
use crate::published::REFERENCE;

const BENCHMARK: &str = "TaPaSCo's benchmark of the VC709, 2020";

/// MiB/s to the card and from it, for 1 KiB, 2 KiB, 4 KiB and so on.
#[rustfmt::skip]
const BANDWIDTH: [(f64, f64); 19] = [
    (83.8, 108.0), (211.5, 210.8), (318.4, 401.2), (792.0, 753.4), (1312.8, 1369.7),
    (1968.1, 2020.7), (2594.2, 2573.0), (3086.6, 3361.4), (3524.9, 3723.2), (4161.3, 4560.5),
    (4465.6, 5128.6), (4677.5, 5500.0), (4699.4, 5621.9), (4774.9, 5684.4), (4825.2, 5782.8),
    (4841.2, 5825.7), (4837.9, 5836.3), (4822.2, 5830.2), (4795.2, 5806.7),
];

/// Microseconds beyond the PE's own, for jobs of 1, 2, 4 and so on cycles.
#[rustfmt::skip]
const LAUNCH: [f64; 29] = [
    18.63, 17.57, 15.95, 20.36, 18.41, 19.81, 19.83, 19.72, 20.87, 19.17, 18.77, 19.51,
    20.47, 17.06, 18.08, 50.05, 60.88, 67.27, 70.17, 60.34, 61.66, 70.02, 68.40, 72.05,
    73.42, 81.17, 95.74, 115.30, 98.05,
];

/// With eight threads.
const STARTS_PER_S: f64 = 309_934.0;

/// The default of Vivado's AXI Interconnect for its shared output (UG911), which TaPaSCo leaves.
const OUTSTANDING_BURSTS: f64 = 4.0;

/// TaPaSCo's designs use one `module` of `ddr_bytes_per_s` at its peak.
fn memory(module: &str, ddr_bytes_per_s: f64) -> Term<MemoryPath> {
    let path = MemoryPath { ddr_bytes_per_s, outstanding_bursts: OUTSTANDING_BURSTS };
    Term::new(path, Source::Modelled, format!("TaPaSCo's one interconnect, to {module}"))
}

fn vc709_memory() -> Term<MemoryPath> {
    memory("the VC709's DDR3-1600", 12.8e9)
}

pub(super) fn assumed_memory() -> Term<MemoryPath> {
    vc709_memory().assumed()
}

/// The nanoseconds for `bytes` at a bandwidth in MiB/s.
pub(super) fn transfer_ns(bytes: f64, bandwidth: f64) -> (f64, f64) {
    (bytes, (bytes * 1e9 / (bandwidth * f64::from(1 << 20))).round())
}

fn doubling(first: f64) -> impl Iterator<Item = f64> {
    (0..).map(move |step| first * 2f64.powi(step))
}

fn fitted(platform: &str, curves: &Ways<Curve>) -> Term<Ways<f64>> {
    let reference = format!("fitted to the {platform} rows of {REFERENCE}");
    Term::new(fit::fixed_costs(&fit::calls(platform), curves), Source::Modelled, reference)
}

impl Link {
    /// The VC709's.
    pub fn vc709() -> Self {
        let curve = |way: fn((f64, f64)) -> f64| {
            let points = doubling(1024.0).zip(BANDWIDTH);
            Curve(points.map(|(bytes, both)| transfer_ns(bytes, way(both))).collect())
        };
        let curves = Ways { to_card: curve(|it| it.0), from_card: curve(|it| it.1) };
        let launch = Curve(doubling(1.0).zip(LAUNCH.map(|us| (us * 1000.0).round())).collect());
        Self {
            name: "vc709".into(),
            cold_fixed_ns: fitted("vc709", &curves),
            transfer_ns: Term::new(curves, Source::Published, BENCHMARK),
            launch_ns: Term::new(launch, Source::Published, BENCHMARK),
            starts_per_s: Term::new(STARTS_PER_S, Source::Published, BENCHMARK),
            memory: vc709_memory(),
        }
    }

    /// The U280's. Only the fixed cost of a cold transfer and the memory are its own; the rest is
    /// assumed to be the VC709's.
    pub fn au280() -> Self {
        let other = Self::vc709().assumed("au280");
        Self {
            cold_fixed_ns: fitted("au280", &other.transfer_ns.value),
            memory: memory("the U280's DDR4-2400", 19.2e9),
            ..other
        }
    }

    /// The same costs, taken for those of the card `name`.
    pub(crate) fn assumed(self, name: &str) -> Self {
        Self {
            name: name.into(),
            transfer_ns: self.transfer_ns.assumed(),
            cold_fixed_ns: self.cold_fixed_ns.assumed(),
            launch_ns: self.launch_ns.assumed(),
            starts_per_s: self.starts_per_s.assumed(),
            memory: self.memory.assumed(),
        }
    }
}
