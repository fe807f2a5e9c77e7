//! Shows a benchmark on a terminal, with the answer first: a row for each operation, and the verdict.

use std::fmt::{self, Display, Formatter};

use super::{Benchmark, FunctionTiming, details, summary};
use crate::paragraph::{wrapped, wrapped_warning};
use crate::{Provenance, counted};

const BATCH_ADVICE: &str = "only single calls were simulated, so batches are projected with their \
                            cycles. --batch 1,64 shows what a batch saves.";

/// A benchmark as text for a terminal.
#[derive(Clone, Copy, Debug)]
pub struct Text<'a> {
    /// The benchmark.
    pub run: &'a Benchmark,
    /// What the benchmark is of.
    pub provenance: &'a Provenance,
    /// Whether all figures of each operation follow the verdict.
    pub has_details: bool,
}

/// Writes the short text, and names no core.
impl Display for Benchmark {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Text { run: self, provenance: &Provenance::default(), has_details: false }.fmt(f)
    }
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let run = self.run;
        self.write_heading(f)?;
        if !run.results.is_empty() {
            write!(f, "\n{}", summary::table(run))?;
        }
        if !run.functions.is_empty() {
            write!(f, "\n{}", FunctionTiming::table(&run.functions, run.projected_mhz))?;
        }
        if let Some(verdict) = run.verdict() {
            write!(f, "\n{}", wrapped("", &verdict))?;
        }

        writeln!(f)?;
        for warning in run.all_warnings() {
            f.write_str(&wrapped_warning(&warning))?;
        }
        for note in &run.notes {
            f.write_str(&wrapped("note: ", note))?;
        }
        if lacks_cycles_of_batches(run) {
            f.write_str(&wrapped("note: ", BATCH_ADVICE))?;
        }
        write!(f, "The reference model confirmed every timed result.")?;
        if run.results.is_empty() {
            writeln!(f)
        } else if self.has_details {
            writeln!(f)?;
            details::write(f, run)
        } else {
            writeln!(f, " --details shows all figures.")
        }
    }
}

impl Text<'_> {
    fn write_heading(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let run = self.run;
        if let Some(cores) = self.provenance.core_names() {
            f.write_str(&wrapped("core:   ", &cores))?;
        }

        let mut device = run.device.clone();
        if let Some(mhz) = run.clock_mhz {
            device += &format!(" at {mhz} MHz");
        }
        if let Some(simulation) = &run.simulation {
            device += &format!(" ({simulation})");
        }
        f.write_str(&wrapped("device: ", &device))?;

        let mut host = format!("{}, {}", run.host.cpu, counted(run.host.cores, "core"));
        let libraries = run.fastest_libraries();
        if !libraries.is_empty() {
            host += &format!("; software: {libraries}");
        }
        f.write_str(&wrapped("host:   ", &host))?;

        let mut calls = String::from(if run.settings.cold { "cold" } else { "warm" });
        if let Some([only_way]) = run.cases().next() {
            calls += &format!(", {}", only_way.way());
        }
        if run.settings.same_key {
            calls += ", under one key";
        }
        f.write_str(&wrapped("calls:  ", &format!("{calls}; medians; seed {}", run.settings.seed)))
    }
}

/// Tells whether a simulated core that takes whole batches was given only single calls.
fn lacks_cycles_of_batches(run: &Benchmark) -> bool {
    let uses_counted_cycles = run.simulation.is_some() && run.settings.cycles.is_none();
    let takes_batches =
        !run.settings.assume_count && run.scaling.iter().any(|scaling| scaling.has_count);
    uses_counted_cycles && takes_batches && run.results.iter().all(|way| way.batch == 1)
}
