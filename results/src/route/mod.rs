//! What `pqcha synth --route` adds to a synthesis: a core's Fmax after place and route on one part.
//!
//! This file has the types, and `text` shows them. The figures hold for that part alone, and nothing
//! takes them for the clock of a card.

mod text;

use serde::{Deserialize, Serialize};

use crate::Figure;

/// The routes of one core on one part, one for each seed of the placer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Route {
    /// The FPGA with its speed grade, such as `LFE5U-85F-8`.
    pub part: String,
    /// nextpnr, with its version.
    pub tool: String,
    /// How much of the part the core takes, with its port registers. It is the same for every seed.
    pub utilisation: Vec<Resource>,
    /// How many of the flip-flops hold the core's ports, and so are not its own.
    pub port_registers: u64,
    /// What has come of each seed.
    pub seeds: Vec<SeedRun>,
    /// The folder that holds the netlist, the wrapper and Yosys's log.
    pub folder: String,
}

/// One kind of resource of the part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resource {
    /// Its name, such as `LUT4`.
    pub resource: String,
    /// How many the design takes.
    pub used: Figure,
    /// How many the part has.
    pub available: u64,
}

impl Resource {
    /// The name of the look-up tables, including those that serve as memory or in a carry chain.
    pub const LUT4: &'static str = "LUT4";

    /// The name of the flip-flops.
    pub const FF: &'static str = "FF";

    fn percent_used(&self) -> f64 {
        100.0 * self.used.value / self.available.max(1) as f64
    }
}

/// One run of the placer and the router.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeedRun {
    /// The seed of the placer.
    pub seed: u32,
    /// The route, or why there is none.
    #[serde(flatten)]
    pub outcome: SeedOutcome,
}

/// What has come of one seed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum SeedOutcome {
    /// The design is routed.
    Routed {
        /// How fast it is.
        #[serde(flatten)]
        timing: Box<Timing>,
        /// The folder that holds nextpnr's log and report.
        folder: String,
        /// Whether this is an earlier route of the same netlist.
        cached: bool,
    },
    /// nextpnr has failed, or has met the time limit.
    Failed {
        /// The message.
        failure: String,
    },
}

/// The timing of one route.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// The fastest clock that every path meets.
    pub fmax_mhz: Figure,
    /// The path that sets it.
    pub slowest_path: SlowestPath,
    /// How many clocks the core makes of its own. Each is timed at the full rate.
    pub derived_clocks: usize,
}

/// A path from one clocked element to another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SlowestPath {
    /// Where it begins.
    pub from: PathEnd,
    /// Where it ends.
    pub to: PathEnd,
    /// The delay inside cells, with the clock-to-output and the setup time.
    pub logic_ns: Figure,
    /// The delay of the wires between them, with the clock's skew.
    pub routing_ns: Figure,
    /// How many cells lie between the two ends. Each bit of a carry chain is one.
    pub cells: usize,
}

/// One end of a path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PathEnd {
    /// Its name below the top module, such as `engine.count_q[3]`.
    pub name: String,
    /// What it is.
    pub kind: EndKind,
    /// The source file that describes it, if Yosys knows that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The line in that file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

/// What a path can begin or end at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EndKind {
    /// The register before an input port.
    Input,
    /// The register behind an output port.
    Output,
    /// A register of the core.
    Register,
    /// A block RAM or a distributed RAM.
    Memory,
    /// Any other cell. Its name is the one that Yosys has made up.
    Cell,
}

impl SeedRun {
    /// Returns the timing, unless the seed has failed.
    pub fn timing(&self) -> Option<&Timing> {
        match &self.outcome {
            SeedOutcome::Routed { timing, .. } => Some(timing),
            SeedOutcome::Failed { .. } => None,
        }
    }
}

impl Route {
    /// Returns the timing of the fastest route. Of equal ones it is the first.
    pub fn best(&self) -> Option<&Timing> {
        self.timings().min_by(|a, b| b.fmax_mhz.value.total_cmp(&a.fmax_mhz.value))
    }

    /// Returns the Fmax of the fastest route.
    pub fn fmax_mhz(&self) -> Option<Figure> {
        self.best().map(|timing| timing.fmax_mhz)
    }

    /// Returns by how many percent the slowest route is below the fastest. One route has no spread.
    pub fn spread_percent(&self) -> Option<f64> {
        let best = self.fmax_mhz()?.value;
        let all = self.timings().map(|timing| timing.fmax_mhz.value);
        let worst = all.fold(best, f64::min);
        (self.timings().count() > 1).then(|| (1000.0 * (best - worst) / best).round() / 10.0)
    }

    /// Lists the timing of each seed that has given a route.
    pub fn timings(&self) -> impl Iterator<Item = &Timing> {
        self.seeds.iter().filter_map(SeedRun::timing)
    }
}
