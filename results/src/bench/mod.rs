//! The result of `pqcha bench`.
//!
//! This file has the document. `measurement`, `function`, `traffic` and `projection` have its parts,
//! `merge` joins runs, and `disturbance` tells which comparisons with software can be trusted.
//! `answer` and `verdict` put one case and the whole run into a sentence. `text` shows the run on a
//! terminal, with `summary` and `details`, and `tables` on a page. The folder uses the link and the
//! published figures.

mod answer;
mod details;
mod disturbance;
mod function;
mod measurement;
mod merge;
mod projection;
mod summary;
mod tables;
mod text;
mod traffic;
mod verdict;

use std::collections::BTreeSet;

pub(crate) use answer::NO_VERDICT;
pub use disturbance::Disturbance;
pub use function::FunctionTiming;
pub use measurement::{BusyCycles, Measurement, Published, SoftwareTime, UnitProfile};
pub use projection::{Bottleneck, BreakEven, Projected, Scaling, ScalingPoint};
use serde::{Deserialize, Serialize};
pub use text::Text;
pub use traffic::{ASSUMED_MASTER_BITS, BusPerOp, ChannelLoad, MemoryUse};

use crate::link::Link;
use crate::paragraph::listed;
use crate::units::cycles_to_ns;
use crate::{Document, Figure, Host, Simulation, Source, TitledTable};

/// One whole run of `pqcha bench`. [`Text`] shows it on a terminal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Benchmark {
    /// The name of the device that was timed.
    pub device: String,
    /// The PEs' clock, if the device has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock_mhz: Option<f64>,
    /// The conditions of the simulation, if the device is simulated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub simulation: Option<Simulation>,
    /// What the run left out, in words.
    pub notes: Vec<String>,
    /// Why the run has withheld comparisons with software. Show [`all_warnings`](Self::all_warnings).
    #[serde(default)]
    pub warnings: Vec<String>,
    /// The version of pqcha.
    pub version: String,
    /// The commit that pqcha was built from, if it was built in a checkout.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The machine that ran the benchmark.
    pub host: Host,
    /// The settings that all measurements share.
    pub settings: Method,
    /// The clock that the projections are for.
    pub projected_mhz: f64,
    /// One measurement for each scheme, operation and way to call.
    pub results: Vec<Measurement>,
    /// One timing for each hash and each lone block.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub functions: Vec<FunctionTiming>,
    /// One scaling for each scheme and operation. A run of cold calls has none.
    pub scaling: Vec<Scaling>,
    /// The link that the projections are for.
    pub link: Link,
}

/// The settings that all measurements of a run share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Method {
    /// The number of timed calls of each PE in each way, which is rounded up to whole batches. Without
    /// it there are 300 and at least 8 batches; 100 if the calls are cold, and 20 in a simulation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub samples: Option<usize>,
    /// The seed that the inputs are made from.
    pub seed: u64,
    /// Whether every call, of a PE and of software, is the first of a new process.
    pub cold: bool,
    /// Whether all calls have one key.
    pub same_key: bool,
    /// The clock to project for. Without it, the device's clock is taken, or else 200 MHz.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mhz: Option<f64>,
    /// The cycles of a call to project for, in place of the device's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycles: Option<u64>,
    /// Whether to project as if every PE had a count argument.
    pub assume_count: bool,
    /// The width of the masters to project for. Without it, what a simulation has counted is taken, or
    /// else [`ASSUMED_MASTER_BITS`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub master_bits: Option<u32>,
}

impl Document for Benchmark {
    const KIND: &'static str = "bench";
    const SCHEMA: u32 = 1;

    fn tables(&self) -> Vec<TitledTable> {
        tables::all(self)
    }
}

impl Benchmark {
    /// Splits the measurements into cases. A case is one operation of one scheme, in all its ways to
    /// call, and is never empty.
    pub fn cases(&self) -> impl Iterator<Item = &[Measurement]> {
        self.results.chunk_by(Measurement::is_same_call)
    }

    /// Finds the scaling of the scheme and operation that `measurement` is about.
    pub fn scaling_of(&self, measurement: &Measurement) -> Option<&Scaling> {
        self.scaling.iter().find(|scaling| scaling.is_of(measurement))
    }

    /// Returns the time of so many `cycles` at the clock of the projections.
    pub fn at_clock(&self, cycles: f64) -> Figure {
        Figure::modelled(cycles_to_ns(cycles, self.projected_mhz))
    }

    /// Returns the cycles of a call: those that the user has assumed, or else the median of the counted ones.
    fn cycles_of(&self, way: &Measurement) -> Option<f64> {
        let assumed = self.settings.cycles.map(|cycles| cycles as f64);
        assumed.or(way.cycles.map(|cycles| cycles.value))
    }

    /// Tells whether the verdict on `way` rests on a physical card's times, and not on the link model.
    pub fn is_judged_by_measurement(&self, way: &Measurement) -> bool {
        let is_what_if = self.settings.cycles.is_some() && !self.settings.cold;
        way.total_ns.source == Source::Measured && !is_what_if
    }

    /// Names each library that is the fastest for some operation.
    fn fastest_libraries(&self) -> String {
        let names: BTreeSet<&str> = self.results.iter().map(|way| way.software.as_str()).collect();
        Vec::from_iter(names).join(" or ")
    }

    /// Names the link and the clock of the projections, and what they take for granted.
    pub fn assumptions(&self) -> String {
        let mut text = self.link.name.clone();
        let mut assumed = Vec::new();
        if self.clock_mhz == Some(self.projected_mhz) {
            text += &format!(" at {} MHz", self.projected_mhz);
        } else {
            assumed.push(format!("{} MHz", self.projected_mhz));
        }
        if let Some(cycles) = self.settings.cycles {
            assumed.push(format!("{cycles} cycles"));
        }
        if self.settings.assume_count {
            assumed.push("a count argument".into());
        }
        if let Some(memory) = self.assumed_memory() {
            assumed.push(memory);
        }
        if assumed.is_empty() { text } else { format!("{text}, assuming {}", listed(&assumed)) }
    }

    /// Says what the projections of throughput assume of the path to memory, unless it was simulated.
    fn assumed_memory(&self) -> Option<String> {
        if self.settings.cold {
            return None;
        }
        match self.results.first()?.memory {
            None => Some("no limit in the path to memory and no work for the host".into()),
            Some(memory) if memory.source == Source::Modelled => {
                let bits = self.settings.master_bits.unwrap_or(ASSUMED_MASTER_BITS);
                Some(format!("masters of {bits} bits"))
            }
            Some(_) => None,
        }
    }
}
