//! What a comparison shows of the results of `synth` and `hls`.

use super::{Better, Comparable, Indicators};
use crate::hls::HlsResult;
use crate::route::Resource;
use crate::synth::SynthResult;

impl Comparable for SynthResult {
    fn indicators(&self) -> Indicators {
        let mut found = Indicators::default();
        found.condition("version of Yosys", &self.tool);
        found.area("", &self.estimate.area);
        found.exact("", "logic delay, ns", self.estimate.logic_delay_ns, Better::Lower);
        if let (Some(part), Some(fmax_mhz)) = (&self.part, self.fmax_mhz) {
            found.routed_clock("", part, fmax_mhz);
        }
        if let Some(route) = &self.route {
            let routed = route.seeds.iter().filter(|run| run.timing().is_some());
            let seeds: Vec<_> = routed.map(|run| run.seed.to_string()).collect();
            found.condition("seeds", seeds.join(", "));
            found.condition("version of nextpnr", &route.tool);
            // The other resources are counted by the synthesis already.
            for luts in route.utilisation.iter().filter(|used| used.resource == Resource::LUT4) {
                found.exact(&route.part, Resource::LUT4, luts.used, Better::Lower);
            }
        }
        found
    }
}

impl Comparable for HlsResult {
    fn indicators(&self) -> Indicators {
        let mut found = Indicators::default();
        if let Some(first) = self.kernels.first() {
            found.condition("compiler", &first.record.tool);
            found
                .condition("target", format!("{} at {} MHz", first.record.board, first.record.mhz));
        }
        for kernel in &self.kernels {
            found.judge(&kernel.record.pe, "synthesised", true);
            found.area(&kernel.record.pe, &kernel.record.area);
        }
        for failure in &self.failures {
            found.judge(&failure.pe, "failed", false);
        }
        found
    }
}
