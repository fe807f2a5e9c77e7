//! The result of `pqcha leak`: where a core's secrets show, and what was tested.
//!
//! `text` has its sentences, its tables and its form on a terminal.

mod text;

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Figure, Simulation, Source};

/// A t beyond this counts as a difference, as is usual in TVLA.
pub const THRESHOLD: f64 = 4.5;

/// What every result says of its own limits.
pub const LIMITS: &str = "A simulation of the RTL shows no glitches, no coupling between wires, and \
    nothing that synthesis or the real chip adds. A test that finds nothing does not show that the core \
    is secure.";

/// One of the three tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    /// Do the cycles, addresses and handshakes depend on a secret?
    Timing,
    /// Which registers still depend on a secret after a job?
    Residue,
    /// Do the toggles of any cycle depend on a secret?
    Power,
}

impl Test {
    /// Lists them in the order in which they run.
    pub const ALL: [Self; 3] = [Self::Timing, Self::Residue, Self::Power];

    /// Returns its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Timing => "timing",
            Self::Residue => "residue",
            Self::Power => "power",
        }
    }
}

/// One search for leaks in one core. A list of findings is empty if its test has none, or has not run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeakResult {
    /// The core's name.
    pub core: String,
    /// The parameters that the manifest, a preset or the command line sets, as Verilog text.
    pub parameters: BTreeMap<String, String>,
    /// This is always [`Source::Simulated`].
    pub source: Source,
    /// The conditions of the simulation.
    pub simulation: Simulation,
    /// The seed of the inputs and the masks.
    pub seed: u64,
    /// What the core got for randomness.
    pub masks: Masks,
    /// The secrets on which the timing depends.
    pub timing: Vec<TimingLeak>,
    /// The names of the registers and memories that keep a secret.
    pub residue: Vec<String>,
    /// The modules whose toggles depend on a secret, for each order.
    pub power: Vec<PowerLeak>,
    /// The tests of timing that have run.
    pub timing_tests: Vec<TimingTest>,
    /// The test of residue, if it has run.
    pub residue_test: Option<ResidueTest>,
    /// The tests of power that have run.
    pub t_tests: Vec<TTestRun>,
    /// What was left out, and why.
    pub notes: Vec<String>,
    /// What a simulation cannot show.
    pub limits: String,
}

impl LeakResult {
    /// Tells whether any test has found something.
    pub fn has_findings(&self) -> bool {
        !(self.timing.is_empty() && self.residue.is_empty() && self.power.is_empty())
    }

    /// Tells whether any test has run.
    pub fn has_tested(&self) -> bool {
        !self.timing_tests.is_empty() || self.residue_test.is_some() || !self.t_tests.is_empty()
    }
}

/// What a core got on its random ports, and from `random(n)` in its steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Masks {
    /// Its manifest asks for no randomness.
    None,
    /// It got random bits.
    On,
    /// It got zeros.
    Off,
}

/// One function of a core. It displays as its two names, or as one if its operation is just `run`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Operation {
    /// The name of the scheme or function.
    pub scheme: String,
    /// The operation's name.
    pub op: String,
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.op.as_str() {
            "run" => write!(f, "the function {}", self.scheme),
            op => write!(f, "{} {op}", self.scheme),
        }
    }
}

/// How the timing of one function depends on one secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimingDependence {
    /// The secret's name.
    pub secret: String,
    /// The first cycle that differs. If groups of calls were compared, the faster group ends in it.
    pub cycle: u64,
    /// The bus, channel or pin on which it shows. Groups of calls are compared only by their cycles.
    pub port: Option<String>,
    /// The difference, in words.
    pub message: String,
}

/// A finding of the test of timing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimingLeak {
    /// The function.
    #[serde(flatten)]
    pub operation: Operation,
    /// What was found.
    #[serde(flatten)]
    pub dependence: TimingDependence,
}

/// The test of timing for one secret of one function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimingTest {
    /// The function.
    #[serde(flatten)]
    pub operation: Operation,
    /// The secret's name.
    pub secret: String,
    /// How many jobs were compared.
    pub jobs: usize,
    /// What the timing may depend on.
    pub may_show: String,
}

/// The test of residue, over all functions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResidueTest {
    /// How many registers and memories the core has.
    pub registers: usize,
    /// The cycles that the core had after each job.
    pub idle_cycles: u32,
    /// How many jobs were compared.
    pub jobs: usize,
    /// The ways in which they ended, such as `a refusal`.
    pub after: Vec<String>,
    /// What is known of each name in [`LeakResult::residue`].
    pub findings: Vec<Residue>,
}

/// A register or a memory that keeps a secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Residue {
    /// Its path below the top module.
    pub name: String,
    /// The secrets on which it depends.
    pub secrets: Vec<String>,
    /// The endings of a job after which it does.
    pub after: Vec<String>,
}

/// A module in which both sets of traces exceed the [`THRESHOLD`] in the same cycle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PowerLeak {
    /// The function.
    #[serde(flatten)]
    pub operation: Operation,
    /// The secret's name.
    pub secret: String,
    /// It is 1 for the means, and 2 for the variances.
    pub order: u8,
    /// The top module's name, or the path of an instance below it.
    pub module: String,
    /// The greatest |t| of the first set that the second confirms.
    pub max_t: Figure,
    /// The |t| of the second set in that cycle.
    pub second_t: Figure,
    /// The cycle of that peak.
    pub cycle: u64,
    /// The first cycle that is confirmed.
    pub first_cycle: u64,
    /// How many samples are confirmed.
    pub samples: usize,
}

/// The test of power for one secret of one function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TTestRun {
    /// The function.
    #[serde(flatten)]
    pub operation: Operation,
    /// The secret's name.
    pub secret: String,
    /// The traces of both sets.
    pub traces: u32,
    /// Whether both classes had the fixed input.
    pub is_control: bool,
    /// The cycles of the call with the fixed input.
    pub cycles: u64,
    /// The toggles of this many cycles are one sample. It is 1 unless the call is very long.
    pub cycles_per_sample: u64,
    /// How many modules were tested, with the whole core.
    pub modules: usize,
    /// The t of the whole core over time, for each order.
    pub curves: Vec<Curve>,
}

/// The t of the whole core over time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    /// It is 1 for the means, and 2 for the variances.
    pub order: u8,
    /// The greatest |t| of either set, whether or not the other confirms it.
    pub max_t: Figure,
    /// One point for each sample, or for the peak of each stretch of them.
    pub points: Vec<CurvePoint>,
}

/// The t of both sets in one cycle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurvePoint {
    /// The cycle, counted from the job's start.
    pub cycle: u64,
    /// The t of the first set.
    pub first: f64,
    /// The t of the second set.
    pub second: f64,
}

impl CurvePoint {
    /// Makes a point, with each t rounded to two decimals.
    pub fn new(cycle: u64, first: f32, second: f32) -> Self {
        let rounded = |t: f32| (f64::from(t) * 100.0).round() / 100.0;
        Self { cycle, first: rounded(first), second: rounded(second) }
    }
}
