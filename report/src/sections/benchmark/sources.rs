//! The lines below the plots of a benchmark, which say what the source of each figure stands for.

use pqcha_results::Source;
use pqcha_results::bench::{Benchmark, Measurement};

/// What a plot says in place of software's times that cannot be trusted.
pub(super) const SOFTWARE_LEFT_OUT: &str = "Software is left out where the host was disturbed.";

/// Writes the lines for a plot that shows `measurement`, or others like it.
pub(super) fn source_lines(run: &Benchmark, measurement: &Measurement) -> Vec<String> {
    let mut timed = format!("measured: on {}.", run.host.cpu);
    if measurement.total_ns.source == Source::Emulated && run.simulation.is_none() {
        let device = &run.device;
        timed += &format!(" emulated: host time on `{device}`, which says nothing about an FPGA.");
    }
    let mut modelled = format!("modelled: {}", run.assumptions());
    if measurement.cycles.is_some() && run.settings.cycles.is_none() {
        modelled += ", from simulated cycles";
    }
    vec![timed, modelled + "."]
}
